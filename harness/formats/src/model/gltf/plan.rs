//! Which shapes to decode and which nodes draw them, found from the JSON and held to the limits.

use std::collections::HashMap;

use trilane::MAX_TRIANGLES;
use trilane::glam::DAffine3;

use super::Gltf;
use super::mesh::{Faces, Shape, sparse_count};
use super::nodes::{copy_count, instancing};
use super::schema::Document;
use crate::error::{Result, bail};

/// The most instances of meshes in a glTF file.
pub const MAX_INSTANCES: usize = 4_000_000;

/// Decoding may visit this many accessor elements, and this many more for each byte of the file.
/// A file that stores each triangle once needs less than one for each byte.
const FREE_WORK: u64 = 1 << 23;
const WORK_PER_BYTE: u64 = 16;
/// And this many for each byte that decompression made, which cost the file next to nothing.
const WORK_PER_UNPACKED_BYTE: u64 = 2;

/// A nameless node takes its mesh's name, unless copies of it could fill the memory.
const MOST_SHARED_NAME_BYTES: usize = 128;

/// A node that has a mesh.
pub(super) struct PlannedObject<'a> {
    pub node: usize,
    pub name: &'a str,
    pub shape: usize,
    pub to_world: DAffine3,
}

pub(super) struct Plan<'a> {
    pub shapes: Vec<Shape<'a>>,
    /// In the order of the file's nodes.
    pub objects: Vec<PlannedObject<'a>>,
}

impl<'a> Plan<'a> {
    pub(super) fn new(gltf: &'a Gltf, meshes: &'a [Vec<Faces<'a>>]) -> Result<Self> {
        let document = &gltf.document;
        let summaries = summarize(document, meshes);
        let mut plan = Self { shapes: Vec::new(), objects: Vec::new() };
        let mut shape_numbers = HashMap::new();
        let mut totals = Totals::default();
        for (i, (node, placement)) in document.nodes.iter().zip(&gltf.placements).enumerate() {
            let Some(index) = node.mesh.filter(|_| placement.is_drawn()) else { continue };
            let mesh = index.pick(&document.meshes, "mesh")?;
            let summary = &summaries[index.get()];
            // A skin's joints place the vertices, and the node's own transform does not.
            let skin = node.skin.filter(|_| summary.has_joints);
            let to_world = if skin.is_some() { DAffine3::IDENTITY } else { placement.to_world };
            let mirrored = skin.is_some() && placement.to_world.matrix3.determinant() < 0.0;
            let key = (summary.first_equal, node.weights.as_deref().map(bits), skin, mirrored);
            let shape = *shape_numbers.entry(key).or_insert_with(|| {
                let weights = node.weights.as_ref().unwrap_or(&mesh.weights);
                let shape = Shape { primitives: &meshes[index.get()], weights, skin, mirrored };
                totals.add_work(shape.work(document));
                plan.shapes.push(shape);
                plan.shapes.len() - 1
            });
            let accessors = instancing(node).into_iter().flat_map(|all| all.values());
            totals.add_work(accessors.map(|&index| sparse_count(document, index)).sum());
            totals.add_copies(copy_count(document, node)?, summary.triangles);
            totals.check(gltf)?;
            let mesh_name =
                mesh.name.as_deref().filter(|name| name.len() <= MOST_SHARED_NAME_BYTES);
            let name = node.name.as_deref().or(mesh_name).unwrap_or_default();
            plan.objects.push(PlannedObject { node: i, name, shape, to_world });
        }
        Ok(plan)
    }
}

struct MeshSummary {
    /// The first mesh with the same faces. Exporters repeat a mesh for each of its materials.
    first_equal: usize,
    triangles: u64,
    has_joints: bool,
}

fn summarize(document: &Document, meshes: &[Vec<Faces>]) -> Vec<MeshSummary> {
    let mut firsts = HashMap::new();
    let summaries =
        document.meshes.iter().zip(meshes).enumerate().map(|(i, (json, primitives))| {
            let identities: Vec<_> = primitives.iter().map(Faces::identity).collect();
            MeshSummary {
                first_equal: *firsts.entry((identities, bits(&json.weights))).or_insert(i),
                triangles: primitives.iter().map(Faces::triangle_count).sum(),
                has_joints: json.primitives.iter().any(|p| p.attributes.contains_key("JOINTS_0")),
            }
        });
    summaries.collect()
}

fn bits(weights: &[f64]) -> Vec<u64> {
    weights.iter().map(|weight| weight.to_bits()).collect()
}

#[derive(Default)]
struct Totals {
    instances: usize,
    triangles: u64,
    work: u64,
}

impl Totals {
    fn add_work(&mut self, work: u64) {
        self.work = self.work.saturating_add(work);
    }

    fn add_copies(&mut self, copies: usize, triangles_each: u64) {
        self.instances = self.instances.saturating_add(copies);
        self.triangles =
            self.triangles.saturating_add(triangles_each.saturating_mul(copies as u64));
    }

    fn check(&self, gltf: &Gltf) -> Result<()> {
        let (file_bytes, unpacked) = (gltf.bytes, gltf.unpacked_bytes as u64);
        if self.instances > MAX_INSTANCES {
            bail!("the scene has more than the limit of {MAX_INSTANCES} instances");
        }
        if self.work
            > FREE_WORK + WORK_PER_BYTE * file_bytes as u64 + WORK_PER_UNPACKED_BYTE * unpacked
        {
            bail!("the meshes declare far more data than the file's {file_bytes} bytes could hold");
        }
        if self.triangles > MAX_TRIANGLES as u64 {
            bail!("the scene has more than the limit of {MAX_TRIANGLES} triangles");
        }
        Ok(())
    }
}
