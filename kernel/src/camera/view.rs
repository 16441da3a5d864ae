//! All that decides a picture, but for the scene.

use crate::film::Film;
use crate::{Camera, Result, Size};

/// A camera with its lens, the size of its picture, and how that is sampled.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Where from, and through which lens.
    pub camera: Camera,
    /// In pixels.
    pub size: Size,
    /// Supersampling, exposure, and any lens that replaces the camera's.
    pub film: Film,
}

impl View {
    /// A view on plain film.
    pub fn new(camera: Camera, size: Size) -> Self {
        Self { camera, size, film: Film::default() }
    }

    /// Sets the film.
    #[must_use]
    pub fn with_film(self, film: Film) -> Self {
        Self { film, ..self }
    }

    /// The samples of one render of it: its pixels, times the film's samples in each.
    pub fn samples(&self) -> u64 {
        let sides =
            [self.size.width, self.size.height, self.film.supersample, self.film.supersample];
        sides.into_iter().fold(1, |product: u64, side| product.saturating_mul(side.into()))
    }

    /// Checks all that a render of it would, apart from the scene, and allocates nothing.
    ///
    /// # Errors
    ///
    /// If the size, or a setting of the camera or the film, is out of range.
    pub fn check(&self) -> Result<()> {
        self.camera.check(self.size)?;
        self.film.check_size(self.size)
    }
}
