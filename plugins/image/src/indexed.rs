//! A frame's colours as indices into a palette of its own, which is all that a GIF can hold.

use color_quant::NeuQuant;
use trilane_api::ColorDrawing;
use trilane_support::Premultiplied;

/// The first of a palette's 256 entries is the background's, which so never flickers.
const MOST_COLOURS: usize = 255;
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
        let colours = || rgba.iter().map(|&colour| Premultiplied::new(colour));
        let covered = Vec::from_iter(colours().filter(|colour| colour.0[3] > 0));
        let index = |entries: Vec<Premultiplied>, find: &dyn Fn(Premultiplied) -> usize| {
            let mut last = (Premultiplied::default(), 0);
            let indices = colours().map(|colour| {
                if colour != last.0 {
                    last = (colour, if colour.0[3] == 0 { 0 } else { 1 + find(colour) as u8 });
                }
                last.1
            });
            let indices = indices.collect();
            Self { palette: [vec![Premultiplied::default()], entries].concat(), indices }
        };
        if let Some(exact) = distinct(&covered) {
            return index(exact.clone(), &|colour| exact.partition_point(|&it| it < colour));
        }
        let sample =
            |at: usize| covered[(at as u64 * covered.len() as u64 / SAMPLES as u64) as usize].0;
        let learnt = NeuQuant::new(1, MOST_COLOURS, &Vec::from_iter((0..SAMPLES).flat_map(sample)));
        let entries =
            learnt.color_map_rgba().as_chunks().0.iter().copied().map(Premultiplied).collect();
        index(entries, &|colour| learnt.index_of(&colour.0))
    }

    pub(crate) fn drawing(&self) -> ColorDrawing {
        let colours = self.indices.iter().map(|&index| self.palette[usize::from(index)]);
        let mut drawing = Premultiplied::drawing(colours, ERROR);
        drawing.tolerance.outliers = OUTLIERS;
        drawing
    }
}

/// The different colours in order, if a palette holds them all.
fn distinct(colours: &[Premultiplied]) -> Option<Vec<Premultiplied>> {
    let mut found = Vec::new();
    for run in colours.chunk_by(Premultiplied::eq) {
        match found.binary_search(&run[0]) {
            Ok(_) => {}
            Err(_) if found.len() == MOST_COLOURS => return None,
            Err(place) => found.insert(place, run[0]),
        }
    }
    Some(found)
}
