//! Six ready shapes, centred on the origin with their axis along y, and wound outward.
//!
//! Their faces are quads and triangles, numbered in order. Fewer than 3 rings or segments are
//! raised to 3. Each fails if a size is not finite and positive, or there are too many triangles.
//!
//! ```
//! let torus = trilane::primitives::torus(2.0, 0.5, 24, 12)?;
//! assert_eq!(torus.triangles().len(), 2 * 24 * 12);
//! # Ok::<(), trilane::Error>(())
//! ```

use std::f64::consts::{FRAC_PI_2, FRAC_PI_6, PI, TAU};

use crate::error::{require_positive, require_triangles};
use crate::{Mesh, MeshData, Result, with_default_float_mode};

/// A cube that reaches from `-half_size` to `half_size` on each axis.
pub fn cube(half_size: f64) -> Result<Mesh> {
    Shape::build(&[half_size], 12, |shape| {
        for z in [-half_size, half_size] {
            for (x, y) in [(-1.0, -1.0), (1.0, -1.0), (1.0, 1.0), (-1.0, 1.0)] {
                shape.positions.push([x * half_size, y * half_size, z].map(|value| value as f32));
            }
        }
        for quad in
            [[0, 3, 2, 1], [4, 5, 6, 7], [0, 4, 7, 3], [1, 2, 6, 5], [0, 1, 5, 4], [3, 7, 6, 2]]
        {
            shape.face(&quad);
        }
    })
}

/// A sphere of `rings` bands from pole to pole, each of `segments` faces.
pub fn sphere(radius: f64, rings: u32, segments: u32) -> Result<Mesh> {
    let (rings, segments) = (rings.max(3), segments.max(3));
    Shape::build(&[radius], grid_triangles(rings - 1, segments), |shape| {
        let top = shape.vertex(0.0, 0.0, radius);
        for ring in 1..rings {
            let (sin, cos) = libm::sincos(FRAC_PI_2 - PI * f64::from(ring) / f64::from(rings));
            for j in 0..segments {
                shape.vertex(radius * cos, turn(j, segments), radius * sin);
            }
        }
        let bottom = shape.vertex(0.0, 0.0, -radius);

        let at = |ring: u32, j: u32| 1 + (ring - 1) * segments + j % segments;
        for ring in 0..rings {
            for j in 0..segments {
                if ring == 0 {
                    shape.face(&[top, at(1, j + 1), at(1, j)]);
                } else if ring == rings - 1 {
                    shape.face(&[bottom, at(ring, j), at(ring, j + 1)]);
                } else {
                    shape.face(&[
                        at(ring, j),
                        at(ring, j + 1),
                        at(ring + 1, j + 1),
                        at(ring + 1, j),
                    ]);
                }
            }
        }
    })
}

/// A closed cylinder of `segments` sides.
pub fn cylinder(radius: f64, height: f64, segments: u32) -> Result<Mesh> {
    let segments = segments.max(3);
    Shape::build(&[radius, height], grid_triangles(2, segments), |shape| {
        for j in 0..segments {
            shape.vertex(radius, turn(j, segments), -0.5 * height);
            shape.vertex(radius, turn(j, segments), 0.5 * height);
        }
        let bottom = shape.vertex(0.0, 0.0, -0.5 * height);
        let top = shape.vertex(0.0, 0.0, 0.5 * height);
        for j in 0..segments {
            let (this, next) = (2 * j, 2 * ((j + 1) % segments));
            shape.face(&[this, this + 1, next + 1, next]);
            shape.face(&[bottom, this, next]);
            shape.face(&[top, next + 1, this + 1]);
        }
    })
}

/// A closed cone of `segments` sides, pointing up.
pub fn cone(radius: f64, height: f64, segments: u32) -> Result<Mesh> {
    let segments = segments.max(3);
    Shape::build(&[radius, height], grid_triangles(1, segments), |shape| {
        for j in 0..segments {
            shape.vertex(radius, turn(j, segments), -0.5 * height);
        }
        let apex = shape.vertex(0.0, 0.0, 0.5 * height);
        let bottom = shape.vertex(0.0, 0.0, -0.5 * height);
        for this in 0..segments {
            let next = (this + 1) % segments;
            shape.face(&[apex, next, this]);
            shape.face(&[bottom, this, next]);
        }
    })
}

/// A pyramid on a triangle whose corners are `radius` from the axis.
pub fn pyramid(radius: f64, height: f64) -> Result<Mesh> {
    Shape::build(&[radius, height], 4, |shape| {
        for j in 0..3 {
            shape.vertex(radius, turn(j, 3) + FRAC_PI_6, -0.5 * height);
        }
        let apex = shape.vertex(0.0, 0.0, 0.5 * height);
        for triangle in [[apex, 1, 0], [apex, 2, 1], [apex, 0, 2], [0, 1, 2]] {
            shape.face(&triangle);
        }
    })
}

/// A tube of `tube_radius` bent into a circle of `radius`, with `rings` faces along it and
/// `segments` around it.
pub fn torus(radius: f64, tube_radius: f64, rings: u32, segments: u32) -> Result<Mesh> {
    let (rings, segments) = (rings.max(3), segments.max(3));
    Shape::build(&[radius, tube_radius], grid_triangles(rings, segments), |shape| {
        let at = |i: u32, j: u32| i % rings * segments + j % segments;
        for i in 0..rings {
            for j in 0..segments {
                let (sin, cos) = libm::sincos(turn(j, segments));
                shape.vertex(radius + tube_radius * cos, turn(i, rings), tube_radius * sin);
                shape.face(&[at(i, j), at(i, j + 1), at(i + 1, j + 1), at(i + 1, j)]);
            }
        }
    })
}

fn turn(step: u32, steps: u32) -> f64 {
    TAU * f64::from(step) / f64::from(steps)
}

fn grid_triangles(rows: u32, columns: u32) -> u64 {
    (u64::from(rows) * u64::from(columns)).saturating_mul(2)
}

#[derive(Default)]
struct Shape {
    positions: Vec<[f32; 3]>,
    triangles: Vec<[u32; 3]>,
    faces: Vec<u32>,
}

impl Shape {
    fn build(sizes: &[f64], triangles: u64, fill: impl FnOnce(&mut Self)) -> Result<Mesh> {
        sizes.iter().try_for_each(|&size| require_positive(size, "a primitive's size"))?;
        require_triangles(triangles)?;
        let mut shape = Self::default();
        with_default_float_mode(|| fill(&mut shape));
        let Self { positions, triangles, faces } = shape;
        Mesh::from_data(MeshData {
            positions,
            triangles,
            faces: Some(faces),
            ..MeshData::default()
        })
    }

    /// Adds a vertex at `radius` from the y axis, and returns its index.
    fn vertex(&mut self, radius: f64, angle: f64, y: f64) -> u32 {
        let (sin, cos) = libm::sincos(angle);
        self.positions.push([radius * cos, y, radius * sin].map(|value| value as f32));
        self.positions.len() as u32 - 1
    }

    fn face(&mut self, corners: &[u32]) {
        let face = self.faces.last().map_or(0, |last| last + 1);
        for pair in corners[1..].windows(2) {
            self.triangles.push([corners[0], pair[0], pair[1]]);
            self.faces.push(face);
        }
    }
}
