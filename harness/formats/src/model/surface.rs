//! Faces as a reader collects them, and their narrowing to the kernel's `f32` mesh data.

use std::collections::HashMap;

use trilane::glam::DVec3;
use trilane::{Appearance, Attribute, Bounds, Cull, MAX_TRIANGLES, Material, MeshData, Normals};

use super::channel::{Channel, fan};
use super::material::WHITE;
use super::origin;
use super::polygon::Triangulator;
use crate::error::{Result, bail};

/// Vertices and faces. The reader sees to it that every vertex exists by the end of the file.
///
/// Polygons are stored as fans at first, because their vertices may come later in the file.
#[derive(Clone, Default)]
pub(super) struct Surface {
    pub positions: Vec<DVec3>,
    pub normals: Channel<[f32; 3]>,
    pub coordinates: [Channel<[f32; 2]>; 2],
    /// In linear light.
    pub colors: Channel<[f32; 4]>,
    /// The id that the next face gets.
    pub next_face: u32,
    triangles: Vec<[u32; 3]>,
    /// The face of each triangle. It stays empty for as long as that is the triangle's own index.
    faces: Vec<u32>,
    /// Each face's number in the palette, by id, as far as the last face that is not plain white.
    materials: Vec<u32>,
    /// Materials have been given to the faces before this one.
    next_unpainted: u32,
}

impl Surface {
    pub(super) fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    #[inline]
    pub(super) fn corners(&self, triangle: &[u32; 3]) -> [DVec3; 3] {
        triangle.map(|i| self.positions[i as usize])
    }

    pub(super) fn reserve_triangles(&mut self, count: usize) {
        self.triangles.reserve(count);
    }

    /// Adds a face. One of fewer than three corners takes an id, but makes no triangle.
    #[inline(always)]
    pub(super) fn add_face(&mut self, corners: &[u32]) {
        match corners {
            &[a, b, c] if self.are_ids_indices() => self.triangles.push([a, b, c]),
            _ => self.add_numbered_face(corners),
        }
        self.next_face = self.next_face.saturating_add(1);
    }

    /// Adds a face for each of `triangles`.
    pub(super) fn add_triangles(&mut self, triangles: impl Iterator<Item = [u32; 3]>) {
        if self.are_ids_indices() {
            self.triangles.extend(triangles);
            self.next_face = self.triangles.len().try_into().unwrap_or(u32::MAX);
        } else {
            triangles.for_each(|triangle| self.add_face(&triangle));
        }
    }

    /// Whether the id of each triangle's face, and of the next, is the triangle's own index.
    #[inline(always)]
    fn are_ids_indices(&self) -> bool {
        self.faces.is_empty() && self.next_face as usize == self.triangles.len()
    }

    fn add_numbered_face(&mut self, corners: &[u32]) {
        self.faces.extend(self.faces.len() as u32..self.triangles.len() as u32);
        for triangle in fan(corners) {
            self.triangles.push(triangle);
            self.faces.push(self.next_face);
        }
    }

    /// Gives a material to the faces that were added since the last call.
    #[inline]
    pub(super) fn paint(&mut self, material: u32) {
        if material != 0 {
            self.materials.resize(self.next_unpainted as usize, 0);
            self.materials.resize(self.next_face as usize, material);
        }
        self.next_unpainted = self.next_face;
    }

    /// Gives each face that is still plain white the material that goes with its id.
    pub(super) fn paint_bare_faces(&mut self, material_of: impl Fn(usize) -> u32) {
        self.materials.resize(self.next_face as usize, 0);
        let bare = self.materials.iter_mut().enumerate().filter(|(_, material)| **material == 0);
        bare.for_each(|(face, material)| *material = material_of(face));
    }

    /// Whether some face had fewer than three corners.
    pub(super) fn has_short_face(&self) -> bool {
        let numbered = self.faces.chunk_by(|a, b| a == b).count();
        numbered + (self.triangles.len() - self.faces.len()) < self.next_face as usize
    }

