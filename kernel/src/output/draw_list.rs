//! The boundary between geometry and devices.

use bytemuck::{Pod, Zeroable};

use crate::error::{require, require_triangles};
use crate::rule::{FARTHEST, NEAREST, Screen};
use crate::{Error, Outputs, ProjectionKind, Result, Shading, Size, Target};

/// Clipped, culled and shaded screen triangles in scene order, as a structure of arrays.
///
/// Triangles come in either winding. They may reach outside the target as far as the guard
/// band: a square of side [`MAX_SIDE`](crate::MAX_SIDE) with the same centre. Two lists are equal
/// when every byte is.
///
/// Its triangles are whole and solid, so it knows no texture and no cut-out: see
/// [`Scene::has_cutouts`](crate::Scene::has_cutouts). It leaves out those whose material's own alpha
/// leaves nothing of them.
///
/// ```
/// use trilane::*;
///
/// let size = Size::new(8, 8);
/// let mut list = DrawList::new(size, ProjectionKind::Perspective, Shading::Flat);
/// let (x, y) = ([0.0, 8.0, 0.0], [0.0, 0.0, 8.0]);
/// list.push(DrawTriangle { x, y, depth: [2.0; 3], luma: [0.8; 3], object: 0, face: 0 })?;
///
/// let mut buffers = Buffers::new(size, Outputs::LUMA)?;
/// Renderer::new().rasterize(&list, &mut buffers)?;
/// assert_eq!((buffers.luma()[0], buffers.luma()[63]), (0.8, 0.0));
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq)]
pub struct DrawList {
    size: Size,
    kind: ProjectionKind,
    shading: Shading,
    /// The bits of x, y and depth by corner, of the two ids, and of one luma or three, and of a colour.
    pub(crate) columns: [Vec<u32>; 15],
}

/// One row of a [`DrawList`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct DrawTriangle {
    /// Each corner's distance from the left edge, in pixels.
    pub x: [f32; 3],
    /// Each corner's distance from the top edge, in pixels.
    pub y: [f32; 3],
    /// Each corner's camera-space z.
    pub depth: [f32; 3],
    /// The id of the object that it came from.
    pub object: u32,
    /// The id of the face that it came from.
    pub face: u32,
    /// Each corner's luma. The three are equal in a flat list.
    pub luma: [f32; 3],
}

impl DrawList {
    // Columns are in the order of `DrawTriangle`'s words.
    pub(crate) const X: usize = 0;
    pub(crate) const Y: usize = 3;
    pub(crate) const DEPTH: usize = 6;
    pub(crate) const OBJECT: usize = 9;
    pub(crate) const FACE: usize = 10;
    pub(crate) const LUMA: usize = 11;
    /// It is empty unless colours are asked for. While the list is made, it holds ranks.
    pub(crate) const COLOR: usize = 14;

    /// An empty list for a target of `size`.
    pub fn new(size: Size, kind: ProjectionKind, shading: Shading) -> Self {
        Self { size, kind, shading, columns: Default::default() }
    }

    /// Empties the list for another frame, keeping its memory.
    pub fn reset(&mut self, size: Size, kind: ProjectionKind, shading: Shading) {
        (self.size, self.kind, self.shading) = (size, kind, shading);
        self.columns.iter_mut().for_each(Vec::clear);
    }

    /// Adds a triangle at the end, and drops any [`colors`](Self::colors).
    ///
    /// # Errors
    ///
    /// If a corner is outside the guard band, a depth is outside what can be drawn, a luma is not
    /// finite, the lumas differ in a flat list, or the list is full.
    pub fn push(&mut self, triangle: DrawTriangle) -> Result<()> {
        let DrawTriangle { x, y, depth, luma, .. } = triangle;
        let screen = Screen::new(self.size, self.kind)?;
        let in_band = (0..3).all(|corner| screen.in_guard_band(x[corner], y[corner]));
        require(in_band, "a triangle's corners", "within 8192 pixels of the target's centre")?;
        let (least, range) = match self.kind {
            ProjectionKind::Perspective => (NEAREST, "from 2^-100 to 2^99"),
            ProjectionKind::Orthographic => (-FARTHEST, "from -2^99 to 2^99"),
        };
        require(depth.iter().all(|z| (least..=FARTHEST).contains(z)), "a triangle's depth", range)?;
        require(luma.iter().all(|luma| luma.is_finite()), "a triangle's luma", "finite")?;
        let fits_shading = self.shading == Shading::Smooth || luma == [luma[0]; 3];
        require(fits_shading, "the lumas of a triangle in a flat list", "equal")?;
        require_triangles(self.len() as u64 + 1)?;
        self.push_unchecked(triangle);
        self.columns[Self::COLOR].clear();
        Ok(())
    }

