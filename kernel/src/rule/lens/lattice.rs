//! The ray of each pixel of a picture.
//!
//! A pixel's ray takes a hundred nanoseconds or more to find, but changes smoothly. So rays are
//! found exactly every 16 pixels, and a cubic through 4 x 4 of those gives the ones between. The
//! cubic's rays in the middle of each square and of its top are taken back to pixels. Where one is off
//! by 1/4096 of a pixel, as near a fold or in a tiny picture, every ray of the square is found exactly.

use bytemuck::Zeroable;
use glam::{DVec2, DVec3};

use super::SUPERBLOCK;
use crate::Size;
use crate::lanes::{Floats, LANES, Lanes, Line, each, three};
use crate::lens::Projector;
use crate::pool::Pool;

const STEP: f64 = SUPERBLOCK as f64;

/// The block and lane of the corners of a square in a superblock, in reading order.
const SQUARE: [[usize; 2]; 4] = [[0, 15], [3, 12], [12, 3], [15, 0]];

/// The pixels from one of those corners to the next.
pub(super) const SQUARE_SIDE: f32 = 9.0;

/// The x, y and z of a superblock's rays.
#[derive(Zeroable)]
pub(super) struct Rays {
    /// Those of each block. Where there is none, or a plane has taken it, z is NaN.
    pub blocks: [[Line; 3]; LANES],
    /// In the first four lanes, those at the corners of a square, even outside the picture.
    pub square: [Line; 3],
    /// Its last column and row that are in the picture.
    pub last_pixel: [f32; 2],
}

/// The exact rays at the corners of a picture's superblocks, and of those around them.
pub(super) struct Lattice<'a> {
    projector: &'a Projector,
    size: Size,
    /// Row by row. Where there is none, it is NaN.
    rays: Vec<DVec3>,
    columns: usize,
}

/// The 4 x 4 lattice points around a superblock.
type Points<'a> = [&'a [DVec3]; 4];

