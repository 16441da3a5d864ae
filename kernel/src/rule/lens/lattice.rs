//! The ray of each pixel of a tile.
//!
//! A pixel's ray takes a hundred nanoseconds or more to find, but changes smoothly. So rays are
//! found exactly every 16 pixels, and a cubic through 4 x 4 of those gives the ones between. The
//! cubic is tried against the exact ray in the middle of each square and of its top. Where it is off
//! by 1/4096 of a pixel, as near a fold or in a tiny picture, every ray of the square is found exactly.

use glam::{DVec2, DVec3, Vec3};

use super::{COLUMNS, ROWS, SUPERBLOCK};
use crate::Size;
use crate::lanes::{Floats, LANES, Lanes, Line, each, three};
use crate::lens::Projector;

const STEP: f64 = SUPERBLOCK as f64;

/// The x, y and z of the rays of each block of a superblock. Where there is none, z is NaN.
pub(super) type Rays = [[Line; 3]; LANES];

/// The exact rays at the corners of a tile's superblocks, and of those around them.
pub(super) struct Lattice<'a> {
    projector: &'a Projector,
    size: Size,
    /// The tile's top left corner.
    corner: DVec2,
    rays: [[Option<DVec3>; COLUMNS + 3]; ROWS + 3],
}

/// For each of a superblock's four columns of blocks, the weights of the four lattice points in
/// each pixel; and then the same for its rows.
static WEIGHTS: [[[[f32; LANES]; 4]; 4]; 2] = {
    let (mut weights, mut entry) = ([[[[0.0; LANES]; 4]; 4]; 2], 0);
    while entry < 2 * 4 * 4 * LANES {
        let (axis, block, point, lane) = (entry / 256, entry / 64 % 4, entry / 16 % 4, entry % 16);
        let pixel = 4 * block + if axis == 0 { lane % 4 } else { lane / 4 };
        weights[axis][block][point][lane] = cubic((pixel as f64 + 0.5) / STEP)[point] as f32;
        entry += 1;
    }
    weights
};

/// Lagrange's weights of the values at -1, 0, 1 and 2, for the value at `t`.
const fn cubic(t: f64) -> [f64; 4] {
    let [a, b, c, d] = [t + 1.0, t, t - 1.0, t - 2.0];
    [b * c * d / -6.0, a * c * d / 2.0, a * b * d / -2.0, a * b * c / 6.0]
}

impl<'a> Lattice<'a> {
    pub(super) fn new(projector: &'a Projector, size: Size, [left, top]: [u32; 2]) -> Self {
        let corner = DVec2::new(left.into(), top.into());
        let mut lattice = Self { projector, size, corner, rays: [[None; COLUMNS + 3]; ROWS + 3] };
        for row in 0..((size.height - top) as usize).div_ceil(SUPERBLOCK).min(ROWS) + 3 {
            for column in 0..((size.width - left) as usize).div_ceil(SUPERBLOCK).min(COLUMNS) + 3 {
                lattice.rays[row][column] = projector.ray(lattice.position([column, row]) - STEP);
            }
        }
        lattice
    }

    /// Fills in the rays of the superblock in a column and row, unless it plainly has none.
    #[inline(always)]
    pub(super) fn find_rays<L: Lanes>(&self, lanes: L, place: [usize; 2], rays: &mut Rays) -> bool {
        let first = self.position(place);
        let room = DVec2::new(self.size.width.into(), self.size.height.into()) - first;
        if room.min_element() <= 0.0 || self.is_beyond_every_ray(place) {
            return false;
        }
        match self.points_for_cubic(place) {
            Some(points) => interpolate(lanes, &points, rays),
            None => self.find_exactly(first, rays),
        }
        if room.min_element() < STEP {
            for (_, block, lane) in pixels().filter(|(pixel, ..)| pixel.cmpgt(room).any()) {
                rays[block][2].0[lane] = bytemuck::cast(f32::NAN);
            }
        }
        true
    }

