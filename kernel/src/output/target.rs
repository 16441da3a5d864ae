//! The buffers that a frame is drawn into.

use std::fmt;
use std::ops::BitOr;

use bytemuck::Pod;

use crate::error::require_length;
use crate::lanes::{LANES, Line};
use crate::{EMPTY_DEPTH, Error, MAX_SIDE, NO_ID, Result};

/// A picture's size in pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Size {
    /// Pixels across.
    pub width: u32,
    /// Pixels down.
    pub height: u32,
}

impl Size {
    /// A size, which is checked where it is used.
    pub const fn new(width: u32, height: u32) -> Self {
        Self { width, height }
    }

    /// The number of pixels.
    ///
    /// # Errors
    ///
    /// If a side is zero, or longer than [`MAX_SIDE`].
    pub fn pixels(self) -> Result<usize> {
        let fits = [self.width, self.height].iter().all(|side| (1..=MAX_SIDE).contains(side));
        if fits { Ok(self.width as usize * self.height as usize) } else { Err(Error::Size(self)) }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}x{}", self.width, self.height)
    }
}

/// A set of buffers, such as `Outputs::DEPTH | Outputs::LUMA`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Outputs(u8);

impl Outputs {
    /// No buffer at all.
    pub const NONE: Self = Self(0);
    /// See [`Target::depth`].
    pub const DEPTH: Self = Self(1);
    /// See [`Target::luma`].
    pub const LUMA: Self = Self(2);
    /// See [`Target::face_ids`].
    pub const FACE_IDS: Self = Self(4);
    /// See [`Target::object_ids`].
    pub const OBJECT_IDS: Self = Self(8);
    /// See [`Target::normals`].
    pub const NORMALS: Self = Self(16);
    /// Every buffer.
    pub const ALL: Self = Self(31);

    /// Whether every buffer of `other` is in this set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }
}

impl BitOr for Outputs {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The caller's own slices to draw into: each optional, row-major, with an entry a pixel.
///
/// A render overwrites every entry. Asking for one buffer never changes another.
///
/// ```
/// # use trilane::*;
/// # let camera = Camera::new(glam::DAffine3::IDENTITY, Projection::Orthographic { height: 1.0 });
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
    /// Camera-space z in the scene's units, or [`EMPTY_DEPTH`].
    pub depth: Option<&'a mut [f32]>,
    /// Linear brightness from 0 to 1, and 0 where empty.
    pub luma: Option<&'a mut [f32]>,
    /// The face that is seen, as [`Mesh::face`](crate::Mesh::face) numbers it, or [`NO_ID`].
    pub face_ids: Option<&'a mut [u32]>,
    /// The object that is seen, or [`NO_ID`].
    pub object_ids: Option<&'a mut [u32]>,
    /// The unit normal of the side that is seen, in camera space (x right, y up, z forward), and
    /// zero where empty. It is flat or smooth as the scene's shading is.
    pub normals: Option<&'a mut [[f32; 3]]>,
}

impl<'a> Target<'a> {
    /// A target with no buffers yet.
    pub fn new(size: Size) -> Self {
        Self { size, ..Self::default() }
    }

    /// Adds a depth buffer.
    #[must_use]
    pub fn with_depth(self, depth: &'a mut [f32]) -> Self {
        Self { depth: Some(depth), ..self }
    }

    /// Adds a luma buffer.
    #[must_use]
    pub fn with_luma(self, luma: &'a mut [f32]) -> Self {
        Self { luma: Some(luma), ..self }
    }

    /// Adds a face-id buffer.
    #[must_use]
    pub fn with_face_ids(self, face_ids: &'a mut [u32]) -> Self {
        Self { face_ids: Some(face_ids), ..self }
    }

    /// Adds an object-id buffer.
    #[must_use]
    pub fn with_object_ids(self, object_ids: &'a mut [u32]) -> Self {
        Self { object_ids: Some(object_ids), ..self }
    }

    /// Adds a normals buffer.
    #[must_use]
    pub fn with_normals(self, normals: &'a mut [[f32; 3]]) -> Self {
        Self { normals: Some(normals), ..self }
    }

