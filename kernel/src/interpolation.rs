//! From vertices to pixels and back, over a frame's triangle ids and barycentrics.
//!
//! ```
//! use trilane::interpolation::{Fragments, Onto};
//! use trilane::{Mesh, NO_ID, Object, Renderer, Scene};
//!
//! let positions = [[0.0, 0.0, 1.0], [1.0, 0.0, 1.0], [0.0, 1.0, 1.0]];
//! let scene = Scene::new([Object::new(Mesh::new(&positions, &[[0, 1, 2]])?)]);
//! // Two pixels of a frame of that scene.
//! let fragments = Fragments::new(&scene, &[0, NO_ID], &[[0.25, 0.5, 0.25], [0.0; 3]])?;
//! let renderer = &mut Renderer::new();
//!
//! let (mut heat, mut labels) = ([0.0; 2], [0; 2]);
//! fragments.interpolate(renderer, &[4.0_f32, 8.0, 0.0], &[0.0], &mut heat)?;
//! fragments.nearest(renderer, &[7, 8, 9], &[-1], &mut labels)?;
//! assert_eq!((heat, labels), ([5.0, 0.0], [8, -1]));
//!
//! let (mut sums, mut weights) = ([0.0; 3], [0.0; 3]);
//! fragments.accumulate(renderer, &heat, 1, Onto::Vertices, &mut sums, &mut weights)?;
//! assert_eq!((sums, weights), ([1.25, 2.5, 1.25], [0.25, 0.5, 0.25]));
//! # Ok::<(), trilane::Error>(())
//! ```

use std::fmt;
use std::ops::{Add, Mul};

use crate::error::{require, require_length};
use crate::{NO_ID, Renderer, Result, Scene, with_default_float_mode};

/// A thread takes so many pixels at a time: some tens of microseconds of work.
const PIXELS_PER_JOB: usize = 16_384;

/// When summing, every thread reads every pixel's id. That pays for so many channels of its own.
const CHANNELS_PER_THREAD: usize = 4;

/// Calls `$work` with a number of channels that the compiler knows, if it is a common one.
macro_rules! unrolled {
    ($channels:ident => $work:expr) => {
        unrolled!($channels => $work; 1 2 3 4)
    };
    ($channels:ident => $work:expr; $($common:literal)*) => {
        match $channels {
            $($common => { let $channels = $common; $work })*
            _ => $work,
        }
    };
}

/// What pixels are summed on to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Onto {
    /// The three corners, each weighed by its barycentric. A negative one counts as 0, and the others
    /// are then scaled to add up to 1. But for that, it is the reverse of [`Fragments::interpolate`].
    #[default]
    Vertices,
    /// The corner with the greatest barycentric: the reverse of [`Fragments::nearest`].
    NearestVertex,
    /// The triangle. This needs no barycentrics.
    Triangles,
}

/// The place on a scene that each pixel shows, for one picture or for many in a row.
///
/// Arrays have an entry for each of [`Scene::vertices`], of [`Scene::triangles`] or of the pixels,
/// and each entry has any number of channels. No result depends on the engine or the threads of
/// the [`Renderer`] that does the work.
pub struct Fragments<'a> {
    /// One for each object.
    parts: Vec<Part<'a>>,
    vertices: usize,
    triangles: usize,
    ids: &'a [u32],
    barycentrics: &'a [[f32; 3]],
    weights: Option<&'a [f32]>,
}

#[derive(Clone, Copy, Default)]
struct Part<'a> {
    first_triangle: usize,
    first_vertex: usize,
    triangles: &'a [[u32; 3]],
}

impl<'a> Fragments<'a> {
    /// Takes the two layers of a frame of `scene`. For [`Onto::Triangles`] alone, `barycentrics`
    /// may be empty.
    ///
    /// # Errors
    ///
    /// If an id is neither [`NO_ID`] nor one of the scene's.
    pub fn new(scene: &'a Scene, ids: &'a [u32], barycentrics: &'a [[f32; 3]]) -> Result<Self> {
        let (mut parts, mut vertices, mut triangles) = (Vec::new(), 0, 0);
        for mesh in scene.objects.iter().map(|object| &object.mesh) {
            let (first_triangle, first_vertex) = (triangles, vertices);
            parts.push(Part { first_triangle, first_vertex, triangles: mesh.triangles() });
            triangles += mesh.triangles().len();
            vertices += mesh.positions().len();
        }
        let needed = ids.iter().map(|id| id.wrapping_add(1)).max().unwrap_or(0);
        let requirement = "-1, or the index of one of the scene's triangles";
        require(needed as usize <= triangles, "every triangle id", requirement)?;
        Ok(Self { parts, vertices, triangles, ids, barycentrics, weights: None })
    }

