//! One triangle, set up so that its colour can be found at any sample.
//!
//! The triangle is taken whole, before clipping, as a corner `p` and two edges `e1` and `e2` in
//! (u, v, depth). The ray `d = (x, y, 1)` of a sample, measured from the principal point, meets it at
//! `p + b1·e1 + b2·e2`. By Cramer's rule
//!
//! ```text
//! b1 = d·(e2 × p) / d·(e1 × e2)        b2 = d·(p × e1) / d·(e1 × e2)
//! ```
//!
//! So three planes over the screen give both weights, with perspective (Olano and Greer, 1997).
//! Without perspective, every depth is taken to be 1.
//!
//! A texture coordinate is a sum of the weights, so it has a plane of its own over the same divisor,
//! which gives its derivatives too. Snapping can leave a sample just outside its triangle. That moves
//! a coordinate by a 256th of what its filter spans, which is harmless, but could take a vertex colour
//! far past those of a sliver's corners. So colours go by the weights, which are clamped.

use bytemuck::Zeroable;
use glam::{Vec2, Vec3A, Vec3Swizzles, Vec4};

use super::{Placement, Screen};
use crate::lanes::{each, three};
use crate::{Mesh, TextureMap};

/// The most that 1 over the divisor may be, so that a triangle with no area gives no NaN.
pub(crate) const MOST_SCALE: f32 = (1_u64 << 60) as f32;

/// What a step across and down adds, the value at the principal point, and a word for other uses.
pub(crate) type Plane = [f32; 4];

/// The planes of u and of v. Their fourth words are those of the first corner, which they add to.
pub(crate) type Place = [Plane; 2];

/// It is made of rows of four words, which lanes load whole. All that a textured surface needs is in
/// the first cache line. A word that the material has no use for holds anything.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Surface {
    /// `e1 × e2`.
    pub divisor: Plane,
    /// Where it lies in the base texture.
    pub base: Place,
    /// The index of its object, and that of its material in the mesh.
    pub owner: [u32; 2],
    spare: [u32; 2],
    /// `e2 × p` and `p × e1`.
    pub weights: [Plane; 2],
    /// The colour of the first corner, and how much greater those of the other two are.
    pub colors: [[f32; 4]; 3],
    pub emissive: Place,
}

/// What all triangles of an object are set up with.
#[derive(Clone, Copy)]
pub(crate) struct PlacedMesh<'a> {
    mesh: &'a Mesh,
    object: u32,
    /// Those of the matrix that takes a position to (u, v, depth).
    columns: [Vec3A; 4],
}

impl<'a> PlacedMesh<'a> {
    #[inline]
    pub(crate) fn new(
        screen: &Screen,
        object: usize,
        mesh: &'a Mesh,
        placement: &Placement,
    ) -> Self {
        let [u, v, depth] = placement.position;
        let depth = if screen.is_perspective() { depth } else { [0.0, 0.0, 0.0, 1.0] };
        let column = |k: usize| Vec3A::new(u[k], v[k], depth[k]);
        Self { mesh, object: object as u32, columns: [column(0), column(1), column(2), column(3)] }
    }

    #[inline(always)]
    fn turn(&self, vector: Vec3A) -> Vec3A {
        let [x, y, z, _] = self.columns;
        (x * vector.xxx() + y * vector.yyy()) + z * vector.zzz()
    }

    /// The divisor and the two weights of a triangle.
    #[inline(always)]
    fn planes(&self, vertices: [u32; 3]) -> [Vec3A; 3] {
        const EXPONENT: u32 = 0x7f80_0000;
        let [a, b, c] = three!(k => Vec3A::from(self.mesh.positions()[vertices[k] as usize]));
        let corner = self.turn(a) + self.columns[3];
        // A power of two changes no weight, and keeps the products in range at any scale.
        let greatest = (corner.x.to_bits() & EXPONENT).max(corner.y.to_bits() & EXPONENT);
        let greatest = greatest.max(corner.z.to_bits() & EXPONENT);
        let scale = f32::from_bits(EXPONENT - greatest.max(f32::MIN_POSITIVE.to_bits()));
        let (p, e1, e2) = (corner * scale, self.turn(b - a) * scale, self.turn(c - a) * scale);
        let cross = |a: Vec3A, b: Vec3A| (a * b.yzx() - a.yzx() * b).yzx();
        [cross(e1, e2), cross(e2, p), cross(p, e1)]
    }
}

impl Surface {
    pub(crate) fn new(placed: &PlacedMesh, triangle: usize) -> Self {
        let mut surface = Self::zeroed();
        surface.set_up(placed, triangle);
        surface
    }

    /// As if it faced a camera that has its middle at the principal point, and its edges two pixels long.
    pub(crate) fn facing(mesh: &Mesh, triangle: usize) -> Self {
        let mut surface = Self::zeroed();
        let planes = [Vec3A::Z, Vec3A::new(0.5, 0.0, 1.0 / 3.0), Vec3A::new(0.0, 0.5, 1.0 / 3.0)];
        surface.set_up_with(mesh, triangle, |_| planes);
        surface
    }

    #[inline(always)]
    pub(crate) fn set_up(&mut self, placed: &PlacedMesh, triangle: usize) {
        self.set_up_with(
            placed.mesh,
            triangle,
            #[inline(always)]
            |vertices| placed.planes(vertices),
        );
        self.owner[0] = placed.object;
    }

    #[inline(always)]
    fn set_up_with(
        &mut self,
        mesh: &Mesh,
        triangle: usize,
        planes: impl Fn([u32; 3]) -> [Vec3A; 3],
    ) {
        let (appearance, index) = (mesh.appearance(), mesh.material_index(triangle));
        let material = mesh.material(index).0;
        self.owner[1] = index;
        if appearance.colors.is_none() && !material.has_textures() {
            return;
        }
        let vertices = mesh.triangles()[triangle];
        let [divisor, second, third] = planes(vertices);
        self.divisor = divisor.extend(0.0).into();
        if let Some(colors) = &appearance.colors {
            let [a, b, c] = colors.at_corners(triangle, vertices).map(Vec4::from);
            self.weights = [second.extend(0.0).into(), third.extend(0.0).into()];
            self.colors = [a.into(), (b - a).into(), (c - a).into()];
        }
        each!(case in [(&material.base_texture, &mut self.base), (&material.emissive_texture, &mut self.emissive)] => {
            if let (Some(map), into) = case {
                let set = appearance.coordinates[map.coordinate_set % 2].as_ref();
                let corners = set.map_or([[0.0; 2]; 3], |it| it.at_corners(triangle, vertices));
                *into = place(map, corners, [second, third]);
            }
        });
    }

    pub(crate) fn material(&self) -> u32 {
        self.owner[1]
    }
}

#[inline(always)]
fn place(map: &TextureMap, corners: [[f32; 2]; 3], [second, third]: [Vec3A; 2]) -> Place {
    let [a, b, c] = three!(k => Vec2::from(corners[k]));
    each!(row in [0, 1] => {
        let [of_u, of_v, offset] = map.transform[row];
        let [origin, to_b, to_c] = each!(at in [a, b - a, c - a] => of_u * at.x + of_v * at.y);
        (second * to_b + third * to_c).extend(origin + offset).into()
    })
}
