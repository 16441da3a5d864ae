//! One frame through several backends, and several threads into one output.

use std::cell::RefCell;
use std::ffi::CStr;
use std::io::Write;

use trilane::film::{Exposure, Film};
use trilane::lens::Distortion;
use trilane::{Engine, Outputs, Renderer, Shadows, Size};
use trilane_api::{Frame, Host, Setting, Target, Wants};
use trilane_registry::{Backend, Needs, Pass, Request, Result};

use crate::common::{FPS, Job, SIZE, reference, tangle};

/// Wants what its option says, and writes the length of each part that it is given.
struct Probe;

impl trilane_api::Backend for Probe {
    const NAME: &CStr = c"probe";
    const DESCRIPTION: &CStr = c"";
    const OPTIONS: &[Setting] = &[Setting::new(c"wants", c"0", c"")];

    fn open(request: &trilane_api::Request, _: &mut Host) -> trilane_api::Result<(Self, Target)> {
        Ok((Self, request.target(Wants(request.option("wants")?))))
    }

    fn draw(&mut self, frame: &Frame, host: &mut Host) -> trilane_api::Result<()> {
        let Frame { list, luma, coverage, depth, object_ids, face_ids, .. } = frame;
        let floats = [list.x[0], luma, coverage, depth].map(<[f32]>::len);
        let lengths = floats.into_iter().chain([object_ids.len(), face_ids.len()]);
        Ok(host.write_all(&lengths.map(|length| u8::from(length > 0)).collect::<Vec<_>>())?)
    }
}

#[test]
fn a_backend_is_given_exactly_what_it_wants() {
    let probe = |wants: u32| {
        Job::of(Backend::linked::<Probe>()).in_color().set("wants", &wants.to_string())
    };
    for wants in 0..=Wants::KNOWN.0 {
        let expected: Vec<_> = (0..6).map(|bit| (wants >> bit & 1) as u8).collect();
        assert_eq!(probe(wants).size(8, 8).bytes(), expected);
    }
    assert!(probe(Wants::KNOWN.0 + 1).error().contains("this host does not have"));
}

#[test]
fn outputs_that_share_a_pass_write_what_they_do_alone() {
    let jobs = ["image", "canvas", "svg", "tui"].map(|name| Job::new(name, ""));
    let mut outputs =
        jobs.each_ref().map(|job| job.backend.open(&job.request, Vec::new()).unwrap());
    let mut needs = outputs.each_ref().map(|output| output.needs()).to_vec();
    needs.push(Needs::buffers(SIZE, Outputs::DEPTH | Outputs::NORMALS));

    let (mut pass, mut times) = (Pass::new(Renderer::new()), Vec::new());
    let shot = |time| {
        times.push(time);
        Result::<_>::Ok(tangle(time))
    };
    pass.render(shot, 0.0, &Film::default(), &needs).unwrap();
    outputs.iter_mut().for_each(|output| output.draw(&mut pass).unwrap());

    assert_eq!(times, [0.0]);
    for (job, output) in jobs.iter().zip(outputs) {
        assert!(output.finish().unwrap() == job.bytes(), "{}", job.backend.name());
    }
    let buffers = pass.buffers(SIZE).unwrap();
    let of_backends = Outputs::LUMA | Outputs::COVERAGE;
    assert_eq!(buffers.outputs(), Outputs::DEPTH | Outputs::NORMALS | of_backends);
    assert!(buffers.depth() == reference(&tangle(0.0), SIZE).depth());
    assert!(pass.buffers(Size::new(3, 3)).is_none());
    assert_eq!(needs[3].aspect(), 0.5 * 97.0 / 61.0);
}

#[test]
fn a_blank_frame_is_told_from_whatever_was_rendered() {
    let (mut pass, (scene, camera)) = (Pass::new(Renderer::new()), tangle(0.0));
    let list = Job::new("svg", "").backend.open(&Request::new(SIZE), Vec::new()).unwrap().needs();
    let buffers = [Outputs::DEPTH, Outputs::LUMA, Outputs::FACE_IDS, Outputs::NORMALS];
    for needs in buffers.map(|outputs| Needs::buffers(SIZE, outputs)).into_iter().chain([list]) {
        pass.render_still(&scene, &camera, &[needs]).unwrap();
        assert!(!pass.is_blank(), "{needs:?}");
        pass.render_still(&scene, &camera.with_near(99.0), &[needs]).unwrap();
        assert!(pass.is_blank(), "{needs:?}");
    }
}

