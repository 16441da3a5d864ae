//! A frame's colours as indices into a palette of its own, which is all that a GIF can hold.

use trilane_api::ColorDrawing;
use trilane_support::Premultiplied;

use crate::color_tree::ColorTree;

/// The first of a palette's 256 entries is the background's, which so never flickers.
const MOST_COLORS: usize = 255;
/// A palette is learnt from a quarter of the covered pixels, within these limits.
const SAMPLES: [u64; 2] = [4096, 16384];
/// The pixels that are passed over together if all are clear.
const SPAN: usize = 32;
/// The most colours whose entries are remembered, in 512 kB.
const MOST_REMEMBERED: usize = 1 << 16;
/// The error in a channel past which the whole palette is searched.
const FAR: u8 = 24;
/// What is claimed of a learnt palette: the error in a channel, and the share of pixels past it.
const ERROR: f32 = 0.1;
const OUTLIERS: f32 = 0.02;

#[derive(Default)]
pub(crate) struct Indexed {
    pub(crate) palette: Vec<Premultiplied>,
    pub(crate) indices: Vec<u8>,
}

impl Indexed {
    pub(crate) fn new(rgba: &[[u8; 4]]) -> Self {
        if let Some(exact) = distinct(rgba) {
            return Self::with(rgba, &exact, |color| exact.partition_point(|&it| it < color));
        }
        let tree = ColorTree::new(&mut samples(rgba), MOST_COLORS);
        let entries = Vec::from_iter(tree.palette.iter().copied().map(Premultiplied));
        Self::with(rgba, &entries, |color| near_entry(&tree, color.0))
    }

    /// A picture has far fewer colours than pixels, so what `find` says of each is remembered, in
    /// a slot that the colour's hash picks. At first each slot says that nothing is the background.
    fn with(
        rgba: &[[u8; 4]],
        entries: &[Premultiplied],
        find: impl Fn(Premultiplied) -> usize,
    ) -> Self {
        let slots = (rgba.len() / 8).next_power_of_two().min(MOST_REMEMBERED);
        let mut remembered = vec![(0, 0); slots];
        let mut indices = vec![0; rgba.len()];
        let spans = rgba.chunks(SPAN).zip(indices.chunks_mut(SPAN));
        for (colors, indices) in spans.filter(|(colors, _)| has_covered(colors)) {
            for (color, index) in colors.iter().zip(indices) {
                let bits = u32::from_le_bytes(*color);
                let hash = bits.wrapping_mul(0x9e37_79b9) >> 16;
                let slot = &mut remembered[hash as usize & (slots - 1)];
                if slot.0 != bits {
                    let entry = is_covered(color).then(|| find(Premultiplied::new(*color)));
                    *slot = (bits, entry.map_or(0, |entry| 1 + entry as u8));
                }
                *index = slot.1;
            }
        }
        Self { indices, palette: [&[Premultiplied::default()], entries].concat() }
    }

    pub(crate) fn drawing(&self) -> ColorDrawing {
        let colors = self.indices.iter().map(|&index| self.palette[usize::from(index)]);
        let mut drawing = Premultiplied::drawing(colors, ERROR);
        drawing.tolerance.outliers = OUTLIERS;
        drawing
    }
}

/// The cuts know only the samples, so they can lead a rare colour far from its nearest entry.
fn near_entry(tree: &ColorTree, color: [u8; 4]) -> usize {
    let error =
        |&entry: &usize| (0..4).map(|k| tree.palette[entry][k].abs_diff(color[k])).fold(0, u8::max);
    match tree.entry_of(color) {
        entry if error(&entry) <= FAR => entry,
        entry => (0..tree.palette.len()).min_by_key(error).unwrap_or(entry),
    }
}

fn is_covered(color: &[u8; 4]) -> bool {
    u32::from_le_bytes(*color) >> 24 > 0
}

fn has_covered(colors: &[[u8; 4]]) -> bool {
    is_covered(&colors.iter().fold(0, |all, &it| all | u32::from_le_bytes(it)).to_le_bytes())
}

fn covered(rgba: &[[u8; 4]]) -> impl Iterator<Item = &[u8; 4]> {
    rgba.chunks(SPAN).filter(|span| has_covered(span)).flatten().filter(|color| is_covered(color))
}

/// The different colours of the covered pixels in order, if a palette holds them all.
fn distinct(rgba: &[[u8; 4]]) -> Option<Vec<Premultiplied>> {
    let (mut found, mut last) = (Vec::new(), [0; 4]);
    for &color in covered(rgba).filter(|&&color| std::mem::replace(&mut last, color) != color) {
        let color = Premultiplied::new(color);
        match found.binary_search(&color) {
            Ok(_) => {}
            Err(_) if found.len() == MOST_COLORS => return None,
            Err(place) => found.insert(place, color),
        }
    }
    Some(found)
}

/// Covered pixels at even steps among them, of which there is at least one.
fn samples(rgba: &[[u8; 4]]) -> Vec<[u8; 4]> {
    let total = u64::from(rgba.iter().map(|color| u32::from(is_covered(color))).sum::<u32>());
    let count = (total / 4).clamp(SAMPLES[0], SAMPLES[1]).min(total);
    let mut samples = Vec::with_capacity(count as usize);
    // Each pixel earns `count`, and a sample costs `total`. Steps of one whole length could fall
    // on a few columns alone.
    covered(rgba).fold(0, |earned, &color| match (earned + count).checked_sub(total) {
        None => earned + count,
        Some(left) => {
            samples.push(Premultiplied::new(color).0);
            left
        }
    });
    samples
}

#[cfg(test)]
mod tests {
    use std::iter::repeat_n;

    use super::*;

    #[test]
    fn a_color_that_no_sample_has_gets_the_nearest_entry() {
        // The first cut is at a red of 177, which puts the rare grey among the yellows.
        let (grey, rare) = ([170, 190, 110, 255], [186, 186, 120, 255]);
        let yellows = (0..10_000_u32).map(|at| [250, 200 + (at % 31) as u8, (at % 23) as u8, 255]);
        let others = [grey, [40, 190, 110, 255]].into_iter().flat_map(|it| repeat_n(it, 5000));
        let rgba = Vec::from_iter([rare].into_iter().chain(yellows).chain(others));
        let tree = ColorTree::new(&mut samples(&rgba), MOST_COLORS);
        assert_eq!(tree.palette[tree.entry_of(rare)][0], 250);
        let Indexed { palette, indices } = Indexed::new(&rgba);
        assert_eq!(palette[usize::from(indices[0])].0, grey);
    }

    #[test]
    fn colors_that_share_a_slot_keep_their_own_entries() {
        // 32 slots serve 250 colours, and what is clear is the background whatever its colour.
        let rgba =
            Vec::from_iter((0..=255).map(|it| [it, 7, 255 - it, if it < 250 { 255 } else { 0 }]));
        let Indexed { palette, indices } = Indexed::new(&rgba);
        let shown = indices.iter().map(|&index| palette[usize::from(index)]);
        assert!(shown.eq(rgba.iter().map(|&color| Premultiplied::new(color))));
    }
}
