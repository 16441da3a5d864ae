//! A primitive's vertices in their default pose: morphed by the default weights, then skinned.
//! Their colours and texture coordinates are taken as they are stored.

use trilane::glam::{DAffine3, DMat3, DMat4, DVec3};

use super::Gltf;
use super::accessor::Accessor;
use super::material::Look;
use super::nodes::from_columns;
use super::schema::{Primitive, Skin, Whole};
use crate::error::{Error, Result, bail};
use crate::model::material::WHITE;
use crate::model::surface::Surface;

/// The matrix of each joint of a skin, from the bind pose to the world.
pub(super) fn joint_matrices(gltf: &Gltf, skin: &Skin) -> Result<Vec<DMat4>> {
    let open = |index| Accessor::<16>::open(gltf, index, skin.joints.len());
    let inverse_binds = skin.inverse_bind_matrices.map(open).transpose()?;
    let matrix = |(i, joint): (usize, &Whole)| {
        let inverse_bind = inverse_binds.as_ref().map(|matrices| from_columns(&matrices.get(i)));
        let to_world = joint.pick(&gltf.placements, "node")?.to_world;
        Ok((to_world * inverse_bind.unwrap_or(DAffine3::IDENTITY)).into())
    };
    skin.joints.iter().enumerate().map(matrix).collect()
}

/// Positions or normals, with the displacement and weight of each active morph target.
struct Morphed<'a> {
    base: Accessor<'a, 3>,
    targets: Vec<(Accessor<'a, 3>, f64)>,
}

impl<'a> Morphed<'a> {
    fn open(
        gltf: &'a Gltf,
        primitive: &Primitive,
        semantic: &str,
        weights: &[f64],
        least_count: usize,
    ) -> Result<Option<Self>> {
        let Some(&base) = primitive.attributes.get(semantic) else { return Ok(None) };
        let base = Accessor::open(gltf, base, least_count)?;
        let targets = (primitive.targets.iter().zip(weights))
            .filter(|&(_, &weight)| weight != 0.0)
            .filter_map(|(target, &weight)| Some((*target.get(semantic)?, weight)))
            .map(|(index, weight)| Ok((Accessor::open(gltf, index, base.count())?, weight)))
            .collect::<Result<_>>()?;
        Ok(Some(Self { base, targets }))
    }

    fn get(&self, i: usize) -> DVec3 {
        let displace =
            |sum, (target, weight): &(Accessor<3>, f64)| sum + DVec3::from(target.get(i)) * *weight;
        self.targets.iter().fold(self.base.get(i).into(), displace)
    }
}

pub(super) struct Vertices<'a> {
    positions: Morphed<'a>,
    normals: Option<Morphed<'a>>,
    /// Sets of four joints and their weights.
    influences: Vec<[Accessor<'a, 4>; 2]>,
    joints: &'a [DMat4],
}

impl<'a> Vertices<'a> {
    /// `joints` is empty for a mesh that is not skinned.
    pub(super) fn open(
        gltf: &'a Gltf,
        primitive: &Primitive,
        weights: &[f64],
        joints: &'a [DMat4],
    ) -> Result<Self> {
        let positions = Morphed::open(gltf, primitive, "POSITION", weights, 0)?
            .ok_or_else(|| Error::new("there are no positions"))?;
        let count = positions.base.count();
        let normals = Morphed::open(gltf, primitive, "NORMAL", weights, count)?;
        let set = |n| {
            let find = |name| primitive.attributes.get(&format!("{name}_{n}")).copied();
            find("JOINTS").zip(find("WEIGHTS")).filter(|_| !joints.is_empty())
        };
        let open = |index| Accessor::open(gltf, index, count);
        let influences = (0..).map_while(set).map(|(j, w)| Ok([open(j)?, open(w)?]));
        Ok(Self { positions, normals, influences: influences.collect::<Result<_>>()?, joints })
    }

    pub(super) fn count(&self) -> usize {
        self.positions.base.count()
    }

    /// The position and normal of vertex `i`.
    pub(super) fn get(&self, i: usize) -> Result<(DVec3, Option<DVec3>)> {
        let (position, normal) = (self.positions.get(i), self.normals.as_ref().map(|n| n.get(i)));
        if self.joints.is_empty() {
            return Ok((position, normal));
        }
        let skin = self.skin_matrix(i)?;
        let for_normals = DMat3::from_mat4(skin).inverse().transpose();
        Ok((skin.transform_point3(position), normal.map(|normal| for_normals * normal)))
    }

    fn skin_matrix(&self, i: usize) -> Result<DMat4> {
        let (mut sum, mut total) = (DMat4::ZERO, 0.0);
        let sets = self.influences.iter();
        let influences =
            sets.flat_map(|[joints, weights]| joints.get(i).into_iter().zip(weights.get(i)));
        for (joint, weight) in influences.filter(|&(_, weight)| weight != 0.0) {
            if joint.is_nan() {
                return Ok(DMat4::NAN);
            }
            let Some(&matrix) = self.joints.get(joint as usize) else {
                bail!("vertex {i} uses joint {joint}, but the skin has {}", self.joints.len());
            };
            sum += matrix * weight;
            total += weight;
        }
        // Weights are stored rounded. A vertex with none follows the first joint, as in three.js.
        Ok(if total == 0.0 { self.joints[0] } else { sum / total })
    }
}

/// The colours and texture coordinates that a primitive's look needs.
#[derive(Default)]
pub(super) struct Coloring<'a> {
    coordinates: [Option<Accessor<'a, 2>>; 2],
    rgb: Option<Accessor<'a, 3>>,
    rgba: Option<Accessor<'a, 4>>,
}

impl<'a> Coloring<'a> {
    pub(super) fn open(gltf: &'a Gltf, look: Look, count: usize) -> Result<Self> {
        let mut this = Self::default();
        for (set, index) in this.coordinates.iter_mut().zip(look.coordinates) {
            *set = index.map(|index| Accessor::open(gltf, index, count)).transpose()?;
        }
        match look.colors {
            Some(index) if gltf.document.is_vec4(index) => {
                this.rgba = Some(Accessor::open(gltf, index, count)?);
            }
            Some(index) => this.rgb = Some(Accessor::open(gltf, index, count)?),
            None => {}
        }
        Ok(this)
    }

    /// Gives the values of vertex `i` to the surface's next vertex.
    #[inline]
    pub(super) fn push(&self, i: usize, surface: &mut Surface) {
        let next = surface.positions.len();
        for (set, channel) in self.coordinates.iter().zip(&mut surface.coordinates) {
            if let Some(set) = set {
                channel.push_vertex(next, set.get(i).map(|value| value as f32), [0.0; 2]);
            }
        }
        let opaque = self.rgb.as_ref().map(|rgb| rgb.get(i)).map(|[r, g, b]| [r, g, b, 1.0]);
        if let Some(color) = opaque.or_else(|| Some(self.rgba.as_ref()?.get(i))) {
            // A colour that was lost with the end of a buffer is NaN, which `min` makes white.
            surface.colors.push_vertex(next, color.map(|value| (value as f32).min(1.0)), WHITE);
        }
    }
}
