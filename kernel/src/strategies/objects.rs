//! Meshes and their instances, placed in front of the camera.

use std::sync::Arc;

use glam::{DAffine3, DVec3};

use super::appearance::appearance;
use super::dice::Dice;
use super::frustum::Frustum;
use super::triangles::Triangles;
use crate::transforms::shear;
use crate::{Cull, Mesh, MeshData, Normals, Object, primitives};

#[derive(Clone, Copy, Debug)]
pub(super) enum Arrangement {
    /// Unconnected triangles of every kind.
    Soup,
    /// A closed mesh, from a few pixels across to larger than the picture.
    Solid,
    /// Many instances of a small mesh.
    Crowd,
    /// Wavy sheets across the picture, one behind the other.
    Layers,
    /// Level squares of every size at one depth, so that their order alone decides.
    Cards,
}

impl Arrangement {
    pub(super) const ALL: [Self; 7] =
        [Self::Cards, Self::Soup, Self::Soup, Self::Solid, Self::Solid, Self::Crowd, Self::Layers];

    /// Objects that have about `count` triangles between them.
    pub(super) fn build(
        self,
        dice: &mut Dice,
        frustum: &Frustum,
        count: usize,
        has_color: bool,
    ) -> Vec<Object> {
        let longest = f64::from(frustum.size.width.max(frustum.size.height));
        let (data, mut poses): (_, Vec<_>) = match self {
            Self::Soup => (soup(dice, frustum, count), vec![DAffine3::IDENTITY]),
            Self::Solid => {
                let (data, instances) = (solid(dice, count), dice.pick(&[1, 2, 3]));
                let pose = |_| {
                    let radii = [dice.magnitude(0.05, 2.0) * longest, dice.magnitude(2.0, 60.0)];
                    let radius = dice.pick(&radii);
                    place(dice, frustum, radius)
                };
                (data, (0..instances).map(pose).collect())
            }
            Self::Crowd => {
                let data = solid(dice, 12);
                let pose = |_| {
                    let radius = dice.magnitude(0.2, 16.0);
                    place(dice, frustum, radius)
                };
                (data, (0..count.div_ceil(24)).map(pose).collect())
            }
            Self::Layers => {
                let (layers, gap) = (dice.pick(&[1, 2, 5]), dice.pick(&[-0.1, 1e-6, 0.3]));
                let behind = |layer| DAffine3::from_translation(DVec3::Z * gap * f64::from(layer));
                (sheet(dice, frustum, count), (0..layers).map(behind).collect())
            }
            Self::Cards => {
                let depth = dice.pick(&[1.0, 2.0, 7.3]);
                let pose = |_| {
                    let center = frustum.unproject(somewhere(dice, frustum, depth));
                    let (some, past_guard_band) = (dice.magnitude(2.0, 2.0 * longest), 1e5);
                    let reach = frustum.length(dice.pick(&[some, some, past_guard_band]), depth);
                    DAffine3::from_translation(center)
                        * DAffine3::from_scale([reach, reach, 1.0].into())
                };
                (card(), (0..count.min(4)).map(pose).collect())
            }
        };
        if dice.one_in(8) {
            // A twin in the very same place, which must lose every tie.
            poses.push(poses[0]);
        }
        instances(dice, frustum, data, &poses, has_color)
    }
}

fn instances(
    dice: &mut Dice,
    frustum: &Frustum,
    mut data: MeshData,
    poses: &[DAffine3],
    has_color: bool,
) -> Vec<Object> {
    let from_own = recoordinate(dice, &mut data.positions);
    if dice.one_in(3) {
        add_outliers(&mut data);
    }
    decorate(dice, &mut data);
    let mut mesh = Mesh::from_data(data).expect("indices in range");
    if has_color && !dice.one_in(6) {
        let appearance = appearance(dice, &mesh);
        mesh = mesh.with_appearance(appearance).expect("a value for everything");
    }
    let mesh = Arc::new(mesh);
    let instance = |pose: &DAffine3| Object {
        mesh: Arc::clone(&mesh),
        transform: frustum.to_world * *pose * from_own,
        cull: dice.pick(&[Cull::None, Cull::None, Cull::Back, Cull::Back, Cull::Front]),
        id: dice.one_in(4).then(|| dice.id()),
    };
    poses.iter().map(instance).collect()
}

/// Gives a mesh coordinates of its own, and returns the way back from them.
fn recoordinate(dice: &mut Dice, positions: &mut [[f32; 3]]) -> DAffine3 {
    if dice.one_in(2) {
        return DAffine3::IDENTITY;
    }
    let (extreme, stretch) = (dice.magnitude(1e-9, 1e9), dice.magnitude(0.1, 10.0));
    let scale =
        DVec3::new(dice.sign(), dice.pick(&[1.0, stretch]), 1.0) * dice.pick(&[1.0, extreme]);
    let to_own = DAffine3::from_scale(scale)
        * DAffine3::from_translation(dice.vector() * dice.pick(&[0.0, 3.0, 1000.0]))
        * DAffine3::from_quat(dice.rotation());
    for position in positions {
        *position = narrow(to_own.transform_point3(position.map(f64::from).into()));
    }
    to_own.inverse()
}

/// Adds some triangles without an area, far away. Beside the whole mesh the others are then small, and
/// so are prepared in packets.
fn add_outliers(data: &mut MeshData) {
    let reach = data.positions.as_flattened().iter().fold(0.0, |most, x| x.abs().max(most));
    let (vertex, count) = (data.positions.len() as u32, data.triangles.len());
    data.positions.push([1e3 * reach, 0.0, 0.0]);
    data.triangles.resize(count + count.div_ceil(32), [vertex; 3]);
}