    /// The top left corner of a superblock, in the picture.
    fn position(&self, [column, row]: [usize; 2]) -> DVec2 {
        DVec2::new(column as f64, row as f64) * STEP + self.corner
    }

    /// The 4 x 4 lattice points around a superblock.
    fn around(&self, [column, row]: [usize; 2]) -> [[Option<DVec3>; 4]; 4] {
        [0, 1, 2, 3].map(|down| [0, 1, 2, 3].map(|across| self.rays[row + down][column + across]))
    }

    /// The pixels that have rays are one rounded patch about the principal point. If that reached
    /// the superblock, it would hold one of the points around it, or lie among them.
    fn is_beyond_every_ray(&self, place: [usize; 2]) -> bool {
        let from_center = self.position(place) + 0.5 * STEP - self.projector.principal_point();
        self.around(place).as_flattened().iter().all(Option::is_none)
            && from_center.abs().max_element() > 2.0 * STEP
    }

    /// The points around a superblock, if a cubic through them is close enough.
    fn points_for_cubic(&self, place: [usize; 2]) -> Option<[[Vec3; 4]; 4]> {
        let points = self.around(place).map(|row| row.map(|ray| ray.unwrap_or(DVec3::NAN)));
        let halfway =
            |values: [DVec3; 4]| values.iter().zip(cubic(0.5)).map(|(&it, by)| it * by).sum();
        let [corner, right, below] =
            [points[1][1], points[1][2], points[2][1]].map(DVec3::normalize);
        // In a panorama's first rows the columns crowd together, so a pixel's longer side counts.
        let pixel = corner.distance(right).max(corner.distance(below)) / STEP;

        // In the middle, the errors across and down add up, and can cancel. On top there is only one.
        let trials = [(halfway(points.map(halfway)), [0.5, 0.5]), (halfway(points[1]), [0.5, 0.0])];
        let is_close = trials.into_iter().all(|(estimate, at): (DVec3, _)| {
            let exact = self.projector.ray(self.position(place) + DVec2::from(at) * STEP);
            exact.is_some_and(|it| it.normalize().distance(estimate.normalize()) < pixel / 4096.0)
        });
        is_close.then(|| points.map(|row| row.map(|point| point.as_vec3())))
    }

    fn find_exactly(&self, first: DVec2, rays: &mut Rays) {
        for (pixel, block, lane) in pixels() {
            let ray = self.projector.ray(first + pixel).map_or(Vec3::NAN, |ray| ray.as_vec3());
            three!(axis => rays[block][axis].0[lane] = bytemuck::cast(ray[axis]));
        }
    }
}

/// The centre of each pixel of a superblock, with its block and its lane in that.
fn pixels() -> impl Iterator<Item = (DVec2, usize, usize)> {
    (0..LANES * LANES).map(|index| {
        let (block, lane) = (index / LANES, index % LANES);
        let (x, y) = (block % 4 * 4 + lane % 4, block / 4 * 4 + lane / 4);
        (DVec2::new(x as f64, y as f64) + 0.5, block, lane)
    })
}

/// Evaluates the cubic through 4 x 4 `points`: along each of their rows first, and then down.
#[inline(always)]
fn interpolate<L: Lanes>(lanes: L, points: &[[Vec3; 4]; 4], rays: &mut Rays) {
    let [across, down] = &WEIGHTS;
    for (column, across) in across.iter().enumerate() {
        for axis in 0..3 {
            let by_row = each!(row in [0, 1, 2, 3] => {
                weigh(lanes, across, each!(k in [0, 1, 2, 3] => lanes.splat(points[row][k][axis])))
            });
            for (row, down) in down.iter().enumerate() {
                rays[4 * row + column][axis] = weigh(lanes, down, by_row).store();
            }
        }
    }
}

#[inline(always)]
fn weigh<L: Lanes>(lanes: L, weights: &[[f32; LANES]; 4], values: [Floats<L>; 4]) -> Floats<L> {
    let [a, b, c, d] = each!(k in [0, 1, 2, 3] => lanes.load(&weights[k]) * values[k]);
    (a + d) + (b + c)
}
