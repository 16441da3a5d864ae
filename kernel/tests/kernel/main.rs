//! The kernel's tests, through its public API.
//!
//! The properties are seeded. `PROPTEST_RNG_SEED` chooses other cases, and `PROPTEST_CASES` more:
//!
//! ```sh
//! PROPTEST_CASES=1000000 cargo test --release -p trilane --test kernel light_frames
//! ```

mod alpha;
mod batches;
mod cameras;
mod color;
mod deferred;
mod distortion;
mod engines;
mod errors;
mod film;
mod flow;
mod interpolation;
mod meshes;
mod rasterization;
mod rule;
mod sensors;
mod shadows;
mod support;
mod time;
mod visible_boxes;
mod visible_points;
mod wide_lenses;
