//! The table of what a frame can hold.
//!
//! [`Target`](crate::Target), [`Buffers`](crate::Buffers), the film, files, the command and Python
//! are all driven by it, so code that handles layers alike need not name any:
//!
//! ```
//! use trilane::{Buffers, Outputs, Size};
//!
//! let buffers = Buffers::new(Size::new(4, 2), "depth,normals".parse::<Outputs>()?)?;
//! for layer in buffers.outputs().layers() {
//!     assert_eq!(buffers.bytes(layer).len(), 8 * layer.channels() * layer.element().size());
//! }
//! # Ok::<(), trilane::Error>(())
//! ```

use std::fmt;
use std::ops::{BitAnd, BitOr, Sub};
use std::str::FromStr;

use bytemuck::{bytes_of, pod_collect_to_vec};

use crate::Error;

/// Calls a macro with the table. A new layer needs a row here, the code that computes it in
/// `pipeline/shade/resolve.rs`, and the same in `reference`.
macro_rules! with_layers {
    ($define:ident) => {
        $define! {
            /// Camera-space z in the scene's units, or range if that is the camera's
            /// [`DepthKind`](crate::DepthKind), or [`EMPTY_DEPTH`](crate::EMPTY_DEPTH).
            Depth {
                names: [depth, with_depth, DEPTH],
                summary: "Depth along the camera's axis, or each ray if it is range",
                pixel: f32, element: Float, empty: crate::EMPTY_DEPTH,
                is_blended: false, is_listed: true,
            }
            /// Linear brightness from 0 to 1, and 0 where empty.
            Luma {
                names: [luma, with_luma, LUMA],
                summary: "How brightly a white surface is lit, from 0 to 1",
                pixel: f32, element: Float, empty: 0_f32,
                is_blended: true, is_listed: true,
            }
            /// The face that is seen, as [`Mesh::face`](crate::Mesh::face) numbers it, or
            /// [`NO_ID`](crate::NO_ID).
            FaceIds {
                names: [face_ids, with_face_ids, FACE_IDS],
                summary: "The model's own face at each pixel",
                pixel: u32, element: Id, empty: crate::NO_ID,
                is_blended: false, is_listed: true,
            }
            /// The object that is seen, or [`NO_ID`](crate::NO_ID).
            ObjectIds {
                names: [object_ids, with_object_ids, OBJECT_IDS],
                summary: "The object at each pixel",
                pixel: u32, element: Id, empty: crate::NO_ID,
                is_blended: false, is_listed: true,
            }
            /// The unit normal of the side that is seen, in camera space (x right, y up, z
            /// forward), and zero where empty. It is flat or smooth as the scene's shading is.
            Normals {
                names: [normals, with_normals, NORMALS],
                summary: "Unit normals in the camera's axes, which in files and Python are OpenCV's",
                pixel: [f32; 3], element: Float, empty: [0_f32; 3],
                is_blended: false, is_listed: false,
            }
            /// 1 where a surface is seen at the pixel's centre, and 0 elsewhere.
            Mask {
                names: [mask, with_mask, MASK],
                summary: "Where anything is seen",
                pixel: u8, element: Bool, empty: 0_u8,
                is_blended: false, is_listed: true,
            }
            /// The share of the pixel's samples that see a surface, from 0 to 1. Luma is blended
            /// over black, so it is already multiplied by this.
            Coverage {
                names: [coverage, with_coverage, COVERAGE],
                summary: "The covered share of each pixel, from 0 to 1",
                pixel: f32, element: Float, empty: 0_f32,
                is_blended: true, is_listed: true,
            }
            /// The triangle that is seen, counted through all the scene's objects in order, or
            /// [`NO_ID`](crate::NO_ID).
            TriangleIds {
                names: [triangle_ids, with_triangle_ids, TRIANGLE_IDS],
                summary: "The triangle at each pixel, counted through all objects",
                pixel: u32, element: Id, empty: crate::NO_ID,
                is_blended: false, is_listed: false,
            }
            /// The weights of that triangle's three vertices, in the mesh's own order, that give
            /// the point which is seen. They add up to 1, or are zero where empty. None is
            /// negative, but in a rare pixel on the outline of a face that is seen edge-on.
            Barycentrics {
                names: [barycentrics, with_barycentrics, BARYCENTRICS],
                summary: "The weights of that triangle's three vertices at each pixel",
                pixel: [f32; 3], element: Float, empty: [0_f32; 3],
                is_blended: false, is_listed: false,
            }
            /// The point that is seen, in the world, and zero where empty.
            Points {
                names: [points, with_points, POINTS],
                summary: "Each pixel's point in the world",
                pixel: [f32; 3], element: Float, empty: [0_f32; 3],
                is_blended: false, is_listed: false,
            }
            /// The colour of the surfaces without light: red, green and blue in sRGB, and straight
            /// alpha. It is all zeros where empty.
            Albedo {
                names: [albedo, with_albedo, ALBEDO],
                summary: "The unlit colour, in sRGB with straight alpha",
                pixel: [u8; 4], element: Byte, empty: [0_u8; 4],
                is_blended: true, is_listed: false,
            }
            /// The picture, in the same form: the albedo times luma, plus what is emitted.
            Rgba {
                names: [rgba, with_rgba, RGBA],
                summary: "The lit colour, in sRGB with straight alpha",
                pixel: [u8; 4], element: Byte, empty: [0_u8; 4],
                is_blended: true, is_listed: false,
            }
        }
    };
}
pub(crate) use with_layers;