    /// Gives each pixel a weight in [`Fragments::accumulate`]. One of weight 0 is left out,
    /// whatever it holds.
    ///
    /// # Errors
    ///
    /// If there is not one for each pixel.
    pub fn with_weights(self, weights: &'a [f32]) -> Result<Self> {
        require_length(weights.len(), self.ids.len(), "weights")?;
        Ok(Self { weights: Some(weights), ..self })
    }

    /// How many entries [`Fragments::accumulate`] has for its sums.
    pub fn count(&self, onto: Onto) -> usize {
        if onto == Onto::Triangles { self.triangles } else { self.vertices }
    }

    /// Gives each pixel `(w0·a + w1·b) + w2·c` of its corners' values, in `f32` or `f64`. A pixel
    /// that shows nothing gets `empty`, which has a value for each channel.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length.
    pub fn interpolate<T>(
        &self,
        renderer: &mut Renderer,
        per_vertex: &[T],
        empty: &[T],
        per_pixel: &mut [T],
    ) -> Result<()>
    where
        T: Copy + Send + Sync + From<f32> + Add<Output = T> + Mul<Output = T>,
    {
        self.fill(renderer, per_vertex, empty, per_pixel, |[a, b, c], [w0, w1, w2], pixel| {
            for (((value, &a), &b), &c) in pixel.iter_mut().zip(a).zip(b).zip(c) {
                *value = (T::from(w0) * a + T::from(w1) * b) + T::from(w2) * c;
            }
        })
    }

    /// Gives each pixel the values of the corner with the greatest barycentric, or of the first of
    /// equals. It is for labels, which must not be mixed. `empty` is as in
    /// [`Fragments::interpolate`].
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length.
    pub fn nearest<T: Copy + Send + Sync>(
        &self,
        renderer: &mut Renderer,
        per_vertex: &[T],
        empty: &[T],
        per_pixel: &mut [T],
    ) -> Result<()> {
        self.fill(renderer, per_vertex, empty, per_pixel, |corners, weights, pixel| {
            let len = pixel.len();
            pixel.copy_from_slice(&corners[greatest(weights)][..len]);
        })
    }

    /// Adds each pixel's values, times its share, to `sums`, and the share itself to `weights`.
    /// Their quotient is the mean of what was seen. Call it again to add more pictures.
    ///
    /// Every entry takes its pixels in order, in `f64`.
    ///
    /// # Errors
    ///
    /// If a slice has the wrong length. Nothing has then been added.
    pub fn accumulate<T: Copy + Sync + Into<f64>>(
        &self,
        renderer: &mut Renderer,
        per_pixel: &[T],
        channels: usize,
        onto: Onto,
        sums: &mut [f64],
        weights: &mut [f64],
    ) -> Result<()> {
        let (count, pool) = (self.count(onto), &mut renderer.pool);
        self.check(per_pixel.len(), channels, onto)?;
        require_length(sums.len(), count.saturating_mul(channels), "sums")?;
        require_length(weights.len(), count, "sums of weights")?;

        // Sharing out the entries, and not the pixels, keeps the order of every sum.
        let worth = channels.div_ceil(CHANNELS_PER_THREAD).min(self.ids.len() / PIXELS_PER_JOB);
        let threads = if pool.is_eager { pool.threads() } else { worth.clamp(1, pool.threads()) };
        let share = count.div_ceil(threads).max(1);
        let jobs = sums.chunks_mut(share * channels).zip(weights.chunks_mut(share)).enumerate();
        with_default_float_mode(|| {
            pool.for_each(jobs, |(job, (sums, weights))| {
                unrolled!(channels => self.sum(per_pixel, channels, onto, job * share, sums, weights));
            });
        });
        Ok(())
    }

    fn check(&self, values: usize, channels: usize, onto: Onto) -> Result<()> {
        require(channels > 0, "the number of channels", "1 or more")?;
        if onto != Onto::Triangles {
            require_length(self.barycentrics.len(), self.ids.len(), "barycentrics")?;
        }
        require_length(values, self.ids.len().saturating_mul(channels), "values of pixels")
    }