    /// Adds a face for each triangle of a strip, all wound like the first.
    pub(super) fn add_strip(&mut self, corners: &[u32]) {
        for (i, &[a, b, c]) in corners.array_windows().enumerate() {
            self.add_face(&if i % 2 == 0 { [a, b, c] } else { [a, c, b] });
        }
    }

    /// Adds a face for each triangle of a fan.
    pub(super) fn add_fan(&mut self, corners: &[u32]) {
        fan(corners).for_each(|triangle| self.add_face(&triangle));
    }

    /// Drops each face that has a vertex which is not wanted. The others keep their ids.
    pub(super) fn retain_faces(&mut self, is_wanted: impl Fn(&[DVec3], u32) -> bool) {
        self.faces.extend(self.faces.len() as u32..self.triangles.len() as u32);
        let mut kept = Vec::with_capacity(self.triangles.len());
        for run in self.faces.chunk_by(|a, b| a == b) {
            let corners = self.triangles[kept.len()..][..run.len()].as_flattened();
            let is_whole = corners.iter().all(|&vertex| is_wanted(&self.positions, vertex));
            kept.resize(kept.len() + run.len(), is_whole);
        }
        self.retain_triangles(&kept);
    }

    /// Keeps the triangles that are marked, which must make up whole faces.
    pub(super) fn retain_triangles(&mut self, kept: &[bool]) {
        self.faces.extend(self.faces.len() as u32..self.triangles.len() as u32);
        retain(&mut self.faces, kept);
        self.index_lists().into_iter().for_each(|list| retain(list, kept));
    }

    /// Everything that has three indices for each triangle.
    fn index_lists(&mut self) -> [&mut Vec<[u32; 3]>; 5] {
        let Self { triangles, normals, coordinates: [first, second], colors, .. } = self;
        [
            triangles,
            &mut normals.corners,
            &mut first.corners,
            &mut second.corners,
            &mut colors.corners,
        ]
    }

    /// Turns every face round.
    pub(super) fn reverse_winding(&mut self) {
        self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }

    /// Replaces each fan that spills over its polygon's outline, and returns the number of faces.
    fn triangulate(&mut self) -> Result<usize> {
        let mut triangulator = Triangulator::default();
        let (mut start, mut face_count) = (0, 0);
        let faces = std::mem::take(&mut self.faces);
        for run in faces.chunk_by(|a, b| a == b) {
            let range = start..start + run.len();
            (start, face_count) = (range.end, face_count + 1);
            if run.len() == 1 {
                continue;
            }
            let outline = unfan(&self.triangles[range.clone()]).map(|i| self.positions[i as usize]);
            let cut =
                triangulator.cut(outline).map_err(|e| e.at(format_args!("face {}", run[0])))?;
            if let Some(cut) = cut {
                let fans =
                    self.index_lists().into_iter().filter_map(|all| all.get_mut(range.clone()));
                fans.for_each(|fan| recut(fan, cut));
            }
        }
        self.faces = faces;
        Ok(if self.faces.is_empty() { self.triangles.len() } else { face_count })
    }

    fn into_mesh_data(mut self, origin: DVec3) -> MeshData {
        let normals = self.take_normals();
        MeshData {
            positions: self.positions.iter().map(|&p| (p - origin).as_vec3().to_array()).collect(),
            triangles: self.triangles,
            faces: Some(self.faces).filter(|faces| !faces.is_empty()),
            normals,
        }
    }

    fn take_normals(&mut self) -> Normals {
        let normals = std::mem::take(&mut self.normals);
        // Many exporters declare normals and leave them all zero.
        if normals.values.iter().all(|&normal| normal == [0.0; 3]) {
            return Normals::default();
        }
        match normals.into_attribute(self.positions.len(), &self.triangles, [0.0; 3]) {
            Some(Attribute::PerVertex(normals)) => Normals::PerVertex(normals),
            Some(Attribute::PerCorner(normals)) => Normals::PerCorner(normals),
            None => Normals::default(),
        }
    }

