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
    /// For each channel: the sum, and the sum of the squared distances from the mean.
    sums: [u64; 4],
    spreads: [u64; 4],
}

impl ColorTree {
    /// Makes at most so many `entries`, up to 256, from at least one sample.
    pub(crate) fn new(samples: &mut [Color], entries: usize) -> Self {
        let (mut nodes, mut sets) =
            (vec![Node::Entry(0)], vec![Set::new(samples, 0..samples.len(), 0)]);
        while sets.len() < entries {
            let spreads = sets.iter().flat_map(|set| set.spreads).enumerate();
            let Some((widest, 1..)) = spreads.max_by_key(|&(_, spread)| spread) else { break };
            let (Set { samples: own, node, sums, .. }, channel) =
                (sets.swap_remove(widest / 4), widest % 4);
            let (mean, lower, mut middle) =
                ((sums[channel] / own.len() as u64) as u8, nodes.len(), own.start);
            for next in own.clone() {
                let is_lower = samples[next][channel] <= mean;
                samples.swap(middle, next);
                middle += usize::from(is_lower);
            }
            nodes[node] = Node::Cut { channel, mean, lower };
            nodes.extend([Node::Entry(0); 2]);
            sets.extend([
                Set::new(samples, own.start..middle, lower),
                Set::new(samples, middle..own.end, lower + 1),
            ]);
        }
        let palette = sets.iter().enumerate().map(|(entry, Set { samples, node, sums, .. })| {
            nodes[*node] = Node::Entry(entry as u8);
            sums.map(|sum| ((2 * sum / samples.len() as u64).div_ceil(2)) as u8)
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
    fn new(all: &[Color], samples: Range<usize>, node: usize) -> Self {
        let (mut sums, mut squares) = ([0; 4], [0; 4]);
        for color in &all[samples.clone()] {
            for (channel, byte) in color.map(u64::from).into_iter().enumerate() {
                sums[channel] += byte;
                squares[channel] += byte * byte;
            }
        }
        // Rounding the mean's share down leaves 0 only if all are equal, so no cut leaves an empty set.
        let spread = |k: usize| squares[k] - sums[k] * sums[k] / samples.len() as u64;
        Self { spreads: std::array::from_fn(spread), samples, node, sums }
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
