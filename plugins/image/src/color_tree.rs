//! A palette that is cut from a sample of colours, and the tree that takes any colour to its entry.
//!
//! The set of samples that spreads the most is cut at its mean, along the channel in which it does,
//! until there are enough sets (after Wan, Prusinkiewicz and Wong, 1990). A colour then follows the
//! cuts, which takes a few comparisons where a search for the nearest entry takes dozens.

use std::ops::Range;

type Color = [u8; 4];

pub(crate) struct ColorTree {
    nodes: Vec<Node>,
    /// The mean of each set.
    pub(crate) palette: Vec<Color>,
}

#[derive(Clone, Copy)]
enum Node {
    Entry(u8),
    /// Colours whose `channel` is over `mean` go to the node after `lower`.
    Cut {
        channel: usize,
        mean: u8,
        lower: usize,
    },
}

/// Some of the samples.
struct Set {
    samples: Range<usize>,
    node: usize,
    moments: Moments,
    /// The greatest sum of squared distances from the mean that a channel has, and that channel.
    widest: (u64, usize),
}

/// For each channel: the sum of some samples, and that of their squares.
#[derive(Clone, Copy, Default)]
struct Moments {
    sums: [u32; 4],
    squares: [u32; 4],
}

impl ColorTree {
    /// Makes at most so many `entries`, up to 256, from 1 to 65536 samples.
    pub(crate) fn new(samples: &mut [Color], entries: usize) -> Self {
        let mut nodes = vec![Node::Entry(0)];
        let mut sets = vec![Set::new(0..samples.len(), 0, Moments::of(samples))];
        while sets.len() < entries {
            let spreads = sets.iter().map(|set| set.widest.0).enumerate();
            let Some((place, 1..)) = spreads.max_by_key(|&(_, spread)| spread) else { break };
            let Set { samples: own, node, moments, widest: (_, channel) } = sets.swap_remove(place);
            let (mean, lower, mut middle) =
                ((moments.sums[channel] / own.len() as u32) as u8, nodes.len(), own.start);
            for next in own.clone() {
                let is_lower = samples[next][channel] <= mean;
                samples.swap(middle, next);
                middle += usize::from(is_lower);
            }
            nodes[node] = Node::Cut { channel, mean, lower };
            nodes.extend([Node::Entry(0); 2]);
            let of_lower = Moments::of(&samples[own.start..middle]);
            sets.extend([
                Set::new(own.start..middle, lower, of_lower),
                Set::new(middle..own.end, lower + 1, moments.without(of_lower)),
            ]);
        }
        let palette = sets.iter().enumerate().map(|(entry, Set { samples, node, moments, .. })| {
            nodes[*node] = Node::Entry(entry as u8);
            moments.sums.map(|sum| ((2 * sum / samples.len() as u32).div_ceil(2)) as u8)
        });
        Self { palette: palette.collect(), nodes }
    }

    pub(crate) fn entry_of(&self, color: Color) -> usize {
        let mut node = 0;
        loop {
            match self.nodes[node] {
                Node::Entry(entry) => return entry.into(),
                Node::Cut { channel, mean, lower } => {
                    node = lower + usize::from(color[channel] > mean)
                }
            }
        }
    }
}

impl Set {
    fn new(samples: Range<usize>, node: usize, moments: Moments) -> Self {
        let (sums, squares) = (moments.sums.map(u64::from), moments.squares.map(u64::from));
        // Rounding the mean's share down leaves 0 only if all are equal, so no cut leaves an empty set.
        let spread = |k: usize| (squares[k] - sums[k] * sums[k] / samples.len() as u64, k);
        Self { widest: (0..4).map(spread).fold((0, 0), Ord::max), samples, node, moments }
    }
}

impl Moments {
    fn of(samples: &[Color]) -> Self {
        let mut moments = Self::default();
        for color in samples {
            for (channel, byte) in color.map(u32::from).into_iter().enumerate() {
                moments.sums[channel] += byte;
                moments.squares[channel] += byte * byte;
            }
        }
        moments
    }

    fn without(self, part: Self) -> Self {
        let less = |all: [u32; 4], part: [u32; 4]| std::array::from_fn(|k| all[k] - part[k]);
        Self { sums: less(self.sums, part.sums), squares: less(self.squares, part.squares) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_color_has_an_entry_near_it_and_a_few_have_their_own() {
        let colors =
            Vec::from_iter((0..=255).flat_map(|red| (0..64).map(move |it| [red, 4 * it, 9, 255])));
        // 256 entries cut the square into sets 16 wide. With one fewer, one set is twice as wide.
        for (colors, entries, error) in
            [(&colors[..], 256, 8), (&colors, 255, 16), (&colors[..100], 255, 0)]
        {
            let tree = ColorTree::new(&mut colors.to_vec(), entries);
            assert_eq!(tree.palette.len(), colors.len().min(entries));
            for &color in colors {
                let entry = tree.palette[tree.entry_of(color)];
                assert!(
                    (0..4).all(|k| entry[k].abs_diff(color[k]) <= error),
                    "{color:?} {entry:?}"
                );
            }
        }
    }
}
