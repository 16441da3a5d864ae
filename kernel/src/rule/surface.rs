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
//! So three planes over the screen give both weights, with perspective, and their derivatives too
//! (Olano and Greer, 1997). Without perspective, every depth is taken to be 1.

use bytemuck::Zeroable;
use glam::{Vec3A, Vec3Swizzles, Vec4};

use super::{Placement, Screen};
use crate::{Mesh, TextureMap};

/// It is made of rows of four words, which lanes load whole. All that a textured surface needs is in
/// the first cache line. A word that the material has no use for holds anything.
#[derive(Clone, Copy, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Surface {
    /// `e1 × e2`, `e2 × p` and `p × e1`: what a step across and down adds, and the value at the
    /// principal point. Their fourth words are the base texture's [`Place::origin`], and a spare.
    pub planes: [[f32; 4]; 3],
    /// The base texture's [`Place::edges`].
    pub base_edges: [f32; 4],
    /// The colour of the first corner, and how much greater those of the other two are.
    pub colors: [[f32; 4]; 3],
    /// The index of its object, and that of its material in the mesh.
    pub owner: [u32; 2],
    pub emissive: Place,
}

/// Where a triangle lies in a texture.
#[derive(Clone, Copy, Zeroable)]
#[repr(C)]
pub(crate) struct Place {
    /// The u and v of the first corner, twice.
    pub origin: [f32; 4],
    /// The u and v from there to the second corner, and to the third.
    pub edges: [f32; 4],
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
}

impl Surface {
    pub(crate) fn new(placed: &PlacedMesh, triangle: usize) -> Self {
        let mut surface = Self::zeroed();
        surface.set_up(placed, triangle);
        surface
    }

    #[inline(always)]
    pub(crate) fn set_up(&mut self, placed: &PlacedMesh, triangle: usize) {
        let mesh = placed.mesh;
        let (appearance, index) = (mesh.appearance(), mesh.material_index(triangle));
        let material = mesh.material(index).0;
        if appearance.colors.is_some() || material.has_textures() {
            let vertices = mesh.triangles()[triangle];
            let corner = |k: usize| Vec3A::from(mesh.positions()[vertices[k] as usize]);
            self.set_planes(placed, [corner(0), corner(1), corner(2)]);
            if let Some(colors) = &appearance.colors {
                let [a, b, c] = colors.at_corners(triangle, vertices).map(Vec4::from);
                self.colors = [a.into(), (b - a).into(), (c - a).into()];
            }
            let place = |map: &TextureMap| {
                let set = appearance.coordinates[map.coordinate_set % 2].as_ref();
                Place::new(map, set.map_or([[0.0; 2]; 3], |it| it.at_corners(triangle, vertices)))
            };
            if let Some(map) = &material.base_texture {
                let Place { origin, edges } = place(map);
                (self.planes[0][3], self.planes[1][3], self.base_edges) =
                    (origin[0], origin[1], edges);
            }
            if let Some(map) = &material.emissive_texture {
                self.emissive = place(map);
            }
        }
        self.owner = [placed.object, index];
    }

    #[inline(always)]
    fn set_planes(&mut self, placed: &PlacedMesh, [a, b, c]: [Vec3A; 3]) {
        const EXPONENT: u32 = 0x7f80_0000;
        let corner = placed.turn(a) + placed.columns[3];
        // A power of two changes no weight, and keeps the products in range at any scale.
        let greatest = (corner.x.to_bits() & EXPONENT).max(corner.y.to_bits() & EXPONENT);
        let greatest = greatest.max(corner.z.to_bits() & EXPONENT);
        let scale = f32::from_bits(EXPONENT - greatest.max(f32::MIN_POSITIVE.to_bits()));
        let (p, e1, e2) = (corner * scale, placed.turn(b - a) * scale, placed.turn(c - a) * scale);
        let cross = |a: Vec3A, b: Vec3A| (a * b.yzx() - a.yzx() * b).yzx().extend(0.0).into();
        self.planes = [cross(e1, e2), cross(e2, p), cross(p, e1)];
    }

    pub(crate) fn base(&self) -> Place {
        let [u, v] = [self.planes[0][3], self.planes[1][3]];
        Place { origin: [u, v, u, v], edges: self.base_edges }
    }

    pub(crate) fn material(&self) -> u32 {
        self.owner[1]
    }
}

impl Place {
    #[inline(always)]
    fn new(map: &TextureMap, [[u0, v0], [u1, v1], [u2, v2]]: [[f32; 2]; 3]) -> Self {
        let [[a, b, c], [d, e, f]] = map.transform;
        let turn = |u: Vec4, v: Vec4| Vec4::new(a, d, a, d) * u + Vec4::new(b, e, b, e) * v;
        let (u, v) = (Vec4::splat(u0), Vec4::splat(v0));
        Self {
            origin: (turn(u, v) + Vec4::new(c, f, c, f)).into(),
            edges: turn(Vec4::new(u1, u1, u2, u2) - u, Vec4::new(v1, v1, v2, v2) - v).into(),
        }
    }
}
