//! Boxes for preparing a mesh.

use glam::Vec3A;

use crate::lanes::{Floats, Mask, Vector, three};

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

    /// Grows around a triangle, unless that has no area or a corner that is not finite.
    pub(super) fn with_drawable(self, [a, b, c]: [Vec3A; 3]) -> Self {
        let grown = self.with(a).with(b).with(c);
        let is_drawable = || {
            let [a, b, c] = [a, b, c].map(|corner| corner.as_dvec3());
            let area = (b - a).cross(c - a).length_squared();
            area > 0.0 && area.is_finite()
        };
        if !self.contains(grown) && is_drawable() { grown } else { self }
    }

    pub(super) fn contains(self, other: Self) -> bool {
        (self.min.cmple(other.min) & self.max.cmpge(other.max)).all()
    }

    /// Whether it reaches a side of `outer` that `inner` does not.
    pub(super) fn extends_to(self, inner: Self, outer: Self) -> bool {
        let low = self.min.cmple(outer.min) & inner.min.cmpgt(outer.min);
        (low | (self.max.cmpge(outer.max) & inner.max.cmplt(outer.max))).any()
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

/// A box in each lane.
#[derive(Clone, Copy)]
pub(super) struct Extents<L: Vector> {
    min: [Floats<L>; 3],
    max: [Floats<L>; 3],
}

impl<L: Vector> Extents<L> {
    #[inline(always)]
    pub(super) fn around([a, b, c]: [[Floats<L>; 3]; 3]) -> Self {
        Self {
            min: three!(axis => a[axis].min(b[axis]).min(c[axis])),
            max: three!(axis => a[axis].max(b[axis]).max(c[axis])),
        }
    }

    #[inline(always)]
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            min: three!(axis => self.min[axis].min(other.min[axis])),
            max: three!(axis => self.max[axis].max(other.max[axis])),
        }
    }

    /// `self` where `mask` is set, and `other` elsewhere.
    #[inline(always)]
    pub(super) fn when(self, mask: Mask<L>, other: Self) -> Self {
        Self {
            min: three!(axis => self.min[axis].when(mask, other.min[axis])),
            max: three!(axis => self.max[axis].when(mask, other.max[axis])),
        }
    }

    #[inline(always)]
    pub(super) fn touches(self, other: Self) -> Mask<L> {
        let [x, y, z] = three!(k => self.min[k].le(other.max[k]) & other.min[k].le(self.max[k]));
        x & y & z
    }

    /// The longest side.
    #[inline(always)]
    pub(super) fn size(self) -> Floats<L> {
        let [x, y, z] = three!(axis => self.max[axis] - self.min[axis]);
        x.max(y).max(z)
    }

    /// The middle, or 0 where that is not finite.
    #[inline(always)]
    pub(super) fn center(self) -> [Floats<L>; 3] {
        three!(axis => {
            let center = (self.min[axis] + self.max[axis]) * 0.5;
            center.when(center.abs().le(f32::MAX), 0.0)
        })
    }
}