    pub(crate) fn push_unchecked(&mut self, triangle: DrawTriangle) {
        let words: [u32; 14] = bytemuck::cast(triangle);
        let used = self.used_columns();
        self.columns[..used].iter_mut().zip(words).for_each(|(column, word)| column.push(word));
    }

    /// The size of the target that the list was made for.
    pub fn size(&self) -> Size {
        self.size
    }

    /// How depth is interpolated.
    pub fn kind(&self) -> ProjectionKind {
        self.kind
    }

    /// Whether luma is per triangle or per corner.
    pub fn shading(&self) -> Shading {
        self.shading
    }

    /// The number of triangles.
    pub fn len(&self) -> usize {
        self.columns[0].len()
    }

    /// Whether there are no triangles.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The triangle at `index`, if there is one.
    pub fn get(&self, index: usize) -> Option<DrawTriangle> {
        (index < self.len()).then(|| self.row(index))
    }

    /// The triangles in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = DrawTriangle> {
        (0..self.len()).map(|index| self.row(index))
    }

    /// [`DrawTriangle::x`], as a slice for each corner.
    pub fn x(&self) -> [&[f32]; 3] {
        self.corner_columns(Self::X)
    }

    /// [`DrawTriangle::y`], as a slice for each corner.
    pub fn y(&self) -> [&[f32]; 3] {
        self.corner_columns(Self::Y)
    }

    /// [`DrawTriangle::depth`], as a slice for each corner.
    pub fn depth(&self) -> [&[f32]; 3] {
        self.corner_columns(Self::DEPTH)
    }

    /// [`DrawTriangle::luma`], as a slice for each corner: the same one thrice in a flat list.
    pub fn luma(&self) -> [&[f32]; 3] {
        self.corner_columns(Self::LUMA)
    }

    /// [`DrawTriangle::object`] of every triangle.
    pub fn object_ids(&self) -> &[u32] {
        &self.columns[Self::OBJECT]
    }

    /// [`DrawTriangle::face`] of every triangle.
    pub fn face_ids(&self) -> &[u32] {
        &self.columns[Self::FACE]
    }

    /// One colour for each triangle, if the list came from
    /// [`Renderer::draw_list_in_color`](crate::Renderer::draw_list_in_color), and otherwise none.
    ///
    /// It is what the [`rgba`](crate::layers::Layer::Rgba) layer has in the middle of the scene's
    /// triangle, at its mean luma, with textures averaged over about its size. It is all zeros if
    /// that place is cut out.
    pub fn colors(&self) -> &[[u8; 4]] {
        bytemuck::cast_slice(&self.columns[Self::COLOR])
    }

    /// Checks that the list can be drawn into `target`, and says which buffers that has.
    pub(crate) fn check_target(&self, target: &Target<'_>) -> Result<Outputs> {
        let outputs = target.outputs()?;
        require(target.size == self.size, "the target's size", "that of the draw list")?;
        if let Some(layer) = (outputs - Outputs::LISTED).layers().next() {
            let requirement = "drawn from a scene, not a draw list";
            return Err(Error::Invalid { what: layer.name(), requirement });
        }
        require_triangles(self.len() as u64)?;
        Ok(outputs)
    }

    pub(crate) fn used_columns(&self) -> usize {
        Self::LUMA + if self.shading == Shading::Smooth { 3 } else { 1 }
    }

    /// A flat list's one luma column stands in for the two after it.
    fn column(&self, index: usize) -> &[u32] {
        &self.columns[index.min(self.used_columns() - 1)]
    }

    fn corner_columns(&self, first: usize) -> [&[f32]; 3] {
        std::array::from_fn(|corner| bytemuck::cast_slice(self.column(first + corner)))
    }

    fn row(&self, index: usize) -> DrawTriangle {
        bytemuck::cast::<[u32; 14], _>(std::array::from_fn(|column| self.column(column)[index]))
    }
}