macro_rules! define_layers {
    ($($(#[$doc:meta])* $Layer:ident {
        names: [$name:ident, $with:ident, $SET:ident],
        summary: $summary:literal,
        pixel: $Pixel:ty, element: $Element:ident, empty: $empty:expr,
        is_blended: $is_blended:literal, is_listed: $is_listed:literal,
    })*) => {
        /// One buffer of a frame.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Layer {
            $($(#[$doc])* $Layer,)*
        }

        impl Layer {
            /// Every layer, in the table's order.
            pub const ALL: &[Self] = &[$(Self::$Layer),*];

            /// The bytes of a pixel that nothing covers, in the default [`Conventions`].
            pub fn empty(self) -> &'static [u8] {
                match self {
                    $(Self::$Layer => bytes_of::<$Pixel>(&$empty),)*
                }
            }

            fn row(self) -> Row {
                match self {
                    $(Self::$Layer => Row {
                        name: stringify!($name),
                        summary: $summary,
                        element: Element::$Element,
                    },)*
                }
            }
        }

        impl Outputs {
            $($(#[$doc])* pub const $SET: Self = Self(1 << Layer::$Layer as u16);)*

            /// The layers that supersampling and exposure average. The others come from one sample
            /// at each pixel's centre, at the frame's own time.
            pub const BLENDED: Self = Self(0 $(| ($is_blended as u16) << Layer::$Layer as u16)*);

            /// The layers that can be drawn from a [`DrawList`](crate::DrawList).
            pub const LISTED: Self = Self(0 $(| ($is_listed as u16) << Layer::$Layer as u16)*);
        }
    };
}
with_layers!(define_layers);

pub(crate) const LAYERS: usize = Layer::ALL.len();

struct Row {
    name: &'static str,
    summary: &'static str,
    element: Element,
}

/// What each channel of a pixel is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    /// An `f32`.
    Float,
    /// A `u32`. Files and arrays have it as an `i32`, so that [`NO_ID`](crate::NO_ID) is -1.
    Id,
    /// A `u8` that is 0 or 1.
    Bool,
    /// A `u8` from 0 to 255.
    Byte,
}

impl Element {
    /// In bytes.
    pub fn size(self) -> usize {
        match self {
            Self::Float | Self::Id => 4,
            Self::Bool | Self::Byte => 1,
        }
    }
}

impl Layer {
    /// The name that it is shown and parsed by, such as `face_ids`.
    pub fn name(self) -> &'static str {
        self.row().name
    }

    /// What it holds, in a few words.
    pub fn summary(self) -> &'static str {
        self.row().summary
    }

    /// What each of its channels is.
    pub fn element(self) -> Element {
        self.row().element
    }

    /// The elements in a pixel.
    pub fn channels(self) -> usize {
        self.pixel_size() / self.element().size()
    }

    /// The bytes in a pixel.
    pub fn pixel_size(self) -> usize {
        self.empty().len()
    }

    /// A pixel's bytes as text, with enough digits to tell any two numbers apart.
    pub(crate) fn describe(self, pixel: &[u8]) -> String {
        fn list(values: &[impl fmt::Debug]) -> String {
            if let [value] = values { format!("{value:?}") } else { format!("{values:?}") }
        }
        match self.element() {
            Element::Float => list(&pod_collect_to_vec::<_, f32>(pixel)),
            Element::Id => list(&pod_collect_to_vec::<_, i32>(pixel)),
            Element::Bool | Element::Byte => list(pixel),
        }
    }
}