    /// Checks the size and the length of each buffer, and says which there are.
    pub(crate) fn outputs(&self) -> Result<Outputs> {
        let pixels = self.size.pixels()?;
        let lengths = [
            (Outputs::DEPTH, "depth values", self.depth.as_deref().map(<[_]>::len)),
            (Outputs::LUMA, "luma values", self.luma.as_deref().map(<[_]>::len)),
            (Outputs::FACE_IDS, "face ids", self.face_ids.as_deref().map(<[_]>::len)),
            (Outputs::OBJECT_IDS, "object ids", self.object_ids.as_deref().map(<[_]>::len)),
            (Outputs::NORMALS, "normals", self.normals.as_deref().map(<[_]>::len)),
        ];
        let mut outputs = Outputs::NONE;
        for (output, what, length) in lengths {
            if let Some(length) = length {
                require_length(length, pixels, what)?;
                outputs = outputs | output;
            }
        }
        Ok(outputs)
    }
}

/// Buffers that own their memory, aligned for the fastest writes.
///
/// Pass `&mut buffers` wherever a [`Target`] is taken. A buffer that was not asked for is empty.
/// Two are equal when every byte is.
#[derive(Clone, Debug, PartialEq)]
pub struct Buffers {
    size: Size,
    outputs: Outputs,
    depth: Aligned,
    luma: Aligned,
    face_ids: Aligned,
    object_ids: Aligned,
    normals: Aligned,
}

impl Buffers {
    /// Allocates `outputs`, as an empty picture.
    ///
    /// # Errors
    ///
    /// If the size is zero, past the limit, or more than memory holds.
    pub fn new(size: Size, outputs: Outputs) -> Result<Self> {
        let pixels = size.pixels()?;
        let allocate = |output: Outputs, words_per_pixel: usize, empty: u32| {
            let words = if outputs.contains(output) { pixels * words_per_pixel } else { 0 };
            Aligned::filled(words, empty).ok_or(Error::OutOfMemory(size))
        };
        Ok(Self {
            size,
            outputs,
            depth: allocate(Outputs::DEPTH, 1, EMPTY_DEPTH.to_bits())?,
            luma: allocate(Outputs::LUMA, 1, 0)?,
            face_ids: allocate(Outputs::FACE_IDS, 1, NO_ID)?,
            object_ids: allocate(Outputs::OBJECT_IDS, 1, NO_ID)?,
            normals: allocate(Outputs::NORMALS, 3, 0)?,
        })
    }

    /// The picture's size.
    pub fn size(&self) -> Size {
        self.size
    }

    /// Which buffers there are.
    pub fn outputs(&self) -> Outputs {
        self.outputs
    }

    /// See [`Target::depth`].
    pub fn depth(&self) -> &[f32] {
        self.depth.get()
    }

    /// See [`Target::luma`].
    pub fn luma(&self) -> &[f32] {
        self.luma.get()
    }

    /// See [`Target::face_ids`].
    pub fn face_ids(&self) -> &[u32] {
        self.face_ids.get()
    }

    /// See [`Target::object_ids`].
    pub fn object_ids(&self) -> &[u32] {
        self.object_ids.get()
    }

    /// See [`Target::normals`].
    pub fn normals(&self) -> &[[f32; 3]] {
        self.normals.get()
    }

    /// Lends the buffers for writing.
    pub fn target(&mut self) -> Target<'_> {
        Target {
            size: self.size,
            depth: self.depth.lend(),
            luma: self.luma.lend(),
            face_ids: self.face_ids.lend(),
            object_ids: self.object_ids.lend(),
            normals: self.normals.lend(),
        }
    }
}

impl<'a> From<&'a mut Buffers> for Target<'a> {
    fn from(buffers: &'a mut Buffers) -> Self {
        buffers.target()
    }
}

/// Words that start on a cache line, so that no vector store straddles two.
#[derive(Clone, Debug, PartialEq)]
struct Aligned {
    lines: Vec<Line>,
    words: usize,
}

impl Aligned {
    fn filled(words: usize, value: u32) -> Option<Self> {
        let mut lines = Vec::new();
        lines.try_reserve_exact(words.div_ceil(LANES)).ok()?;
        lines.resize(words.div_ceil(LANES), Line([value as i32; LANES]));
        Some(Self { lines, words })
    }

    fn get<T: Pod>(&self) -> &[T] {
        bytemuck::cast_slice(&bytemuck::cast_slice::<_, u32>(&self.lines)[..self.words])
    }

    fn lend<T: Pod>(&mut self) -> Option<&mut [T]> {
        let words = &mut bytemuck::cast_slice_mut::<_, u32>(&mut self.lines)[..self.words];
        (!words.is_empty()).then(|| bytemuck::cast_slice_mut(words))
    }
}