/// Adds what files have: normals, faces in no order, and vertices that are not numbers.
fn decorate(dice: &mut Dice, data: &mut MeshData) {
    let (vertices, triangles) = (data.positions.len(), data.triangles.len());
    let normal =
        |dice: &mut Dice| narrow(dice.vector() * dice.pick(&[1.0, 1.0, 1e20, 0.0, f64::NAN]));
    data.normals = match dice.below(5) {
        0 => Normals::PerVertex((0..vertices).map(|_| normal(dice)).collect()),
        1 => Normals::PerCorner((0..triangles).map(|_| [(); 3].map(|()| normal(dice))).collect()),
        _ => Normals::Computed { crease_angle: dice.pick(&[0.0, 0.9, 3.1]) },
    };
    if dice.one_in(5) {
        (1..triangles).for_each(|last| data.triangles.swap(last, dice.below(last + 1)));
    }
    if dice.one_in(2) {
        let (per_face, first) = (1 + dice.below(3), dice.id());
        data.faces =
            Some((0..triangles).map(|at| first.wrapping_add((at / per_face) as u32)).collect());
    }
    for _ in 0..dice.pick(&[0, 0, 0, 1, 5]) {
        let broken = dice.pick(&[f32::NAN, f32::INFINITY, f32::NEG_INFINITY]);
        data.positions[dice.below(vertices)][dice.below(3)] = broken;
    }
}

fn soup(dice: &mut Dice, frustum: &Frustum, count: usize) -> MeshData {
    let mut source = Triangles::new(dice, frustum.size, count);
    let corners = (0..count).flat_map(|_| source.next(dice));
    MeshData {
        positions: corners.map(|corner| narrow(frustum.unproject(corner))).collect(),
        triangles: (0..count as u32).map(|at| [0, 1, 2].map(|corner| 3 * at + corner)).collect(),
        ..MeshData::default()
    }
}

/// A primitive with a radius of about 1.
fn solid(dice: &mut Dice, count: usize) -> MeshData {
    let steps = (count / 2).isqrt() as u32;
    let mesh = match dice.below(8) {
        0 => primitives::cube(0.7),
        1 => primitives::cylinder(0.6, 1.6, steps),
        2 => primitives::cone(0.8, 1.6, steps),
        3..6 => primitives::sphere(1.0, steps, steps),
        _ => primitives::torus(0.7, 0.3, steps, steps),
    };
    let mesh = mesh.expect("positive sizes");
    let (mut positions, triangles) = (mesh.positions().to_vec(), mesh.triangles().to_vec());
    // Spikes make each cluster's box stand out from its neighbours'.
    let spikes = dice.pick(&[0, 0, positions.len() / 50]);
    for _ in 0..spikes {
        let (vertex, length) = (dice.below(positions.len()), dice.between(1.0, 2.0) as f32);
        positions[vertex] = positions[vertex].map(|part| part * length);
    }
    MeshData { positions, triangles, ..MeshData::default() }
}

fn card() -> MeshData {
    let positions = [[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]].map(|[x, y]| [x, y, 0.0]);
    MeshData {
        positions: positions.into(),
        triangles: vec![[0, 1, 2], [0, 2, 3]],
        ..MeshData::default()
    }
}

/// A grid over the picture or a part of it, tilted and rippled in depth.
fn sheet(dice: &mut Dice, frustum: &Frustum, count: usize) -> MeshData {
    let cells = (count / 2).isqrt().max(1) as u32;
    let (depth, tilt) = (dice.between(2.0, 8.0), dice.vector() * dice.pick(&[0.0, 1.0, 6.0]));
    let (ripple, span) = (dice.pick(&[0.0, 0.0, 0.01, 0.5]), dice.pick(&[1.0, 1.3, 0.6]));
    let mut data = MeshData::default();
    for row in 0..=cells {
        for column in 0..=cells {
            let [u, v] = [column, row].map(|at| (f64::from(at) / f64::from(cells) - 0.5) * span);
            let depth = depth + u * tilt.x + v * tilt.y + dice.between(-ripple, ripple);
            let x = (u + 0.5) * f64::from(frustum.size.width);
            let y = (v + 0.5) * f64::from(frustum.size.height);
            data.positions.push(narrow(frustum.unproject([x, y, depth.max(0.05)])));
            if row < cells && column < cells {
                let (here, below) = (row * (cells + 1) + column, (row + 1) * (cells + 1) + column);
                data.triangles.extend([[here, here + 1, below], [here + 1, below + 1, below]]);
            }
        }
    }
    data
}

/// Puts a solid somewhere in view, so many `pixels` in radius. A large one swallows the camera.
fn place(dice: &mut Dice, frustum: &Frustum, pixels: f64) -> DAffine3 {
    let depth = dice.between(1.0, 10.0);
    let squash = dice.pick(&[1.0, 1.0, 1.0, 1.0, 0.2, 4.0, 1e-4, 0.0]);
    let scale = DVec3::new(dice.sign(), squash, 1.0) * frustum.length(pixels, depth);
    let center = frustum.unproject(somewhere(dice, frustum, depth));
    DAffine3::from_scale_rotation_translation(scale, dice.rotation(), center)
        * shear(DVec3::X, DVec3::Y * dice.pick(&[0.0, 0.0, 0.0, 1.5]))
        * DAffine3::from_quat(dice.rotation())
}

fn somewhere(dice: &mut Dice, frustum: &Frustum, depth: f64) -> [f64; 3] {
    let sides = [frustum.size.width, frustum.size.height];
    let [x, y] = sides.map(|side| f64::from(side) * dice.between(-0.1, 1.1));
    [x, y, depth]
}

fn narrow(point: DVec3) -> [f32; 3] {
    point.as_vec3().to_array()
}
