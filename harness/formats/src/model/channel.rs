//! Normals, texture coordinates or colours, as a reader collects them.

use trilane::Attribute;

/// The index of a corner that has no value.
pub(super) const NO_VALUE: u32 = u32::MAX;

#[derive(Clone, Default)]
pub(super) struct Channel<T> {
    /// One for each vertex, or none, unless faces bring indices of their own.
    pub values: Vec<T>,
    /// Indices into `values` for each triangle, as far as the last face that has any.
    pub corners: Vec<[u32; 3]>,
}

impl<T: Copy> Channel<T> {
    /// Gives an index to each corner of the face that will follow so many triangles. One that is
    /// out of range means no value.
    #[inline]
    pub(super) fn index_face(&mut self, triangles: usize, indices: &[u32]) {
        self.corners.resize(triangles, [NO_VALUE; 3]);
        self.corners.extend(fan(indices));
    }

    /// Gives a value to each corner of the face that will follow so many triangles.
    pub(super) fn fill_face(&mut self, triangles: usize, values: impl Iterator<Item = T>) {
        let first = self.values.len() as u32;
        self.values.extend(values);
        self.corners.resize(triangles, [NO_VALUE; 3]);
        self.corners.extend((first + 2..self.values.len() as u32).map(|i| [first, i - 1, i]));
    }

    /// Gives a value to a vertex, and `fallback` to those before it that have none.
    #[inline]
    pub(super) fn push_vertex(&mut self, vertex: usize, value: T, fallback: T) {
        self.values.resize(vertex, fallback);
        self.values.push(value);
    }

    /// Drops values that no face has indexed, unless there is one for each of so many vertices.
    pub(super) fn drop_unless_indexed_or(&mut self, vertices: usize) {
        if self.corners.is_empty() && self.values.len() != vertices {
            self.values.clear();
        }
    }

    /// Whatever has no value gets `fallback`.
    pub(super) fn into_attribute(
        mut self,
        vertices: usize,
        triangles: &[[u32; 3]],
        fallback: T,
    ) -> Option<Attribute<T>> {
        if self.values.is_empty() {
            return None;
        }
        if self.corners.is_empty() || self.corners == triangles {
            self.values.resize(vertices, fallback);
            return Some(Attribute::PerVertex(self.values));
        }
        self.corners.resize(triangles.len(), [NO_VALUE; 3]);
        let value = |i: u32| self.values.get(i as usize).copied().unwrap_or(fallback);
        Some(Attribute::PerCorner(self.corners.iter().map(|corners| corners.map(value)).collect()))
    }
}

#[inline]
pub(super) fn fan(corners: &[u32]) -> impl Iterator<Item = [u32; 3]> {
    (2..corners.len()).map(|i| [corners[0], corners[i - 1], corners[i]])
}