/// For each of a superblock's four columns of blocks, the weights of the four lattice points in
/// each pixel; and then the same for its rows.
static WEIGHTS: [[[Line; 4]; 4]; 2] = {
    let (mut weights, mut entry) = ([[[Line([0; LANES]); 4]; 4]; 2], 0);
    while entry < 2 * 4 * 4 * LANES {
        let (axis, block, point, lane) = (entry / 256, entry / 64 % 4, entry / 16 % 4, entry % 16);
        let pixel = 4 * block + if axis == 0 { lane % 4 } else { lane / 4 };
        let weight = cubic((pixel as f64 + 0.5) / STEP)[point] as f32;
        weights[axis][block][point].0[lane] = weight.to_bits() as i32;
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
    pub(super) fn new(pool: &mut Pool, projector: &'a Projector, size: Size) -> Self {
        let [columns, rows] =
            [size.width, size.height].map(|side| (side as usize).div_ceil(SUPERBLOCK) + 3);
        let mut rays = vec![DVec3::NAN; columns * rows];
        pool.for_each(rays.chunks_mut(columns).enumerate(), |(row, rays)| {
            for (column, ray) in rays.iter_mut().enumerate() {
                *ray = projector.ray(position([column, row]) - STEP).unwrap_or(DVec3::NAN);
            }
        });
        Self { projector, size, rays, columns }
    }

    /// Fills in the rays of the superblock in a column and row, unless it plainly has none.
    #[inline(always)]
    pub(super) fn find_rays<L: Lanes>(&self, lanes: L, place: [usize; 2], rays: &mut Rays) -> bool {
        let (first, [column, row]) = (position(place), place);
        let room = DVec2::new(self.size.width.into(), self.size.height.into()) - first;
        if room.min_element() <= 0.0 {
            return false;
        }
        let points =
            each!(down in [0, 1, 2, 3] => &self.rays[(row + down) * self.columns + column..][..4]);
        if self.is_beyond_every_ray(first, points) {
            return false;
        }
        if self.is_cubic_close(first, points) {
            interpolate(lanes, points, &mut rays.blocks);
        } else {
            self.find_exactly(first, &mut rays.blocks);
        }
        for (corner, [block, lane]) in SQUARE.into_iter().enumerate() {
            three!(axis => rays.square[axis].0[corner] = rays.blocks[block][axis].0[lane]);
        }
        rays.last_pixel = (room.min(DVec2::splat(STEP)) - 1.0).as_vec2().into();
        if room.min_element() < STEP {
            for (_, block, lane) in pixels().filter(|(pixel, ..)| pixel.cmpgt(room).any()) {
                rays.blocks[block][2].0[lane] = bytemuck::cast(f32::NAN);
            }
        }
        true
    }

    /// The pixels that have rays are one rounded patch about the principal point. If that reached
    /// the superblock, it would hold one of the points around it, or lie among them.
    fn is_beyond_every_ray(&self, first: DVec2, points: Points) -> bool {
        let from_center = first + 0.5 * STEP - self.projector.principal_point();
        points.into_iter().flatten().all(|ray| ray.is_nan())
            && from_center.abs().max_element() > 2.0 * STEP
    }

    /// Whether a cubic through the points around a superblock is close enough to its rays.
    fn is_cubic_close(&self, first: DVec2, points: Points) -> bool {
        let halfway =
            |values: &[DVec3]| values.iter().zip(cubic(0.5)).map(|(&it, by)| it * by).sum();
        let rows: [DVec3; 4] = each!(row in [0, 1, 2, 3] => halfway(points[row]));
        let [corner, right, below] =
            each!(ray in [points[1][1], points[1][2], points[2][1]] => ray.normalize());
        // In a panorama's first rows the columns crowd together, so a pixel's longer side counts.
        let sides = DVec2::new(corner.distance(right), corner.distance(below));
        let is_close = |estimate: DVec3, at: DVec2| {
            let miss = self.projector.pixel(estimate).map(|it| (it - (first + at * STEP)) * sides);
            miss.is_some_and(|miss| miss.length() < sides.max_element() / 4096.0)
        };
        // In the middle, the errors across and down add up, and can cancel. On top there is only one.
        is_close(halfway(&rows), DVec2::splat(0.5)) && is_close(rows[1], 0.5 * DVec2::X)
    }

    fn find_exactly(&self, first: DVec2, rays: &mut [[Line; 3]; LANES]) {
        for (pixel, block, lane) in pixels() {
            let ray = self.projector.ray(first + pixel).unwrap_or(DVec3::NAN).as_vec3();
            three!(axis => rays[block][axis].0[lane] = bytemuck::cast(ray[axis]));
        }
    }
}

/// The top left corner of the superblock in a column and row of the picture.
fn position([column, row]: [usize; 2]) -> DVec2 {
    DVec2::new(column as f64, row as f64) * STEP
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
fn interpolate<L: Lanes>(lanes: L, points: Points, rays: &mut [[Line; 3]; LANES]) {
    let [across, down] = &WEIGHTS;
    for axis in 0..3 {
        let points =
            each!(row in [0, 1, 2, 3] => each!(k in [0, 1, 2, 3] => points[row][k][axis] as f32));
        for (column, across) in across.iter().enumerate() {
            let across = each!(k in [0, 1, 2, 3] => lanes.load_repeating(&across[k]));
            let by_row = each!(row in [0, 1, 2, 3] => sum(each!(k in [0, 1, 2, 3] => across[k] * points[row][k])));
            for (row, down) in down.iter().enumerate() {
                let terms = each!(k in [0, 1, 2, 3] => lanes.load(&down[k]) * by_row[k]);
                rays[4 * row + column][axis] = sum(terms).store();
            }
        }
    }
}

#[inline(always)]
fn sum<L: Lanes>([a, b, c, d]: [Floats<L>; 4]) -> Floats<L> {
    (a + d) + (b + c)
}
