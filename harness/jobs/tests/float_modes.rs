//! A caller's rounding or flush-to-zero mode changes no byte of a job, a reader or a writer.

#![cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]

use std::arch::asm;
use std::fmt::Debug;
use std::fs;
use std::num::NonZeroU32;
use std::path::{Path, PathBuf};

use trilane::glam::{DAffine3, DVec3};
use trilane::{Size, View};
use trilane_jobs::formats::{Array, CameraOptions, Cameras, MaterialDetail, rigid_pose, save_ply};
use trilane_jobs::shots::{Shot, Subject};
use trilane_jobs::{Export, Job, Layer, LoadedScene, ModelFile};

/// The default, and then rounding up, down and towards zero, and flushing to zero.
const MODES: [u32; 5] = if cfg!(target_arch = "x86_64") {
    [0x1f80, 0x5f80, 0x3f80, 0x7f80, 0x9fc0]
} else {
    [0, 1 << 22, 2 << 22, 3 << 22, 1 << 24]
};

#[expect(unsafe_code, reason = "Rust has no other way to change the mode")]
fn set_mode(mode: u32) {
    // SAFETY: it changes only this thread's arithmetic, as a library in C may.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("ldmxcsr [{}]", in(reg) &raw const mode, options(nostack));
        #[cfg(target_arch = "aarch64")]
        asm!("msr fpcr, {}", in(reg) u64::from(mode), options(nostack));
    }
}

/// Compares what `work` gives, and the files that it writes to its folder, in every mode.
#[track_caller]
fn assert_same_in_every_mode<T: Debug>(what: &str, work: impl Fn(&Path) -> T) {
    let outcomes = MODES.map(|mode| {
        let folder = tempfile::tempdir().unwrap();
        set_mode(mode);
        let result = work(folder.path());
        set_mode(MODES[0]);
        let mut paths = Vec::from_iter(fs::read_dir(&folder).unwrap().map(|it| it.unwrap().path()));
        paths.sort();
        (format!("{result:?}"), Vec::from_iter(paths.iter().map(|path| fs::read(path).unwrap())))
    });
    for (mode, outcome) in MODES.iter().zip(&outcomes) {
        assert!(*outcome == outcomes[0], "{what} differs in mode {mode:#x}");
    }
}

fn seed(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../.fuzz/seeds").join(name)
}

fn tilted() -> DAffine3 {
    DAffine3::from_axis_angle(DVec3::new(0.6, 0.0, 0.8), 0.7)
        * DAffine3::from_scale(DVec3::splat(1.3))
}

/// An OBJ file whose numbers no float holds exactly, and one of which is subnormal.
fn write_model(folder: &Path) -> PathBuf {
    let vertices = "v 0.1 1e-41 0.3 0.1 0.2 0.3\nv 1.7 0.1 0.2\nv 0.3 1.1 0.7\nv 0.9 0.4 1.9\n";
    fs::write(folder.join("a.obj"), format!("{vertices}f 1 2 3\nf 1 3 4\nf 2 4 3\n")).unwrap();
    folder.join("a.obj")
}

#[test]
fn a_job_writes_the_same_files() {
    let inputs = tempfile::tempdir().unwrap();
    let mut job = Job::model(write_model(inputs.path())).with_size(Size::new(24, 18));
    (job.view.views, job.view.normalize, job.speed.threads) = (NonZeroU32::new(2), true, Some(2));
    assert_same_in_every_mode("a job", |folder| {
        let mut job = job.clone().with_layer(Layer::Depth, folder.join("depth{}.png"));
        job.outputs.pictures =
            ["{}.png", "{}.svg", "a.gif", "a.txt"].map(|it| folder.join(it)).into();
        job.outputs.depth_pictures.push(folder.join("shaded{}.png"));
        job.outputs.saved_cameras = Some(folder.join("transforms.json"));
        job.run().unwrap();
        job.preview().unwrap()
    });
    assert_same_in_every_mode("a shot", |folder| {
        let subject = Subject::open(&job.input, &job.view, &()).unwrap();
        let (scene, camera) = Shot::new(&subject, &job.view, 1.5).unwrap().at(None, 0.0).unwrap();
        let views = [View::new(camera, Size::new(24, 16))];
        Export::new(&scene, &views).to_file(folder.join("a.html"), &()).unwrap();
        (camera, subject.presentation(&job.view.look, true))
    });
}

#[test]
fn every_model_reads_as_the_same_scene() {
    let inputs = tempfile::tempdir().unwrap();
    let seeds = "ply/ascii.ply ply/big-endian.ply stl/ascii.stl stl/binary.stl gltf/triangle.glb \
        three_mf/archive.3mf";
    for path in seeds.split(' ').map(seed).chain([write_model(inputs.path())]) {
        let mut file = ModelFile::new(&path);
        (file.pose, file.options.materials) = (Some(tilted()), MaterialDetail::Color);
        assert_same_in_every_mode(&path.to_string_lossy(), |folder| {
            let scene = LoadedScene::open(std::slice::from_ref(&file), &()).unwrap().scene;
            save_ply(&scene, folder.join("a.ply")).unwrap();
            (file.read(&()).unwrap().bounds(), scene.objects[0].mesh.appearance().clone())
        });
    }
}

#[test]
fn cameras_and_arrays_read_as_the_same_numbers() {
    let inputs = tempfile::tempdir().unwrap();
    let write = |name, bytes: &[u8]| fs::write(inputs.path().join(name), bytes).unwrap();
    write("cameras.txt", b"1 OPENCV 31 17 20.1 20.3 15.7 8.1 0.01 0.002 1e-310 0\n");
    write("images.txt", b"1 0.1 0.7 0.1 0.7 0.3 0.1 2.2 1 a.jpg\n\n");
    let options = CameraOptions { size: Some(Size::new(30, 21)), ..CameraOptions::default() };
    let files = ["transforms/nerfstudio.json", "transforms/camera_path.json"].map(seed);
    for path in files.into_iter().chain([inputs.path().to_owned()]) {
        assert_same_in_every_mode(&path.to_string_lossy(), |folder| {
            let cameras = Cameras::open(&path, &options).unwrap();
            (cameras.save(folder.join("a.json"), |_| "a".into()).is_ok(), cameras.views)
        });
    }
    let scaled = tilted();
    assert_same_in_every_mode("a pose", |_| rigid_pose(scaled).unwrap());

    let header =
        b"\x93NUMPY\x01\x00\x37\x00{'descr': '<f4', 'fortran_order': False, 'shape': (1,)}";
    write("a.npy", &[&header[..], &1_u32.to_le_bytes()].concat());
    assert_same_in_every_mode("an array", |_| Array::open(inputs.path().join("a.npy")).unwrap());
}
