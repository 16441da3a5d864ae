//! A frame's colours as indices into a palette of its own, which is all that a GIF can hold.

use trilane_api::ColorDrawing;
use trilane_support::Premultiplied;

use crate::color_tree::ColorTree;

/// The first of a palette's 256 entries is the background's, which so never flickers.
const MOST_COLORS: usize = 255;
/// The pixels that a palette is learnt from.
const SAMPLES: usize = 16384;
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
        let colors = || rgba.iter().map(|&color| Premultiplied::new(color));
        let covered = Vec::from_iter(colors().filter(|color| color.0[3] > 0));
        let index = |entries: Vec<Premultiplied>, find: &dyn Fn(Premultiplied) -> usize| {
            let mut last = (Premultiplied::default(), 0);
            let indices = colors().map(|color| {
                if color != last.0 {
                    last = (color, if color.0[3] == 0 { 0 } else { 1 + find(color) as u8 });
                }
                last.1
            });
            let indices = indices.collect();
            Self { palette: [vec![Premultiplied::default()], entries].concat(), indices }
        };
        if let Some(exact) = distinct(&covered) {
            return index(exact.clone(), &|color| exact.partition_point(|&it| it < color));
        }
        let sample =
            |at: usize| covered[(at as u64 * covered.len() as u64 / SAMPLES as u64) as usize].0;
        let tree = ColorTree::new(&mut Vec::from_iter((0..SAMPLES).map(sample)), MOST_COLORS);
        let entries = tree.palette.iter().copied().map(Premultiplied).collect();
        index(entries, &|color| tree.entry_of(color.0))
    }

    pub(crate) fn drawing(&self) -> ColorDrawing {
        let colors = self.indices.iter().map(|&index| self.palette[usize::from(index)]);
        let mut drawing = Premultiplied::drawing(colors, ERROR);
        drawing.tolerance.outliers = OUTLIERS;
        drawing
    }
}

/// The different colours in order, if a palette holds them all.
fn distinct(colors: &[Premultiplied]) -> Option<Vec<Premultiplied>> {
    let mut found = Vec::new();
    for run in colors.chunk_by(Premultiplied::eq) {
        match found.binary_search(&run[0]) {
            Ok(_) => {}
            Err(_) if found.len() == MOST_COLORS => return None,
            Err(place) => found.insert(place, run[0]),
        }
    }
    Some(found)
}
