//! The caller's own memory, as a frame is drawn into it.

use bytemuck::{cast_slice_mut, try_cast_slice_mut};

use super::layers::{Conventions, Layer, with_layers};
use crate::error::require_length;
use crate::{Error, Outputs, Result, Size};

macro_rules! define_target {
    ($($(#[$doc:meta])* $Layer:ident {
        names: [$name:ident, $with:ident, $SET:ident], summary: $summary:literal,
        pixel: $Pixel:ty, $($rest:tt)*
    })*) => {
        /// The caller's own slices to draw into: each optional, row-major, with an entry a pixel.
        ///
        /// A render overwrites every entry. Asking for one buffer never changes another.
        ///
        /// ```
        /// # use trilane::*;
        /// # let projection = Projection::Orthographic { height: 1.0 };
        /// # let camera = Camera::new(glam::DAffine3::IDENTITY, projection);
        /// let mut depth = [0.0; 64];
        /// let target = Target::new(Size::new(8, 8)).with_depth(&mut depth);
        /// Renderer::new().render(&Scene::default(), &camera, target)?;
        /// assert_eq!(depth, [EMPTY_DEPTH; 64]);
        /// # Ok::<(), Error>(())
        /// ```
        #[derive(Debug, Default)]
        #[non_exhaustive]
        pub struct Target<'a> {
            /// The picture's size.
            pub size: Size,
            /// How empty depth and normals are written.
            pub conventions: Conventions,
            $($(#[$doc])* pub $name: Option<&'a mut [$Pixel]>,)*
        }

        impl<'a> Target<'a> {
            $(
                #[doc = concat!("Adds a buffer for [`Layer::", stringify!($Layer), "`].")]
                #[must_use]
                pub fn $with(self, $name: &'a mut [$Pixel]) -> Self {
                    Self { $name: Some($name), ..self }
                }
            )*

            /// Adds a buffer for a layer that is known only at run time.
            ///
            /// # Errors
            ///
            /// If `bytes` are not whole pixels, or not aligned for the layer's elements.
            pub fn insert(&mut self, layer: Layer, bytes: &'a mut [u8]) -> Result<()> {
                let requirement = "whole, aligned pixels";
                let misfit = |_| Error::Invalid { what: layer.name(), requirement };
                match layer {
                    $(Layer::$Layer => {
                        self.$name = Some(try_cast_slice_mut(bytes).map_err(misfit)?)
                    })*
                }
                Ok(())
            }

            /// Takes a layer's buffer out, if there is one.
            pub fn remove(&mut self, layer: Layer) -> Option<&'a mut [u8]> {
                match layer {
                    $(Layer::$Layer => self.$name.take().map(cast_slice_mut),)*
                }
            }

            /// The same buffers, for a shorter time.
            pub(crate) fn reborrow(&mut self) -> Target<'_> {
                let Self { size, conventions, .. } = *self;
                Target { size, conventions, $($name: self.$name.as_deref_mut()),* }
            }

            /// Takes the first `pixels` off every buffer.
            pub(crate) fn split_off(&mut self, pixels: usize) -> Self {
                $(let $name = self.$name.as_mut().and_then(|it| it.split_off_mut(..pixels));)*
                Self { size: self.size, conventions: self.conventions, $($name),* }
            }

            /// Checks that each buffer has so many `pixels`, and says which there are.
            pub(crate) fn check_lengths(&self, pixels: usize) -> Result<Outputs> {
                let mut outputs = Outputs::NONE;
                $(if let Some(buffer) = &self.$name {
                    require_length(buffer.len(), pixels, concat!(stringify!($name), " values"))?;
                    outputs = outputs | Outputs::$SET;
                })*
                Ok(outputs)
            }
        }
    };
}
with_layers!(define_target);

impl Target<'_> {
    /// A target with no buffers yet.
    pub fn new(size: Size) -> Self {
        Self { size, ..Self::default() }
    }

    /// Sets how empty depth and normals are written.
    #[must_use]
    pub fn with_conventions(self, conventions: Conventions) -> Self {
        Self { conventions, ..self }
    }

    /// Checks the size and the length of each buffer, and says which there are.
    pub(crate) fn outputs(&self) -> Result<Outputs> {
        self.check_lengths(self.size.pixels()?)
    }

    /// Rewrites buffers that were drawn in the default conventions to the target's own.
    pub(crate) fn apply_conventions(mut self) {
        for &layer in Layer::ALL {
            if let Some(pixels) = self.remove(layer) {
                self.conventions.convert(layer, pixels);
            }
        }
    }
}
