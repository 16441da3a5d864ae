//! The cells that boxes touch on one plane.

use super::levels::{CELL, Levels};
use crate::Bounds;
use crate::lanes::{Floats, Ints, LANES, Lanes, each, first_lanes, set_bits, three};
use crate::occlusion::footprint::Footprints;
use crate::pipeline::geometry::transform::Vectors;
use crate::rule::Uniforms;

/// A rectangle is widened by this many pixels, which is more than snapping moves a corner.
pub(crate) const MARGIN: f32 = 0.125;

/// Places are rounded to this many steps a pixel.
pub(crate) const STEPS: usize = 16;

/// A plane that triangles are drawn on. Its cells start at the corner of its window.
pub(crate) struct Plane {
    pub uniforms: Uniforms,
    /// From the world to (u, v, depth).
    pub rows: [[f32; 4]; 3],
}

impl Plane {
    pub(super) fn new(uniforms: Uniforms) -> Self {
        let (to_plane, scales) = (uniforms.world_to_plane, uniforms.focal.extend(1.0));
        let rows = std::array::from_fn(|row| {
            let exact = to_plane.matrix3.row(row).extend(to_plane.translation[row]) * scales[row];
            exact.as_vec4().to_array()
        });
        Self { uniforms, rows }
    }

    /// The column or the row of the cells that are nearest to places on an axis.
    #[inline(always)]
    pub(super) fn cells<L: Lanes>(&self, axis: usize, at: Floats<L>) -> Ints<L> {
        let [low, high] = self.uniforms.screen.window();
        let inside = at.max(low[axis]).min(high[axis] - 1.0) - low[axis];
        (inside * STEPS as f32).round() >> (STEPS * CELL).ilog2() as i32
    }

    /// Marks those of `boxes` that may show on it.
    #[inline(always)]
    pub(super) fn show<L: Lanes>(
        &self,
        lanes: L,
        levels: &Levels,
        boxes: &[Bounds],
        visible: &mut [bool],
    ) {
        let [low, high] = self.uniforms.screen.window();
        let (low, high) = (low.map(|at| at - MARGIN), high.map(|at| at + MARGIN));
        for (boxes, visible) in boxes.chunks(LANES).zip(visible.chunks_mut(LANES)) {
            let found = Footprints::new(&self.uniforms, &self.rows, load(lanes, boxes));
            let cells = each!(axis in [0, 1] => {
                each!(edge in [found.low[axis] - MARGIN, found.high[axis] + MARGIN] => {
                    self.cells(axis, edge).store::<[u32; LANES]>()
                })
            });
            let depths: [f32; LANES] = found.depth.store();
            for lane in set_bits(found.touching(low, high) & first_lanes(boxes.len())) {
                let window = each!(axis in [0, 1] => each!(end in [0, 1] => cells[axis][end][lane] as usize));
                visible[lane] |= levels.reaches(lanes, window, depths[lane]);
            }
        }
    }
}

/// The two corners of up to 16 boxes.
#[inline(always)]
fn load<L: Lanes>(lanes: L, boxes: &[Bounds]) -> [Vectors<L>; 2] {
    let mut rows = [[[0.0_f32; 4]; LANES]; 2];
    for (lane, Bounds { min, max }) in boxes.iter().take(LANES).enumerate() {
        rows[0][lane] = min.as_vec3().extend(0.0).to_array();
        rows[1][lane] = max.as_vec3().extend(0.0).to_array();
    }
    each!(side in [0, 1] => {
        let columns = lanes.rows_to_columns(|lane| bytemuck::cast(rows[side][lane]));
        three!(axis => columns[axis])
    })
}
