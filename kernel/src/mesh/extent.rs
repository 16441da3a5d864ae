//! Boxes for preparing a mesh.

use glam::Vec3A;

/// A box in the precision of a mesh.
#[derive(Clone, Copy)]
pub(super) struct Extent {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Extent {
    pub(super) const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };
    pub(super) const INFINITE: Self = Self { min: Vec3A::NEG_INFINITY, max: Vec3A::INFINITY };

    pub(super) fn with(self, point: Vec3A) -> Self {
        self.union(Self { min: point, max: point })
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The longest side.
    pub(super) fn size(self) -> f32 {
        (self.max - self.min).max_element()
    }

    /// The middle, or the origin if that is not finite.
    pub(super) fn center(self) -> Vec3A {
        let center = (self.min + self.max) * 0.5;
        if center.is_finite() { center } else { Vec3A::ZERO }
    }
}
