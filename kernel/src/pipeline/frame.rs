//! What every stage reads of a frame, and none writes.

use std::ops::Range;

use super::shade::channels::Channels;
use super::shade::shadow_map::Shadowing;
use crate::pool::Pool;
use crate::rule::{LensPlane, LightView, Placement, Solid, Uniforms};
use crate::scene::mesh::Needs;
use crate::{Mesh, Object, Scene};

/// Enough objects to be worth handing to another thread.
const OBJECTS_PER_JOB: usize = 256;

/// A scene on one plane. A frame has several only through a wide lens.
pub(crate) struct Frame<'a> {
    pub uniforms: &'a Uniforms,
    pub objects: &'a [Object],
    pub placed: &'a Placed,
    pub channels: Channels,
    /// What of the scene's materials this frame has to heed.
    pub needs: Needs,
    pub shadows: Option<Shadowing<'a>>,
    /// The samples on the plane, unless they are the centres of its pixels.
    pub lens: Option<&'a LensPlane>,
}

/// One object of a frame.
#[derive(Clone, Copy)]
pub(crate) struct Instance<'a> {
    pub index: usize,
    pub mesh: &'a Mesh,
    pub placement: &'a Placement,
    /// The place in scene order of its first triangle.
    pub first_triangle: usize,
}

impl<'a> Frame<'a> {
    /// A frame without shadows or a lens.
    pub(crate) fn new(
        uniforms: &'a Uniforms,
        scene: &'a Scene,
        placed: &'a Placed,
        channels: Channels,
        needs: Needs,
    ) -> Self {
        Self {
            uniforms,
            objects: &scene.objects,
            placed,
            channels,
            needs,
            shadows: None,
            lens: None,
        }
    }

    /// Whether shadows are cast on whole triangles, which then needs their indices and normals.
    #[inline(always)]
    pub(crate) fn has_face_shadows(&self) -> bool {
        self.shadows.as_ref().is_some_and(|shadows| shadows.lit_faces.is_some())
    }

    #[inline(always)]
    pub(crate) fn instance(&self, index: usize) -> Instance<'a> {
        Instance {
            index,
            mesh: &self.objects[index].mesh,
            placement: &self.placed.placements[index],
            first_triangle: self.placed.triangles.start(index),
        }
    }
}

/// A scene's objects as one view sees them.
#[derive(Default)]
pub(crate) struct Placed {
    pub placements: Vec<Placement>,
    /// What each is as a solid, if there are shadows.
    pub solids: Vec<Solid>,
    pub triangles: Numbering,
    /// Numbers the vectors of 16 group boxes.
    pub boxes: Numbering,
}

impl Placed {
    /// With `two_sided`, no object is culled by its facing.
    pub(crate) fn place(
        &mut self,
        pool: &mut Pool,
        scene: &Scene,
        uniforms: &Uniforms,
        two_sided: bool,
    ) {
        let objects = &scene.objects;
        self.triangles.count(objects.iter().map(|object| object.mesh.triangles().len()));
        self.boxes.count(objects.iter().map(|object| object.mesh.clusters().boxes.len()));
        self.placements.resize(objects.len(), Placement::default());
        let grain = pool.grain(OBJECTS_PER_JOB);
        pool.for_each(self.placements.chunks_mut(grain).enumerate(), |(job, chunk)| {
            for (index, placement) in (job * grain..).zip(chunk) {
                *placement = Placement::new(uniforms, &objects[index], index);
                if two_sided {
                    placement.culled_sign = 0.0;
                }
            }
        });
    }

    pub(crate) fn find_solids(&mut self, scene: &Scene, uniforms: &Uniforms, light: &LightView) {
        let placed = scene.objects.iter().zip(&self.placements);
        self.solids.clear();
        self.solids
            .extend(placed.map(|(object, placement)| light.solid(uniforms, object, placement)));
    }
}

/// Numbers the parts of all objects in one run, so that it can be cut into even jobs.
#[derive(Default)]
pub(crate) struct Numbering {
    /// The number of each object's first part, and then the total.
    starts: Vec<usize>,
}

impl Numbering {
    fn count(&mut self, counts: impl Iterator<Item = usize>) {
        let mut total = 0;
        self.starts.clear();
        self.starts.extend(counts.chain([0]).map(|count| {
            total += count;
            total - count
        }));
    }

    #[inline(always)]
    pub(crate) fn start(&self, object: usize) -> usize {
        self.starts[object]
    }

    /// The object that a part belongs to.
    pub(crate) fn owner(&self, number: usize) -> usize {
        self.starts.partition_point(|&start| start <= number).saturating_sub(1)
    }

    pub(crate) fn total(&self) -> usize {
        self.starts.last().copied().unwrap_or(0)
    }

    /// Each object that has parts among `numbers`, with the range of its own parts that those are.
    pub(crate) fn spans(
        &self,
        numbers: Range<usize>,
    ) -> impl Iterator<Item = (usize, Range<usize>)> {
        let first = self.owner(numbers.start);
        let objects = (first..).zip(self.starts[first..].windows(2));
        objects.take_while(move |(_, own)| own[0] < numbers.end).map(move |(object, own)| {
            (object, numbers.start.saturating_sub(own[0])..numbers.end.min(own[1]) - own[0])
        })
    }
}

/// The `job`th of `jobs` even parts of `0..total`.
pub(crate) fn share(total: usize, job: usize, jobs: usize) -> Range<usize> {
    let step = total.div_ceil(jobs);
    (job * step).min(total)..((job + 1) * step).min(total)
}
