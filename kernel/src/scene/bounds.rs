//! Axis-aligned boxes.

use glam::{BVec3, DAffine3, DVec3};

/// An axis-aligned box.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bounds {
    /// The least x, y and z.
    pub min: DVec3,
    /// The greatest x, y and z.
    pub max: DVec3,
}

impl Bounds {
    /// The smallest box around `points`, if there are any.
    pub fn around(points: impl IntoIterator<Item = DVec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    /// The smallest box around both.
    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The point in the middle.
    pub fn center(&self) -> DVec3 {
        (self.min + self.max) * 0.5
    }

    /// The point to measure a mesh in this box from, so that `f32` arithmetic keeps its detail: zero
    /// for a box that lies near zero, and otherwise a round number near the box.
    ///
    /// It is a multiple of a power of two larger than the box, and on zero's side of its centre.
    /// Subtracting it therefore never rounds a coordinate in the box that was an `f32`.
    pub fn local_origin(&self) -> DVec3 {
        let extent = (self.max - self.min).max_element();
        if extent == 0.0 {
            return self.min;
        }
        let step = libm::scalbn(4.0, libm::ilogb(extent));
        let center = self.min + (self.max - self.min) / 2.0;
        center - center % step
    }

    /// The eight corners, each moved by `transform`.
    pub fn corners(&self, transform: &DAffine3) -> [DVec3; 8] {
        std::array::from_fn(|corner| {
            let upper = BVec3::new(corner & 1 != 0, corner & 2 != 0, corner & 4 != 0);
            transform.transform_point3(DVec3::select(upper, self.max, self.min))
        })
    }
}
