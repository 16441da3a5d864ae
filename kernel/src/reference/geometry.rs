//! From a scene to screen triangles: transform, clip, cull and shade.

use super::color::Point;
use super::samples::Sample;
use super::shadow::{ShadowMap, ShadowPlane};
use super::{dot, max, min, scaled_to, transform};
use crate::rule::{PlacedMesh, Placement, SHADOWED, Surface, UNSHADOWED, Uniforms, clip};
use crate::{DrawTriangle, Materials, Mesh, Scene, Shading, Shadows};

/// A screen triangle, with what only the scene knows about it.
#[derive(Clone, Copy, Default)]
pub(super) struct Triangle<'a> {
    /// With per-pixel shadows, its luma is still the bare Lambert term.
    pub drawn: DrawTriangle,
    /// Its place in the scene, through all objects.
    pub id: u32,
    pub normals: [[f32; 3]; 3],
    /// The plane that it takes shadows by, per pixel.
    pub plane: ShadowPlane,
    /// Its mesh and its index there, unless materials are ignored.
    pub source: Option<(&'a Mesh, usize)>,
    /// If alpha may cut it: its set-up, and the principal point.
    cutout: Option<(&'a Surface, [f32; 2])>,
    pub blends: bool,
}

impl Triangle<'_> {
    /// A triangle of a draw list.
    pub(super) fn listed(drawn: DrawTriangle) -> Self {
        Self { drawn, ..Self::default() }
    }

    /// Whether its alpha leaves it at a sample.
    pub(super) fn exists_at(&self, sample: Sample) -> bool {
        self.source.zip(self.cutout).is_none_or(|((mesh, _), (surface, center))| {
            Point::seen(mesh, surface, center, sample).exists()
        })
    }
}

/// Calls `emit` with each triangle that is drawn, in scene order.
pub(super) fn for_each_triangle(
    scene: &Scene,
    uniforms: &Uniforms,
    shadows: Shadows,
    map: Option<&ShadowMap>,
    mut emit: impl FnMut(&Triangle),
) {
    let mut ids = 0..;
    for (index, object) in scene.objects.iter().enumerate() {
        let (mesh, placement) = (&object.mesh, Placement::new(uniforms, object, index));
        let receiver = map.map(|map| map.receiver(uniforms, object, placement, shadows));

        for (triangle, id) in (0..mesh.triangles().len()).zip(&mut ids) {
            let source = (scene.materials == Materials::Use).then_some((&**mesh, triangle));
            let opacity =
                source.map(|_| mesh.material(mesh.material_index(triangle)).1).unwrap_or_default();
            if opacity.is_absent {
                continue;
            }
            let corners = mesh.corners(triangle);
            let polygon =
                clip(uniforms, corners.map(|corner| transform(&placement.position, corner)));
            let sign = polygon.sign();
            if sign == 0.0 || sign == placement.culled_sign {
                continue;
            }

            let flat = seen_normal(&placement, face_normal(corners), sign);
            let smooth = (scene.shading == Shading::Smooth).then(|| {
                mesh.corner_normals()[triangle].map(|normal| seen_normal(&placement, normal, sign))
            });
            let (lit, plane) = receiver.as_ref().map_or((1.0, ShadowPlane::default()), |it| {
                it.receive(triangle, sign, flat, smooth)
            });
            let light = |normal: [f32; 3]| match shadows {
                Shadows::Pixel => lambert(uniforms, normal) * (SHADOWED + UNSHADOWED * lit),
                Shadows::Face | Shadows::Off => luma(uniforms, lambert(uniforms, normal), lit),
            };

            let surface = opacity.cutoff.map(|_| {
                Surface::new(&PlacedMesh::new(&uniforms.screen, index, mesh, &placement), triangle)
            });
            let (cutout, blends) =
                (surface.as_ref().map(|it| (it, uniforms.center)), opacity.blends);

            for piece in polygon.pieces() {
                let drawn = DrawTriangle {
                    x: piece.map(|corner| corner.x),
                    y: piece.map(|corner| corner.y),
                    depth: piece.map(|corner| corner.depth),
                    object: placement.id,
                    face: mesh.face(triangle),
                    luma: piece.map(|corner| {
                        smooth
                            .map_or(light(flat), |normals| dot(corner.weights, normals.map(light)))
                    }),
                };
                let normals = piece.map(|corner| {
                    smooth.map_or(flat, |normals| {
                        [0, 1, 2].map(|axis| dot(corner.weights, normals.map(|unit| unit[axis])))
                    })
                });
                let plane = ShadowPlane {
                    heights: piece.map(|at| dot(at.weights, plane.heights)),
                    ..plane
                };
                if overlaps(&drawn, uniforms.screen.window()) {
                    emit(&Triangle { drawn, id, normals, plane, source, cutout, blends });
                }
            }
        }
    }
}

/// `(b - a) × (c - a)`, with the edges first scaled by a power of two so that nothing overflows.
pub(super) fn face_normal([a, b, c]: [[f32; 3]; 3]) -> [f32; 3] {
    let edges = [b, c].map(|end| [0, 1, 2].map(|axis| end[axis] - a[axis]));
    let scale = edge_scale(edges);
    let [[ux, uy, uz], [vx, vy, vz]] = edges.map(|edge| edge.map(|part| part * scale));
    [uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx]
}

/// The power of two that brings the greatest part of two edges into [2, 4).
pub(super) fn edge_scale(edges: [[f32; 3]; 2]) -> f32 {
    let parts = edges.as_flattened().iter();
    let longest = parts.fold(f32::MIN_POSITIVE, |longest, part| max(part.abs(), longest));
    f32::from_bits(0x7f80_0000 - (longest.to_bits() & 0x7f80_0000))
}

/// A mesh's normal as a unit vector in camera space, on the side that is seen.
pub(super) fn seen_normal(placement: &Placement, normal: [f32; 3], sign: f32) -> [f32; 3] {
    scaled_to(sign, placement.normal.map(|row| dot(row, normal)))
}

pub(super) fn luma(uniforms: &Uniforms, lambert: f32, lit: f32) -> f32 {
    uniforms.ambient + (1.0 - uniforms.ambient) * (lambert * (SHADOWED + UNSHADOWED * lit))
}

pub(super) fn lambert(uniforms: &Uniforms, normal: [f32; 3]) -> f32 {
    min(max(dot(normal, uniforms.light), 0.0), 1.0)
}

/// Whether the triangle's box overlaps the window.
fn overlaps(triangle: &DrawTriangle, [least, most]: [[f32; 2]; 2]) -> bool {
    [triangle.x, triangle.y].iter().enumerate().all(|(axis, corners)| {
        corners.iter().any(|&at| at > least[axis]) && corners.iter().any(|&at| at < most[axis])
    })
}
