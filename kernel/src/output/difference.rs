//! Where two frames differ.

use std::fmt;

use super::layers::Layer;
use crate::{Buffers, NO_ID};

/// How a frame differs from the one that was expected. As text it names the first such pixel, what
/// should be seen there, and both values.
#[derive(Clone, PartialEq, Eq, thiserror::Error)]
#[error("{text}")]
pub struct Difference {
    text: String,
    pixels: Vec<usize>,
}

impl Difference {
    /// The index of each pixel that differs, in order. There are none if the sizes differ.
    pub fn pixels(&self) -> &[usize] {
        &self.pixels
    }
}

impl fmt::Debug for Difference {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl Buffers {
    /// Compares each of these buffers with the `reference`'s, bit for bit. That may have more.
    ///
    /// ```
    /// use trilane::{Buffers, Outputs, Size};
    ///
    /// let expected = Buffers::new(Size::new(4, 2), Outputs::LUMA)?;
    /// let mut found = expected.clone();
    /// found.target().luma.unwrap()[6] = 0.5;
    /// assert_eq!(
    ///     found.matches(&expected).unwrap_err().to_string(),
    ///     "pixel (2, 1): luma is 0.5, and the reference has 0.0 (1 of 8 pixels differ)"
    /// );
    /// # Ok::<(), trilane::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// If a pixel differs, or the reference has another size or lacks one of the buffers.
    pub fn matches(&self, reference: &Self) -> Result<(), Difference> {
        let (size, outputs) = (self.size(), self.outputs());
        if size != reference.size() || !reference.outputs().contains(outputs) {
            let (other_size, others) = (reference.size(), reference.outputs());
            let text = format!("{size} of {outputs} are not in {other_size} of {others}");
            return Err(Difference { text, pixels: Vec::new() });
        }
        let unequal = outputs.layers().filter(|&layer| self.bytes(layer) != reference.bytes(layer));
        let unequal = Vec::from_iter(unequal);
        let fault = |pixel: usize| {
            unequal.iter().find(|&&layer| self.pixel(layer, pixel) != reference.pixel(layer, pixel))
        };
        let (width, count) = (size.width as usize, size.width as usize * size.height as usize);
        let candidates = if unequal.is_empty() { 0..0 } else { 0..count };
        let pixels = Vec::from_iter(candidates.filter(|&pixel| fault(pixel).is_some()));
        let Some((first, &layer)) = pixels.first().and_then(|&at| Some((at, fault(at)?))) else {
            return Ok(());
        };

        let surface = match (reference.face_ids().get(first), reference.object_ids().get(first)) {
            (Some(&NO_ID), _) => ", the background".to_owned(),
            (Some(face), Some(object)) => format!(", face {face} of object {object}"),
            _ => String::new(),
        };
        let [found, expected] = [self, reference].map(|it| layer.describe(it.pixel(layer, first)));
        let (x, y, wrong) = (first % width, first / width, pixels.len());
        let text = format!(
            "pixel ({x}, {y}){surface}: {layer} is {found}, and the reference has {expected} \
             ({wrong} of {count} pixels differ)"
        );
        Err(Difference { text, pixels })
    }

    fn pixel(&self, layer: Layer, index: usize) -> &[u8] {
        &self.bytes(layer)[index * layer.pixel_size()..][..layer.pixel_size()]
    }
}
