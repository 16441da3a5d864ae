//! A coloured scene in the form that suits llvmpipe: an indexed mesh for each material.

use std::collections::HashMap;
use std::ops::Range;

use anyhow::Result;
use meshoptimizer_rs::{Workspace, optimize_vertex_cache};
use trilane::glam::{Vec2, Vec3};
use trilane::{Attribute, Cull, Material, Object, TextureMap};

use super::Layout;

type Vertex = [f32; 13];

/// The triangles of one object that have one material, in the world's coordinates.
pub(crate) struct Part {
    pub(crate) material: Material,
    pub(crate) vertices: Vec<Vertex>,
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) has_colors: bool,
    pub(crate) culls_back_faces: bool,
}

impl Part {
    /// Where a vertex has its position, normal, colour, and coordinates in the two textures.
    pub(crate) const COLUMNS: [Range<usize>; 5] = [0..3, 3..6, 6..9, 9..11, 11..13];

    pub(crate) fn all(objects: &[Object], layout: Layout) -> Result<Vec<Self>> {
        let mut parts = Vec::new();
        for object in objects {
            let (appearance, normals) = (object.mesh.appearance(), normals(object));
            let mut by_material = vec![Vec::new(); appearance.materials.len().max(1)];
            for triangle in 0..object.mesh.triangles().len() {
                let index = appearance.triangle_materials.as_ref().map_or(0, |it| it[triangle]);
                by_material[index as usize].push(triangle);
            }
            for (index, triangles) in by_material.iter().enumerate() {
                let material = appearance.materials.get(index).cloned().unwrap_or_default();
                parts.push(Self::new(object, &normals, material, triangles, layout)?);
            }
        }
        Ok(parts)
    }

    fn new(
        object: &Object,
        normals: &[Vec3],
        material: Material,
        triangles: &[usize],
        layout: Layout,
    ) -> Result<Self> {
        let corners = triangles.iter().flat_map(|triangle| 3 * triangle..3 * triangle + 3);
        let corners = corners.map(|corner| vertex(object, normals, &material, corner));
        let (mut vertices, mut indices) = weld(corners);
        if layout == Layout::VertexCache {
            let sorted =
                optimize_vertex_cache(&indices, vertices.len(), &mut Workspace::default())?;
            (vertices, indices) = weld(sorted.into_iter().map(|index| vertices[index as usize]));
        }
        Ok(Self {
            material,
            vertices,
            triangles: indices.as_chunks().0.to_vec(),
            has_colors: object.mesh.appearance().colors.is_some(),
            culls_back_faces: object.cull == Cull::Back,
        })
    }
}

/// The distinct vertices as they are first used, and the index of each corner.
fn weld(corners: impl Iterator<Item = Vertex>) -> (Vec<Vertex>, Vec<u32>) {
    let (mut vertices, mut known) = (Vec::new(), HashMap::new());
    let index = |vertex: Vertex| {
        *known.entry(vertex.map(f32::to_bits)).or_insert_with(|| {
            vertices.push(vertex);
            vertices.len() as u32 - 1
        })
    };
    let indices = corners.map(index).collect();
    (vertices, indices)
}

fn vertex(object: &Object, normals: &[Vec3], material: &Material, corner: usize) -> Vertex {
    fn value<T: Copy>(attribute: &Option<Attribute<T>>, [vertex, corner]: [usize; 2]) -> Option<T> {
        attribute.as_ref().map(|attribute| match attribute {
            Attribute::PerVertex(values) => values[vertex],
            Attribute::PerCorner(values) => values.as_flattened()[corner],
        })
    }
    let appearance = object.mesh.appearance();
    let index = object.mesh.triangles().as_flattened()[corner] as usize;
    let place = |map: &TextureMap| {
        let given = value(&appearance.coordinates[map.coordinate_set], [index, corner]);
        map.transform
            .map(|row| Vec3::from(row).dot(Vec2::from(given.unwrap_or_default()).extend(1.0)))
    };
    let [[s, t], [u, v]] = [&material.base_texture, &material.emissive_texture]
        .map(|map| map.as_ref().map(place).unwrap_or_default());
    let [red, green, blue, _] = value(&appearance.colors, [index, corner]).unwrap_or_default();
    let [[x, y, z], [i, j, k]] = [position(object, index), normals[index]].map(Vec3::into);
    [x, y, z, i, j, k, red, green, blue, s, t, u, v]
}

fn position(object: &Object, vertex: usize) -> Vec3 {
    object.transform.transform_point3(Vec3::from(object.mesh.positions()[vertex]).into()).as_vec3()
}

/// Each vertex's normal, averaged by area.
fn normals(object: &Object) -> Vec<Vec3> {
    let mut sums = vec![Vec3::ZERO; object.mesh.positions().len()];
    for triangle in object.mesh.triangles() {
        let [a, b, c] = triangle.map(|vertex| position(object, vertex as usize));
        triangle.iter().for_each(|&vertex| sums[vertex as usize] += (b - a).cross(c - a));
    }
    sums.into_iter().map(Vec3::normalize_or_zero).collect()
}
