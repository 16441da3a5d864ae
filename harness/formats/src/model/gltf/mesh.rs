//! From a mesh's primitives to surfaces: one for its one-sided faces and one for the two-sided.

use std::collections::BTreeSet;

use trilane::Cull;

use super::Gltf;
use super::accessor::Accessor;
use super::material::{Look, Materials};
use super::schema::{Attributes, Document, Mesh, Primitive, Whole};
use super::vertices::{Coloring, Vertices, joint_matrices};
use crate::error::{Result, bail};
use crate::model::surface::Surface;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Topology {
    Triangles,
    Strip,
    Fan,
}

/// A primitive that has faces.
pub(super) struct Faces<'a> {
    json: &'a Primitive,
    topology: Topology,
    corners: usize,
    two_sided: bool,
    look: Look,
}

impl<'a> Faces<'a> {
    /// The primitives of a mesh, less its points and lines.
    pub(super) fn of(
        document: &Document,
        materials: &Materials,
        mesh: &'a Mesh,
    ) -> Result<Vec<Self>> {
        let faces = |json| Self::new(document, json, materials.look(document, json)).transpose();
        mesh.primitives.iter().filter_map(faces).collect()
    }

    fn new(document: &Document, json: &'a Primitive, look: Look) -> Result<Option<Self>> {
        let topology = match json.mode.map(Whole::get) {
            Some(0..=3) => return Ok(None),
            Some(4) | None => Topology::Triangles,
            Some(5) => Topology::Strip,
            Some(6) => Topology::Fan,
            Some(other) => bail!("unknown primitive mode {other}"),
        };
        let Some(&positions) = json.attributes.get("POSITION") else { return Ok(None) };
        let accessor = |index: Whole| index.pick(&document.accessors, "accessor");
        let corners = accessor(json.indices.unwrap_or(positions))?.count.get();
        let material = json.material.map(|index| index.pick(&document.materials, "material"));
        let two_sided = material.transpose()?.is_some_and(|json| json["doubleSided"] == true);
        Ok(Some(Self { json, topology, corners, two_sided, look }))
    }

    pub(super) fn triangle_count(&self) -> u64 {
        match self.topology {
            Topology::Triangles => self.corners as u64 / 3,
            Topology::Strip | Topology::Fan => self.corners.saturating_sub(2) as u64,
        }
    }

    /// Equal for primitives with the same faces, which may differ in a material that is not read.
    pub(super) fn identity(&self) -> impl std::hash::Hash + Eq + use<'a> {
        let json = self.json;
        (&json.attributes, json.indices, &json.targets, self.topology, self.two_sided, self.look)
    }

    /// A bound on the number of elements that decoding visits.
    fn work(&self, document: &Document, weights: &[f64], is_skinned: bool) -> u64 {
        let json = self.json;
        let active = json.targets.iter().zip(weights).filter(|&(_, &weight)| weight != 0.0);
        let sets = || active.clone().map(|(target, _)| target).chain([&json.attributes]);
        let passes = sets().count() + if is_skinned { json.attributes.len() } else { 0 };
        let accessors = sets().flat_map(Attributes::values).chain(&json.indices);
        let sparse: u64 = accessors.map(|&index| 1 + sparse_count(document, index)).sum();
        (self.corners as u64).saturating_mul(passes as u64) + sparse + json.targets.len() as u64
    }
}

pub(super) fn sparse_count(document: &Document, accessor: Whole) -> u64 {
    let sparse = document.accessors.get(accessor.get()).and_then(|json| json.sparse.as_ref());
    sparse.map_or(0, |sparse| sparse.count.get() as u64)
}

/// A mesh as one or more nodes pose it.
pub(super) struct Shape<'a> {
    pub primitives: &'a [Faces<'a>],
    pub weights: &'a [f64],
    pub skin: Option<Whole>,
    /// Whether a skinned node is mirrored, which turns its faces round.
    pub mirrored: bool,
}

