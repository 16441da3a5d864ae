//! A frame that owns its memory.

use std::fmt;

use super::layers::{LAYERS, Layer, with_layers};
use crate::aligned::Aligned;
use crate::{Outputs, Result, Size, Target};

/// Buffers that own their memory, aligned for the fastest writes.
///
/// Pass `&mut buffers` wherever a [`Target`] is taken. A buffer that was not asked for is empty.
/// Two are equal when every byte is, and [`Buffers::matches`] says where they are not.
#[derive(Clone, Default)]
pub struct Buffers {
    size: Size,
    outputs: Outputs,
    layers: [Aligned; LAYERS],
}

macro_rules! define_accessors {
    ($($(#[$doc:meta])* $Layer:ident {
        names: [$name:ident, $with:ident, $SET:ident], summary: $summary:literal,
        pixel: $Pixel:ty, $($rest:tt)*
    })*) => {
        impl Buffers {
            $($(#[$doc])* pub fn $name(&self) -> &[$Pixel] {
                self.layers[Layer::$Layer as usize].get()
            })*

            /// Lends the buffers for writing.
            pub fn target(&mut self) -> Target<'_> {
                let [$($name),*] = &mut self.layers;
                $(let $name = self.outputs.contains(Outputs::$SET).then(|| $name.get_mut());)*
                Target { $($name,)* ..Target::new(self.size) }
            }
        }
    };
}
with_layers!(define_accessors);

impl Buffers {
    /// Allocates `outputs`, as an empty picture.
    ///
    /// # Errors
    ///
    /// If the size is zero, past the limit, or more than memory holds.
    pub fn new(size: Size, outputs: Outputs) -> Result<Self> {
        let mut buffers = Self::default();
        buffers.resize(size, outputs)?;
        Ok(buffers)
    }

    /// Changes the size and the outputs, and reuses what memory it can. Until the next render the
    /// buffers hold anything.
    ///
    /// # Errors
    ///
    /// As [`Buffers::new`]. There are then no outputs.
    pub fn resize(&mut self, size: Size, outputs: Outputs) -> Result<()> {
        (self.size, self.outputs) = (size, outputs);
        let mut layers = self.layers.iter_mut().zip(Layer::ALL);
        let fitted = size.pixels().and_then(|_| {
            layers.try_for_each(|(memory, &layer)| {
                let size = if outputs.contains(layer.into()) { size } else { Size::default() };
                memory.fit_pixels(size, layer.empty())
            })
        });
        fitted.inspect_err(|_| *self = Self::default())
    }

    /// The picture's size.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Which buffers there are.
    pub fn outputs(&self) -> Outputs {
        self.outputs
    }

    /// The buffer of a layer that is known only at run time.
    pub fn bytes(&self, layer: Layer) -> &[u8] {
        self.layers[layer as usize].get()
    }
}

impl<'a> From<&'a mut Buffers> for Target<'a> {
    fn from(buffers: &'a mut Buffers) -> Self {
        buffers.target()
    }
}

impl PartialEq for Buffers {
    fn eq(&self, other: &Self) -> bool {
        (self.size, self.outputs) == (other.size, other.outputs)
            && self.outputs.layers().all(|layer| self.bytes(layer) == other.bytes(layer))
    }
}

impl fmt::Debug for Buffers {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // The pixels would bury the message that they are printed in.
        let Self { size, outputs, .. } = self;
        write!(formatter, "Buffers({size} of {outputs}; `Buffers::matches` compares their pixels)")
    }
}
