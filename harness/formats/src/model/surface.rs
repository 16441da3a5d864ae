//! Faces as a reader collects them, and their narrowing to the kernel's `f32` mesh data.

use trilane::glam::DVec3;
use trilane::{Bounds, Cull, MAX_TRIANGLES, MeshData, Normals};

use super::origin;
use super::polygon::Triangulator;
use crate::error::{Result, bail};

/// The normal index of a corner that has no normal.
pub(super) const NO_NORMAL: u32 = u32::MAX;

/// Vertices and faces. The reader sees to it that every vertex exists by the end of the file.
///
/// Polygons are stored as fans at first, because their vertices may come later in the file.
#[derive(Default)]
pub(super) struct Surface {
    pub positions: Vec<DVec3>,
    /// One per position, or none, unless faces bring normal indices of their own.
    pub normals: Vec<[f32; 3]>,
    /// The id that the next face gets.
    pub next_face: u32,
    triangles: Vec<[u32; 3]>,
    /// The face of each triangle. It stays empty for as long as that is the triangle's own index.
    faces: Vec<u32>,
    /// Normal indices per triangle, as far as the last face that has any.
    corner_normals: Vec<[u32; 3]>,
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
            &[a, b, c]
                if self.faces.is_empty() && self.next_face as usize == self.triangles.len() =>
            {
                self.triangles.push([a, b, c]);
            }
            _ => self.add_numbered_face(corners),
        }
        self.next_face = self.next_face.saturating_add(1);
    }

    fn add_numbered_face(&mut self, corners: &[u32]) {
        self.faces.extend(self.faces.len() as u32..self.triangles.len() as u32);
        for triangle in fan(corners) {
            self.triangles.push(triangle);
            self.faces.push(self.next_face);
        }
    }

    /// Adds a face with an index into `normals` for each corner. One out of range means none.
    #[inline]
    pub(super) fn add_face_with_normals(&mut self, corners: &[u32], normals: &[u32]) {
        self.corner_normals.resize(self.triangles.len(), [NO_NORMAL; 3]);
        self.corner_normals.extend(fan(normals));
        self.add_face(corners);
    }

    /// Whether some face had fewer than three corners.
    pub(super) fn has_short_face(&self) -> bool {
        let numbered = self.faces.chunk_by(|a, b| a == b).count();
        numbered + (self.triangles.len() - self.faces.len()) < self.next_face as usize
    }

    pub(super) fn has_corner_normals(&self) -> bool {
        !self.corner_normals.is_empty()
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
        retain(&mut self.triangles, &kept);
        retain(&mut self.faces, &kept);
        retain(&mut self.corner_normals, &kept);
    }

    /// Turns every face round.
    pub(super) fn reverse_winding(&mut self) {
        self.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
    }

    /// Replaces each fan that spills over its polygon's outline, and returns the number of faces.
    fn triangulate(&mut self) -> Result<usize> {
        let mut triangulator = Triangulator::default();
        let (mut start, mut face_count) = (0, 0);
        for run in self.faces.chunk_by(|a, b| a == b) {
            let range = start..start + run.len();
            (start, face_count) = (range.end, face_count + 1);
            if run.len() == 1 {
                continue;
            }
            let outline = unfan(&self.triangles[range.clone()]).map(|i| self.positions[i as usize]);
            let cut =
                triangulator.cut(outline).map_err(|e| e.at(format_args!("face {}", run[0])))?;
            if let Some(cut) = cut {
                recut(&mut self.triangles[range.clone()], cut);
                if let Some(normals) = self.corner_normals.get_mut(range) {
                    recut(normals, cut);
                }
            }
        }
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
        if normals.iter().all(|&normal| normal == [0.0; 3]) {
            return Normals::default();
        }
        let shares_indices =
            self.corner_normals.is_empty() || self.corner_normals == self.triangles;
        if shares_indices && normals.len() == self.positions.len() {
            return Normals::PerVertex(normals);
        }
        self.corner_normals.resize(self.triangles.len(), [NO_NORMAL; 3]);
        let normal = |i: u32| normals.get(i as usize).copied().unwrap_or_default();
        Normals::PerCorner(self.corner_normals.iter().map(|corners| corners.map(normal)).collect())
    }
}

fn retain<T>(items: &mut Vec<T>, kept: &[bool]) {
    let mut kept = kept.iter();
    items.retain(|_| kept.next() == Some(&true));
}

#[inline]
fn fan(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    (2..corners.len()).map(|i| [corners[0], corners[i - 1], corners[i]])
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
    pub origin: DVec3,
    pub cull: Cull,
    /// Of the drawable triangles, in the file's coordinates from before the narrowing.
    pub bounds: Option<Bounds>,
    pub face_count: usize,
    pub non_finite_triangles: usize,
}

/// Narrows all the surfaces of a file about one origin, since two would crack their shared edges.
pub(super) fn narrow(surfaces: Vec<(Surface, Cull)>) -> Result<Vec<Part>> {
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
            let data = surface.into_mesh_data(origin);
            Ok(Part { data, origin, cull, bounds, face_count, non_finite_triangles })
        })
        .collect()
}