impl Shape<'_> {
    /// A bound on the number of elements that [`decode`](Self::decode) visits.
    pub(super) fn work(&self, document: &Document) -> u64 {
        let skin = self.skin.and_then(|skin| document.skins.get(skin.get()));
        let binds = skin.and_then(|skin| skin.inverse_bind_matrices);
        let joints = skin.map_or(0, |skin| skin.joints.len() as u64);
        let for_skin = joints + binds.map_or(0, |binds| sparse_count(document, binds));
        let each = self.primitives.iter().map(|p| p.work(document, self.weights, skin.is_some()));
        each.fold(for_skin, u64::saturating_add)
    }

    /// Face ids count through the primitives, so they are unique across both surfaces.
    pub(super) fn decode(
        &self,
        gltf: &Gltf,
        gatherer: &mut Gatherer,
    ) -> Result<Vec<(Surface, Cull)>> {
        let skin = self.skin.map(|skin| skin.pick(&gltf.document.skins, "skin")).transpose()?;
        let joints = skin.map(|skin| joint_matrices(gltf, skin)).transpose()?.unwrap_or_default();
        let mut surfaces = [Cull::Back, Cull::None].map(|cull| (Surface::default(), cull));
        let mut next_face = 0;
        for primitive in self.primitives {
            let (surface, _) = &mut surfaces[usize::from(primitive.two_sided)];
            let vertices = Vertices::open(gltf, primitive.json, self.weights, &joints)?;
            let corners = gatherer.gather(gltf, primitive, &vertices, surface)?;
            surface.next_face = next_face;
            surface.reserve_triangles(primitive.triangle_count() as usize);
            match primitive.topology {
                Topology::Triangles => surface.add_triangles(corners.as_chunks().0.iter().copied()),
                Topology::Strip => surface.add_strip(corners),
                Topology::Fan => surface.add_fan(corners),
            }
            surface.paint(primitive.look.material);
            next_face = next_face.saturating_add(primitive.triangle_count() as u32);
        }
        for (surface, _) in &mut surfaces {
            if gltf.damage.get().is_some() {
                surface.retain_faces(|positions, vertex| !positions[vertex as usize].is_nan());
                let lost = surface.normals.values.iter_mut().filter(|normal| normal[0].is_nan());
                lost.for_each(|normal| *normal = [0.0; 3]);
            }
            if self.mirrored {
                surface.reverse_winding();
            }
        }
        Ok(surfaces.into_iter().filter(|(surface, _)| !surface.positions.is_empty()).collect())
    }
}

const NOT_COPIED: u32 = u32::MAX;

/// Copies only the vertices that a primitive uses, since thousands may share one large accessor.
#[derive(Default)]
pub(super) struct Gatherer {
    /// Each vertex's index in the surface. All are [`NOT_COPIED`] between primitives.
    copied_to: Vec<u32>,
    copied: Vec<u32>,
    corners: Vec<u32>,
    /// Why some colours or coordinates were left out.
    pub faults: BTreeSet<String>,
}

impl Gatherer {
    /// Adds a primitive's vertices to the surface, and returns its corners as indices there.
    fn gather(
        &mut self,
        gltf: &Gltf,
        primitive: &Faces,
        vertices: &Vertices,
        surface: &mut Surface,
    ) -> Result<&[u32]> {
        let count = vertices.count();
        let indices = primitive.json.indices.map(|index| Accessor::<1>::open(gltf, index, 0));
        let indices = indices.transpose()?;
        self.read_corners(gltf, primitive, indices.as_ref(), count)?;
        self.renumber(count, surface.positions.len());
        let coloring = match Coloring::open(gltf, primitive.look, count) {
            Err(error) if !primitive.look.has_alpha => {
                self.faults.insert(error.to_string());
                Coloring::default()
            }
            opened => opened?,
        };
        surface.positions.reserve(self.copied.len());
        for vertex in self.copied.iter().map(|&vertex| vertex as usize) {
            let (position, normal) = vertices.get(vertex)?;
            if let Some(normal) = normal {
                let normal = normal.as_vec3().to_array();
                surface.normals.push_vertex(surface.positions.len(), normal, [0.0; 3]);
            }
            coloring.push(vertex, surface);
            surface.positions.push(position);
        }
        Ok(&self.corners)
    }

    /// Makes `corners` the primitive's, as indices of its `count` vertices.
    fn read_corners(
        &mut self,
        gltf: &Gltf,
        primitive: &Faces,
        indices: Option<&Accessor<1>>,
        count: usize,
    ) -> Result<()> {
        self.corners.clear();
        indices.inspect(|indices| indices.add_if_plain(&mut self.corners));
        if self.corners.iter().fold(0, |most, &index| index.max(most)) as usize >= count {
            self.corners.clear();
        }
        for corner in self.corners.len()..primitive.corners {
            let index = indices.map_or(corner as f64, |indices| indices.get(corner)[0]);
            if !(0.0..count as f64).contains(&index) {
                if index.is_nan() && gltf.damage.get().is_some() {
                    break;
                }
                bail!("a face uses vertex {index}, but its primitive has {count}, from 0");
            }
            self.corners.push(index as u32);
        }
        Ok(())
    }

    /// Lists the vertices that `corners` use in `copied`, and numbers them in that order from `first` on.
    fn renumber(&mut self, count: usize, first: usize) {
        self.copied_to.resize(count.max(self.copied_to.len()), NOT_COPIED);
        self.copied.resize(self.corners.len(), 0);
        // Whether a vertex is new cannot be predicted, so there is no branch on it.
        let mut len = 0;
        for corner in &mut self.corners {
            let copy = &mut self.copied_to[*corner as usize];
            let is_new = *copy == NOT_COPIED;
            *copy = (*copy).min((first + len) as u32);
            self.copied[len] = std::mem::replace(corner, *copy);
            len += usize::from(is_new);
        }
        self.copied.truncate(len);
        self.copied.iter().for_each(|&vertex| self.copied_to[vertex as usize] = NOT_COPIED);
    }
}
