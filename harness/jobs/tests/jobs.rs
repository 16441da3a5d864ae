//! What a program can do with a job and the command cannot. The command's tests cover the rest.

use std::fs;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU64, Ordering};

use trilane::lens::CameraModel;
use trilane::{Size, View};
use trilane_jobs::{Demo, Error, Export, Input, Job, Layer, Message, Observer, Sphere, Viewpoint};

const TRIANGLE: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";

/// Keeps the notes, and cancels after three steps.
#[derive(Default)]
struct Impatient {
    notes: Mutex<Vec<String>>,
    steps: AtomicU64,
}

impl Observer for Impatient {
    fn note(&self, note: &Message) {
        self.notes.lock().unwrap().push(note.to_string());
    }

    fn advance(&self) {
        self.steps.fetch_add(1, Ordering::Relaxed);
    }

    fn is_cancelled(&self) -> bool {
        self.steps.load(Ordering::Relaxed) >= 3
    }
}

fn small_cube() -> Job {
    Job::new(Input::Demo(Demo::Cube)).with_size(Size::new(16, 12))
}

#[test]
fn a_cancelled_job_leaves_only_the_first_frames() {
    for threads in [1, 4] {
        let folder = tempfile::tempdir().unwrap();
        let mut job = small_cube()
            .with_picture(folder.path().join("all.gif"))
            .with_layer(Layer::Depth, folder.path().join("{}.npy"));
        (job.view.time.duration, job.speed.threads) = (Some(10.0), Some(threads));
        assert!(matches!(job.run_with(&Impatient::default()), Err(Error::Cancelled(_))));
        let count = fs::read_dir(&folder).unwrap().count();
        assert!(if threads == 1 { count == 3 } else { count < 3 + threads }, "{count}");
        assert!((0..count).all(|frame| folder.path().join(format!("{frame:06}.npy")).exists()));
    }
}

#[test]
fn errors_have_kinds_and_name_fields() {
    let folder = tempfile::tempdir().unwrap();
    let model = folder.path().join("cut.obj");
    assert!(matches!(Job::model(&model).preview(), Err(Error::NotFound(_))));
    assert!(matches!(Job::model(&model).run(), Err(Error::WrongCall(_))));

    fs::write(&model, format!("{TRIANGLE}f 1 2")).unwrap();
    let Err(Error::Failed(message)) = Job::model(&model).preview() else { panic!() };
    assert!(message.to_string().ends_with("(`salvage` reads what there is)"), "{message}");
    assert!(message.spelled(str::to_uppercase).ends_with("(SALVAGE reads what there is)"));

    let mut job = Job::model(&model).with_cameras("transforms.json");
    job.view.time.turntable = true;
    assert_eq!(job.preview().unwrap_err().to_string(), "`cameras` cannot be used with `turntable`");
}

#[test]
fn notes_go_to_the_observer() {
    let (folder, observer) = (tempfile::tempdir().unwrap(), Impatient::default());
    let mut job = small_cube().with_layer(Layer::Mask, folder.path().join("mask.png"));
    job.view.look.ambient = Some(0.5);
    job.run_with(&observer).unwrap();
    assert_eq!(*observer.notes.lock().unwrap(), ["only a picture (`pictures`) shows `ambient`"]);
}

#[test]
fn an_export_has_the_bytes_of_a_job() {
    let folder = tempfile::tempdir().unwrap();
    let (scene, camera) = Demo::Cube.stage().unwrap().at(0.0).unwrap();
    let views = [View::new(camera, Size::new(16, 12))];
    let mut export = Export::new(&scene, &views);
    export.title = "cube".to_owned();
    for format in ["png", "svg", "html"] {
        let [of_job, own] =
            ["job", "own"].map(|stem| folder.path().join(format!("{stem}.{format}")));
        small_cube().with_picture(&of_job).run().unwrap();
        export.to_file(&own, &()).unwrap();
        let expected = fs::read(of_job).unwrap();
        assert!(fs::read(own).unwrap() == expected, "{format}");
        assert!(export.to_bytes(format, &()).unwrap() == expected, "{format}");
    }
    assert!(matches!(export.to_bytes("doc", &()), Err(Error::WrongCall(_))));
    assert!(matches!(Export::new(&scene, &[]).to_bytes("png", &()), Err(Error::WrongCall(_))));
}

#[test]
fn a_gzipped_model_is_named_without_both_extensions() {
    let folder = tempfile::tempdir().unwrap();
    // Compression is known by a file's first bytes, so plain text will do.
    let model = folder.path().join("part.obj.gz");
    fs::write(&model, TRIANGLE).unwrap();
    Job::model(model).with_picture(folder.path().join("{name}.png")).run().unwrap();
    assert!(folder.path().join("part.png").exists());
}

#[test]
fn panoramas_on_a_sphere_have_a_panoramas_size() {
    let mut viewpoint = Viewpoint::default();
    viewpoint.model = CameraModel::Equirectangular;
    assert_eq!(Sphere::default().views(1, &viewpoint).unwrap()[0].size, Size::new(1024, 512));
}