    /// Has `blend` make each pixel that shows a triangle from its corners' values and weights.
    fn fill<T: Copy + Send + Sync>(
        &self,
        renderer: &mut Renderer,
        per_vertex: &[T],
        empty: &[T],
        per_pixel: &mut [T],
        blend: impl Fn([&[T]; 3], [f32; 3], &mut [T]) + Sync,
    ) -> Result<()> {
        let (channels, share) = (empty.len(), renderer.pool.grain(PIXELS_PER_JOB));
        self.check(per_pixel.len(), channels, Onto::Vertices)?;
        let expected = self.vertices.saturating_mul(channels);
        require_length(per_vertex.len(), expected, "values of vertices")?;

        let places = self.ids.chunks(share).zip(self.barycentrics.chunks(share));
        let jobs = places.zip(per_pixel.chunks_mut(share.saturating_mul(channels)));
        with_default_float_mode(|| {
            renderer.pool.for_each(jobs, |((ids, barycentrics), pixels)| {
                let mut part = Part::default();
                unrolled!(channels => {
                    let places = ids.iter().zip(barycentrics);
                    for ((&id, &weights), pixel) in places.zip(pixels.chunks_exact_mut(channels)) {
                        if id == NO_ID {
                            pixel.copy_from_slice(&empty[..channels]);
                            continue;
                        }
                        let [a, b, c] = self.corners(&mut part, id);
                        let of = |vertex: usize| &per_vertex[vertex * channels..][..channels];
                        blend([of(a), of(b), of(c)], weights, pixel);
                    }
                });
            });
        });
        Ok(())
    }

    /// Sums on to the entries from `first` on, for as many as `weights` has.
    #[inline(always)]
    fn sum<T: Copy + Into<f64>>(
        &self,
        per_pixel: &[T],
        channels: usize,
        onto: Onto,
        first: usize,
        sums: &mut [f64],
        weights: &mut [f64],
    ) {
        let (mut part, pixels) = (Part::default(), per_pixel.chunks_exact(channels));
        for (pixel, (&id, values)) in self.ids.iter().zip(pixels).enumerate() {
            let weight = self.weights.map_or(1.0, |weights| f64::from(weights[pixel]));
            if id == NO_ID || weight == 0.0 {
                continue;
            }
            let mut add = |entry: usize, share: f64| {
                let entry = entry.wrapping_sub(first);
                let Some(total) = weights.get_mut(entry) else { return };
                *total += share;
                for (sum, &value) in sums[entry * channels..][..channels].iter_mut().zip(values) {
                    *sum += share * value.into();
                }
            };
            if onto == Onto::Triangles {
                add(id as usize, weight);
                continue;
            }
            let (corners, shares) = (self.corners(&mut part, id), self.barycentrics[pixel]);
            if onto == Onto::NearestVertex {
                add(corners[greatest(shares)], weight);
            } else {
                let shares = without_negatives(shares);
                (0..3).for_each(|corner| add(corners[corner], weight * shares[corner]));
            }
        }
    }

    /// A triangle's vertices. `part` remembers its object, which the next pixel mostly shows too.
    #[inline(always)]
    fn corners(&self, part: &mut Part<'a>, id: u32) -> [usize; 3] {
        let id = id as usize;
        if id.wrapping_sub(part.first_triangle) >= part.triangles.len() {
            *part = self.parts[self.parts.partition_point(|part| part.first_triangle <= id) - 1];
        }
        let [a, b, c] = part.triangles[id - part.first_triangle];
        [
            part.first_vertex + a as usize,
            part.first_vertex + b as usize,
            part.first_vertex + c as usize,
        ]
    }
}

impl fmt::Debug for Fragments<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Fragments({} pixels of {} triangles)", self.ids.len(), self.triangles)
    }
}

/// A negative share, as on a face that is seen edge-on, could put a mean far outside its values.
#[inline(always)]
fn without_negatives([a, b, c]: [f32; 3]) -> [f64; 3] {
    let shares = [f64::from(a), f64::from(b), f64::from(c)];
    if !((a < 0.0) | (b < 0.0) | (c < 0.0)) {
        return shares;
    }
    let kept @ [a, b, c] = shares.map(|share| share.max(0.0));
    let total = (a + b) + c;
    if total > 0.0 { kept.map(|share| share / total) } else { kept }
}

/// The corner with the greatest weight, or the first of equals.
#[inline(always)]
fn greatest([a, b, c]: [f32; 3]) -> usize {
    if c > a && c > b { 2 } else { usize::from(b > a) }
}
