//! Single triangles that hurt, as screen x, y and depth.

use super::dice::Dice;
use crate::{MAX_SIDE, Size};

type Corners = [[f64; 3]; 3];

#[derive(Clone, Copy)]
enum Kind {
    SubPixel,
    Small,
    /// Corners on the centres and corners of nearby pixels, so that edges run through samples.
    OnSamples,
    /// Small, and on the border of a block or tile.
    OnBorders,
    /// Shares an edge with the last one, or all of it.
    Adjoining,
    Degenerate,
    Large,
    /// Large, with a level and an upright edge along samples.
    Upright,
    Sliver,
    /// Runs diagonally through samples, with so little area that only exact arithmetic finds it.
    Needle,
    Filling,
    PastGuardBand,
    PastNearPlane,
}

impl Kind {
    const CHEAP: [Self; 6] = [
        Self::SubPixel,
        Self::Small,
        Self::OnSamples,
        Self::OnBorders,
        Self::Adjoining,
        Self::Degenerate,
    ];
    /// The reference may visit every pixel for one of these.
    const COSTLY: [Self; 7] = [
        Self::Large,
        Self::Upright,
        Self::Sliver,
        Self::Needle,
        Self::Filling,
        Self::PastGuardBand,
        Self::PastNearPlane,
    ];
}

pub(super) struct Triangles {
    sides: [f64; 2],
    /// One triangle in so many is a costly one.
    costly_one_in: usize,
    /// The kind of all the cheap ones, if they are alike.
    favourite: Option<Kind>,
    last: Corners,
}

impl Triangles {
    pub(super) fn new(dice: &mut Dice, size: Size, count: usize) -> Self {
        let pixels = size.width as usize * size.height as usize;
        let affordable = dice.pick(&[1, 4, 4, 16]) * (1 + 50_000 / pixels).min(8);
        Self {
            sides: [size.width.into(), size.height.into()],
            costly_one_in: count.next_power_of_two().div_ceil(affordable).max(2),
            favourite: dice.one_in(3).then(|| dice.pick(&Kind::CHEAP[..4])),
            last: [[0.0, 0.0, 2.0], [3.0, 0.0, 2.0], [0.0, 3.0, 2.0]],
        }
    }

    pub(super) fn next(&mut self, dice: &mut Dice) -> Corners {
        let kind = match dice.one_in(self.costly_one_in) {
            true => dice.pick(&Kind::COSTLY),
            false => self.favourite.unwrap_or_else(|| dice.pick(&Kind::CHEAP)),
        };
        let mut corners = self.of_kind(dice, kind);
        corners.rotate_left(dice.below(3));
        if dice.one_in(2) {
            corners.reverse();
        }
        self.last = corners;
        corners
    }

    fn of_kind(&self, dice: &mut Dice, kind: Kind) -> Corners {
        let (center, longest) = (self.point(dice), self.sides[0].max(self.sides[1]));
        let radius = dice.magnitude(1.0, 24.0);
        match kind {
            Kind::SubPixel => scatter(dice, on_grid(center, 1.0, 0.5), radius * radius / 500.0),
            Kind::Small => scatter(dice, center, radius),
            Kind::OnSamples => scatter(dice, center, radius).map(|corner| {
                let nudge = dice.sign() * dice.pick(&[0.0, 0.0, 0.0, 0.5, 1.0]) / 256.0;
                on_grid(corner, 1.0, dice.pick(&[0.5, 0.5, 0.0]) + nudge)
            }),
            Kind::OnBorders => {
                let center = on_grid(center, dice.pick(&[4.0, 16.0, 64.0, 128.0, 256.0]), 0.0);
                scatter(dice, center, radius).map(|corner| {
                    let border = on_grid(center, 1.0, dice.pick(&[-0.5, 0.0, 0.5]));
                    [0, 1, 2].map(|axis| dice.pick(&[corner[axis], border[axis]]))
                })
            }
            Kind::Adjoining => {
                let [a, b, c] = self.last;
                let opposite = [0, 1, 2].map(|axis| a[axis] + b[axis] - c[axis]);
                [a, b, dice.pick(&[c, opposite])]
            }
            Kind::Degenerate => {
                let [a, b, _] = scatter(dice, center, radius);
                [a, b, dice.pick(&[a, between(a, b, 0.5), [a[0], a[1], 9.0]])]
            }
            Kind::Large => [center, self.point(dice), self.point(dice)],
            Kind::Upright => {
                let [a, b] = [center, self.point(dice)].map(|corner| on_grid(corner, 1.0, 0.5));
                [a, b, [a[0], b[1], a[2]]]
            }
            Kind::Sliver => {
                let (end, width) = (self.point(dice), dice.magnitude(1e-4, 2.0));
                let middle = between(center, end, dice.between(0.0, 1.0));
                [center, end, scatter(dice, middle, width)[0]]
            }
            Kind::Needle => {
                let ([x, y, _], length) =
                    (on_grid(center, 1.0, 0.5), dice.magnitude(16.0, 4000.0).round());
                [[0.0, 0.0], [length, length], [length + 1.0 / 256.0; 2]].map(|[across, down]| {
                    let off = dice.vector() * dice.pick(&[0.0, 0.0, 0.003]);
                    [x + across + off.x, y + down + off.y, dice.between(1.0, 2.0)]
                })
            }
            Kind::Filling => {
                let [a, b, c] = scatter(dice, center, 0.0).map(|corner| corner[2]);
                let [right, bottom] = self.sides.map(|side| 2.0 * side + 4.0);
                [[-1.0, -1.0, a], [right, -1.0, b], [-1.0, bottom, c]]
            }
            Kind::PastGuardBand => {
                let mut corners = scatter(dice, center, longest);
                for corner in &mut corners[dice.below(3)..] {
                    let (axis, far) = (dice.below(2), dice.magnitude(1.0, 1e4));
                    let reach = 0.5 * f64::from(MAX_SIDE) * dice.pick(&[1.0, 0.999, 1.001, far]);
                    corner[axis] = 0.5 * self.sides[axis] + dice.sign() * reach;
                }
                corners
            }
            Kind::PastNearPlane => {
                let mut corners = scatter(dice, center, longest);
                for corner in &mut corners[1 + dice.below(2)..] {
                    corner[2] = dice.pick(&[-3.0, -0.1, 0.0, 1e-9, 0.01, 1.0]);
                }
                corners
            }
        }
    }

    /// Anywhere on the target or just off it. Whole depths make ties.
    fn point(&self, dice: &mut Dice) -> [f64; 3] {
        let [x, y] = self.sides.map(|side| side * dice.between(-0.1, 1.1));
        let depth = dice.between(1.0, 10.0);
        [x, y, dice.pick(&[depth, depth.floor()])]
    }
}

fn scatter(dice: &mut Dice, [x, y, depth]: [f64; 3], radius: f64) -> Corners {
    let tilt = dice.pick(&[0.0, 1e-6, 0.05, 0.9]);
    [(); 3].map(|()| {
        let offset = dice.vector();
        [x + offset.x * radius, y + offset.y * radius, depth * (1.0 + offset.z * tilt)]
    })
}

fn on_grid([x, y, depth]: [f64; 3], step: f64, offset: f64) -> [f64; 3] {
    [(x / step).round() * step + offset, (y / step).round() * step + offset, depth]
}

fn between(from: [f64; 3], to: [f64; 3], share: f64) -> [f64; 3] {
    [0, 1, 2].map(|axis| from[axis] + (to[axis] - from[axis]) * share)
}