    /// The surface gets those of the palette's materials that it uses, and no attribute that is idle.
    fn take_appearance(&mut self, palette: &[Material]) -> Appearance {
        let (mut appearance, vertices) = (Appearance::default(), self.positions.len());
        if !self.materials.is_empty() {
            let (mut numbers, mut last) = (HashMap::new(), None);
            let own_number = |triangle: usize| {
                let face = self.faces.get(triangle).map_or(triangle, |&face| face as usize);
                let material = self.materials.get(face).copied().unwrap_or(0);
                last.take_if(|&mut (known, _)| known != material);
                let add = || {
                    appearance.materials.push(palette[material as usize].clone());
                    appearance.materials.len() as u32 - 1
                };
                last.get_or_insert_with(|| (material, *numbers.entry(material).or_insert_with(add)))
                    .1
            };
            let indices = (0..self.triangles.len()).map(own_number).collect();
            appearance.triangle_materials = (appearance.materials.len() > 1).then_some(indices);
        }
        let has_map = |own: &Material| own.base_texture.is_some() || own.emissive_texture.is_some();
        if appearance.materials.iter().any(has_map) {
            let attribute =
                |set: Channel<_>| set.into_attribute(vertices, &self.triangles, [0.0; 2]);
            appearance.coordinates = std::mem::take(&mut self.coordinates).map(attribute);
        }
        let colors = std::mem::take(&mut self.colors);
        if colors.values.iter().any(|&color| color != WHITE) {
            appearance.colors = colors.into_attribute(vertices, &self.triangles, WHITE);
        }
        appearance
    }
}

fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    items.retain(|_| kept.next() == Some(&true));
}

/// The corners that a fan was made of.
fn unfan(fan: &[[u32; 3]]) -> impl Iterator<Item = u32> {
    [fan[0][0], fan[0][1]].into_iter().chain(fan.iter().map(|triangle| triangle[2]))
}

/// Replaces a fan with `cut`, which numbers the fan's corners from 0.
fn recut(fan: &mut [[u32; 3]], cut: &[[u32; 3]]) {
    let corners: Vec<u32> = unfan(fan).collect();
    for (triangle, cut) in fan.iter_mut().zip(cut) {
        *triangle = cut.map(|corner| corners[corner as usize]);
    }
}

/// A surface that is ready for the kernel.
pub(super) struct Part {
    /// Positions are relative to `origin`.
    pub data: MeshData,
    pub appearance: Appearance,
    pub origin: DVec3,
    pub cull: Cull,
    /// Of the drawable triangles, in the file's coordinates from before the narrowing.
    pub bounds: Option<Bounds>,
    pub face_count: usize,
    pub non_finite_triangles: usize,
}

/// Narrows all the surfaces of a file about one origin, since two would crack their shared edges.
pub(super) fn narrow(surfaces: Vec<(Surface, Cull)>, palette: &[Material]) -> Result<Vec<Part>> {
    let measures: Vec<_> = surfaces.iter().map(|(surface, _)| origin::measure(surface)).collect();
    let whole = measures.iter().filter_map(|&(bounds, _)| bounds).reduce(Bounds::union);
    let all: Vec<_> = surfaces.iter().map(|(surface, _)| surface).collect();
    let origin = whole.map_or(Ok(DVec3::ZERO), |bounds| origin::choose(&all, bounds))?;
    let parts = surfaces.into_iter().zip(measures);
    parts
        .map(|((mut surface, cull), (bounds, non_finite_triangles))| {
            if surface.triangles.len() > MAX_TRIANGLES {
                bail!("a mesh has more than the limit of {MAX_TRIANGLES} triangles");
            }
            let face_count = surface.triangulate()?;
            let appearance = surface.take_appearance(palette);
            let data = surface.into_mesh_data(origin);
            Ok(Part { data, appearance, origin, cull, bounds, face_count, non_finite_triangles })
        })
        .collect()
}
