//! A frame in the scene's own colours as runs, and the bytes that `color_runs.js` reads.
//!
//! Each run is its length in LEB128, then red, green and blue.

use std::iter::repeat_n;

use trilane_support::{Palette, Premultiplied};

use crate::runs::push_number;

#[derive(Default)]
pub(crate) struct ColorRuns(Vec<(Premultiplied, u32)>);

impl ColorRuns {
    pub(crate) fn find(&mut self, rgba: &[[u8; 4]]) {
        let runs = rgba.chunk_by(|a, b| a == b);
        self.0.clear();
        self.0.extend(runs.map(|run| (Premultiplied::new(run[0]), run.len() as u32)));
    }

    pub(crate) fn encode(&self, palette: &Palette) -> Vec<u8> {
        let mut bytes = Vec::with_capacity(self.0.len() * 4);
        for &(color, length) in &self.0 {
            push_number(&mut bytes, length);
            bytes.extend(palette.show(color).0);
        }
        bytes
    }

    /// Each pixel's colour, as the runs have it.
    pub(crate) fn pixels(&self) -> impl Iterator<Item = Premultiplied> {
        self.0.iter().flat_map(|&(color, length)| repeat_n(color, length as usize))
    }
}
