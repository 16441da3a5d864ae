//! What a backend is lent for each frame, and what it hands back.

/// The depth of a sample that nothing covers. Its luma is 0.
pub const EMPTY_DEPTH: f32 = 1e30;

/// The id of a sample that nothing covers.
pub const NO_ID: u32 = u32::MAX;

/// One frame. Planes run row by row from the top. What the backend did not want is empty.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Frame<'a> {
    /// The frame's number within this output, from 0.
    pub index: u64,
    /// In seconds, on the scene's clock.
    pub time: f64,
    /// The triangles.
    pub list: DrawList<'a>,
    /// Linear brightness, blended over black.
    pub luma: &'a [f32],
    /// The covered share of each sample, 0 to 1. It is fractional under supersampling and blur.
    pub coverage: &'a [f32],
    /// Camera-space z, never blended.
    pub depth: &'a [f32],
    /// The object that each sample shows.
    pub object_ids: &'a [u32],
    /// The face that each sample shows.
    pub face_ids: &'a [u32],
    /// The projection at the frame's own time, or `None` from a host that is too old to give it.
    pub intrinsics: Option<Intrinsics>,
    /// The unit normal of the side that is seen, in the camera space of [`Intrinsics`], or zeros
    /// where empty. It is never blended.
    pub normals: &'a [[f32; 3]],
    /// The lit picture: red, green and blue in sRGB, and straight alpha. It is zeros where empty.
    pub rgba: &'a [[u8; 4]],
    /// The lit colour of each of the list's triangles, in the same form. Leave out those whose
    /// alpha is 0.
    pub list_colors: &'a [[u8; 4]],
}

/// The projection onto a backend's target, in its samples, the first of which has its centre at
/// (0.5, 0.5).
///
/// Camera space has x right, y down and z forward, and its point `(x, y, z)` lands at
/// `(cx + fx * x / z, cy + fy * y / z)`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Intrinsics {
    /// The focal length across.
    pub fx: f64,
    /// The focal length down.
    pub fy: f64,
    /// The principal point, from the left edge.
    pub cx: f64,
    /// The principal point, from the top edge.
    pub cy: f64,
    /// Whether there is no division by `z`, so that `fx` and `fy` are samples per unit.
    pub orthographic: bool,
    /// Whether, in the planes, a lens moves `(x / z, y / z)` before the four numbers apply. The list
    /// is never distorted.
    pub distorted: bool,
}

/// Clipped, culled and shaded triangles in scene order, as one slice per corner and quantity:
/// corner `k` of triangle `i` is at `(x[k][i], y[k][i])`.
///
/// Either winding occurs. Corners may lie outside the target, within a square of side 16384 about
/// its centre.
#[derive(Clone, Copy, Debug, Default)]
pub struct DrawList<'a> {
    /// The target's samples across.
    pub width: u32,
    /// The target's samples down.
    pub height: u32,
    /// Whether depth is linear on screen. Otherwise its reciprocal is.
    pub orthographic: bool,
    /// Whether a triangle's three lumas may differ.
    pub smooth: bool,
    /// Rightwards, with the first sample's centre at 0.5.
    pub x: [&'a [f32]; 3],
    /// Downwards, likewise.
    pub y: [&'a [f32]; 3],
    /// Camera-space z.
    pub depth: [&'a [f32]; 3],
    /// Linear brightness.
    pub luma: [&'a [f32]; 3],
    /// Each triangle's object. It may be empty in a backend's own list.
    pub object_ids: &'a [u32],
    /// Each triangle's face, likewise.
    pub face_ids: &'a [u32],
}

impl DrawList<'_> {
    /// The number of triangles.
    pub fn len(&self) -> usize {
        self.x[0].len()
    }

    /// Whether there are no triangles.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }
}

/// What a backend drew, as planes of its target's size.
#[derive(Clone, Debug, PartialEq)]
pub struct Drawing {
    /// The brightness that it shows, 0 for background.
    pub luma: Vec<f32>,
    /// The depth, if it has one.
    pub depth: Option<Vec<f32>>,
    /// How near to the reference it claims to be.
    pub tolerance: Tolerance,
}

/// What a backend drew in colour, as a plane of its target's size.
#[derive(Clone, Debug, PartialEq)]
pub struct ColorDrawing {
    /// As [`Frame::rgba`]. It is laid over black to be compared.
    pub rgba: Vec<[u8; 4]>,
    /// That of luma holds for each of red, green and blue, from 0 to 1.
    pub tolerance: Tolerance,
}

/// How far a drawing may be from the reference. The default, all zeros, means bit for bit.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Tolerance {
    /// The absolute error in luma.
    pub luma: f32,
    /// The relative error in depth.
    pub depth: f32,
    /// The share of samples that may be further off.
    pub outliers: f32,
}