impl fmt::Display for Layer {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Layer {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let known = Self::ALL.iter().find(|layer| layer.name() == name.replace('-', "_"));
        known.copied().ok_or_else(|| Error::UnknownLayer(name.to_owned()))
    }
}

/// A set of layers, such as `Outputs::DEPTH | Outputs::LUMA`. As text it is `depth,luma`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Outputs(u16);

impl Outputs {
    /// No layer at all.
    pub const NONE: Self = Self(0);
    /// Every layer.
    pub const ALL: Self = Self((1 << LAYERS) - 1);

    /// The albedo and the picture.
    pub(crate) const COLORS: Self = Self(Self::ALBEDO.0 | Self::RGBA.0);
    /// The layers that light falls on.
    pub(crate) const LIT: Self = Self(Self::LUMA.0 | Self::RGBA.0);

    /// Whether every layer of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether any layer of `other` is in this set.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// Its layers, in the table's order.
    pub fn layers(self) -> impl Iterator<Item = Layer> + Clone {
        Layer::ALL.iter().copied().filter(move |&layer| self.contains(layer.into()))
    }
}

impl From<Layer> for Outputs {
    fn from(layer: Layer) -> Self {
        Self(1 << layer as u16)
    }
}

impl FromIterator<Layer> for Outputs {
    fn from_iter<I: IntoIterator<Item = Layer>>(layers: I) -> Self {
        layers.into_iter().fold(Self::NONE, |set, layer| set | layer.into())
    }
}

impl BitOr for Outputs {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitAnd for Outputs {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl Sub for Outputs {
    type Output = Self;

    fn sub(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }
}

impl fmt::Display for Outputs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(&Vec::from_iter(self.layers().map(Layer::name)).join(","))
    }
}

impl fmt::Debug for Outputs {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Outputs({self})")
    }
}

impl FromStr for Outputs {
    type Err = Error;

    fn from_str(names: &str) -> Result<Self, Error> {
        names.split(',').map(|name| name.trim().parse::<Layer>()).collect()
    }
}

/// What a target makes of empty depth, and which way its normals' y points.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Conventions {
    /// The depth of a pixel that nothing covers. By default it is
    /// [`EMPTY_DEPTH`](crate::EMPTY_DEPTH).
    pub empty_depth: f32,
    /// Whether normals are in OpenCV's camera axes, with y down. By default y is up.
    pub y_down: bool,
}

impl Default for Conventions {
    fn default() -> Self {
        Self { empty_depth: crate::EMPTY_DEPTH, y_down: false }
    }
}

impl Conventions {
    /// Those of data files and of Python's arrays: empty depth is 0, and y is down.
    pub const DATA_FILES: Self = Self { empty_depth: 0.0, y_down: true };

    /// Sets the depth of a pixel that nothing covers.
    #[must_use]
    pub fn with_empty_depth(self, empty_depth: f32) -> Self {
        Self { empty_depth, ..self }
    }

    /// Rewrites pixels of `layer` from the default conventions to these.
    ///
    /// # Panics
    ///
    /// If `pixels` are not whole, or not aligned for the layer's elements.
    pub fn convert(self, layer: Layer, pixels: &mut [u8]) {
        match layer {
            Layer::Depth => bytemuck::cast_slice_mut(pixels).iter_mut().for_each(|depth| {
                *depth = if *depth == crate::EMPTY_DEPTH { self.empty_depth } else { *depth }
            }),
            // Subtracting from zero, unlike negating, leaves no -0 in the empty pixels.
            Layer::Normals if self.y_down => bytemuck::cast_slice_mut::<_, [f32; 3]>(pixels)
                .iter_mut()
                .for_each(|[_, y, _]| *y = 0.0 - *y),
            _ => {}
        }
    }
}
