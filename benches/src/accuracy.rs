//! How right the pictures are: their coverage against llvmpipe's, and their depth against rays.

use anyhow::Result;
use trilane::glam::DVec3;
use trilane::{Buffers, EMPTY_DEPTH, Engine, Object, Outputs, Renderer};
use trilane_suite::Workload;
use trilane_suite::timer::quantile;

use crate::peers::{Eye, Layout, PeerKind, Setup, World};

/// Depths further apart than this share of their value belong to different surfaces. Ids cannot
/// tell, since coincident faces are one surface.
const SAME_SURFACE: f32 = 1e-3;

/// The result over all views of a workload.
#[derive(Clone, Debug, Default)]
pub struct Accuracy {
    /// The pixels that either side covers.
    pub covered: u64,
    /// Those that only one side covers, or in which they show different surfaces.
    pub differing: u64,
    /// The relative depth error of each of the others, sorted.
    errors: Vec<f64>,
}

impl Accuracy {
    /// Draws every view with trilane and with llvmpipe.
    pub fn measure(workload: &Workload, engine: Engine) -> Result<Self> {
        let size = workload.views[0].size;
        let mut llvmpipe = PeerKind::Llvmpipe.open(Setup::new(size, engine))?;
        let mut renderer = Renderer::with(engine, 1)?;
        let mut ours =
            Buffers::new(size, Outputs::DEPTH | Outputs::FACE_IDS | Outputs::OBJECT_IDS)?;
        // Now ids are indices: of the object in the scene, and of the triangle in its mesh.
        let mut scene = workload.prepare_again()?;
        scene.objects.iter_mut().for_each(|object| object.id = None);
        let mut accuracy = Self::default();
        for (index, view) in workload.views.iter().enumerate() {
            let eye = Eye::new(view)?;
            workload.motion.apply(index, &mut scene)?;
            renderer.render(&scene, &view.camera, &mut ours)?;
            llvmpipe.load(&World::new(&scene.objects, Layout::AsGiven)?);
            llvmpipe.draw(&eye);
            accuracy.add(&ours, &llvmpipe.depth()?, &scene.objects, &eye);
        }
        accuracy.errors.sort_unstable_by(f64::total_cmp);
        Ok(accuracy)
    }

    /// The relative error against an `f64` ray that this fraction of the agreeing pixels is within.
    pub fn depth_error(&self, fraction: f64) -> f64 {
        if self.errors.is_empty() { f64::NAN } else { quantile(&self.errors, fraction) }
    }

    fn add(&mut self, ours: &Buffers, theirs: &[f32], objects: &[Object], eye: &Eye) {
        let (rays, width) = (eye.rays(), eye.lens.size.width as usize);
        for (pixel, (&depth, &theirs)) in ours.depth().iter().zip(theirs).enumerate() {
            if depth == EMPTY_DEPTH && theirs == EMPTY_DEPTH {
                continue;
            }
            self.covered += 1;
            if (depth - theirs).abs() <= SAME_SURFACE * depth.min(theirs) {
                let direction = rays.transform_vector3(DVec3::new(
                    (pixel % width) as f64,
                    (pixel / width) as f64,
                    1.0,
                ));
                let object = &objects[ours.object_ids()[pixel] as usize];
                let exact =
                    distance_to_plane(rays.translation, direction, object, ours.face_ids()[pixel]);
                self.errors.push((f64::from(depth) / exact - 1.0).abs());
            } else {
                self.differing += 1;
            }
        }
    }
}

/// How many times `direction` it is from `origin` to the plane of one of the object's triangles.
fn distance_to_plane(
    origin: DVec3,
    direction: DVec3,
    Object { mesh, transform, .. }: &Object,
    triangle: u32,
) -> f64 {
    let corner = |index: u32| {
        transform.transform_point3(mesh.positions()[index as usize].map(f64::from).into())
    };
    let [a, b, c] = mesh.triangles()[triangle as usize].map(corner);
    let normal = (b - a).cross(c - a);
    normal.dot(a - origin) / normal.dot(direction)
}