#[test]
fn an_output_takes_its_frames_from_any_pass_on_any_thread() {
    let job = Job::new("image", "gif").frames(4);
    let mut output = job.backend.open(&job.request, Vec::new()).unwrap();
    for frame in 0..4 {
        let draw = || {
            let mut pass = Pass::new(Renderer::with(Engine::best(), 1)?);
            let shot = |time| Result::<_>::Ok(tangle(time));
            pass.render(shot, f64::from(frame) / FPS, &job.film, &[output.needs()])?;
            output.draw(&mut pass)
        };
        std::thread::scope(|scope| scope.spawn(draw).join().unwrap().unwrap());
    }
    assert!(output.finish().unwrap() == job.bytes());
}

#[test]
fn each_frame_is_written_as_it_is_drawn() {
    struct Counter<'a>(&'a RefCell<usize>);
    impl Write for Counter<'_> {
        fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
            *self.0.borrow_mut() += bytes.len();
            Ok(bytes.len())
        }

        fn flush(&mut self) -> std::io::Result<()> {
            Ok(())
        }
    }

    let (mut pass, (scene, camera)) = (Pass::new(Renderer::new()), tangle(0.0));
    let formats = ["gif", "y4m", "npy"].map(|format| ("image", format));
    for (name, format) in formats.into_iter().chain([("canvas", ""), ("svg", ""), ("tui", "tui3d")])
    {
        let (job, written) = (Job::new(name, format).frames(3), RefCell::new(0));
        let mut output = job.backend.open(&job.request, Counter(&written)).unwrap();
        pass.render_still(&scene, &camera, &[output.needs()]).unwrap();
        for _ in 0..3 {
            written.take();
            output.draw(&mut pass).unwrap();
            assert!(written.take() > 500, "{name} held back a frame");
        }
    }
}

#[test]
fn a_host_that_breaks_the_order_of_calls_is_told() {
    let job = Job::new("tui", "txt");
    let open = || job.backend.open(&job.request, Vec::new()).unwrap();
    let (mut output, mut pass, (scene, camera)) = (open(), Pass::new(Renderer::new()), tangle(0.0));
    assert!(open().finish().unwrap_err().to_string().ends_with("0 of its 1 frames"));
    assert!(output.hand_back(&mut pass).is_err());

    pass.render_still(&scene, &camera, &[output.needs()]).unwrap();
    assert!(pass.render_still(&scene, &camera.with_near(-1.0), &[output.needs()]).is_err());
    assert!(output.draw(&mut pass).unwrap_err().to_string().contains("has not rendered"));

    pass.render_still(&scene, &camera, &[output.needs()]).unwrap();
    output.draw(&mut pass).unwrap();
    assert!(output.draw(&mut pass).unwrap_err().to_string().ends_with("only 1 frames"));
}

#[test]
fn a_backend_of_triangles_is_refused_what_it_cannot_show() {
    let svg = Job::new("svg", "svg");
    let blur = Film::default().with_exposure(Exposure::new(0.1));
    let barrel = Distortion { radial: [0.1, 0.0, 0.0, 0.0], ..Distortion::default() };
    assert!(svg.clone().film(blur).error().ends_with("cannot show motion blur"));
    let distorted = svg.clone().film(Film::default().with_distortion(barrel));
    assert!(distorted.error().ends_with("cannot show lens distortion"));
    let shadowed = |time| {
        let (mut scene, camera) = tangle(time);
        scene.shadows = Shadows::Pixel;
        (scene, camera)
    };
    assert!(svg.run(shadowed).unwrap_err().to_string().contains("shadows per pixel"));

    assert!(svg.clone().film(Film::default().with_supersample(2)).bytes() == svg.bytes());
    assert!(Job::new("image", "png").film(blur).bytes() != Job::new("image", "png").bytes());
}
