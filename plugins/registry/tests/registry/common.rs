//! Scenes, a short way to run a backend on them, and the reference to compare with.

use std::sync::Arc;

use trilane::film::Film;
use trilane::glam::{DAffine3, DVec3};
use trilane::{
    Buffers, Camera, EMPTY_DEPTH, Object, Outputs, Projection, Renderer, Scene, Size, primitives,
    reference,
};
use trilane_registry::{Backend, Drawing, Pass, Registry, Request, Result, Sequence};

pub(crate) const SIZE: Size = Size::new(97, 61);
pub(crate) const FPS: f64 = 10.0;
pub(crate) const BACKGROUND: [u8; 3] = [7, 12, 22];

pub(crate) type Shot = (Scene, Camera);

/// A torus that turns through a cube, above a floor that reaches behind the camera.
pub(crate) fn tangle(time: f64) -> Shot {
    let cube = Arc::new(primitives::cube(1.0).unwrap());
    let turn = trilane::transforms::euler(0.9 + time, 0.4, 0.3 * time);
    let floor = DAffine3::from_translation(DVec3::NEG_Y * 2.0)
        * DAffine3::from_scale(DVec3::new(3.0, 0.1, 9.0));
    let scene = Scene::new([
        Object::new(primitives::torus(1.5, 0.5, 20, 12).unwrap()).with_transform(turn),
        Object::new(cube.clone()).with_transform(trilane::transforms::euler(0.3, 0.5, 0.1)),
        Object::new(cube).with_transform(floor),
    ]);
    let projection = Projection::Perspective { fov_y: 0.9 };
    (scene, Camera::look_at_rh([1.0, 1.5, 5.5], [0.0; 3], [0.0, 1.0, 0.0], projection).unwrap())
}

pub(crate) fn built_in(name: &str) -> Backend {
    Registry::new().find(name).unwrap()
}

/// A backend and what to ask of it.
#[derive(Clone)]
pub(crate) struct Job {
    pub(crate) backend: Backend,
    pub(crate) request: Request,
    pub(crate) film: Film,
}

impl Job {
    pub(crate) fn new(name: &str, format: &str) -> Self {
        let request = Request { format: format.to_owned(), ..Request::new(SIZE) };
        Self { backend: built_in(name), request, film: Film::default() }
    }

    pub(crate) fn of(backend: Backend) -> Self {
        Self { backend, request: Request::new(SIZE), film: Film::default() }
    }

    pub(crate) fn size(mut self, width: u32, height: u32) -> Self {
        self.request.size = Size::new(width, height);
        self
    }

    pub(crate) fn frames(self, frames: u64) -> Self {
        self.sequence(frames, FPS)
    }

    pub(crate) fn sequence(mut self, frames: u64, fps: f64) -> Self {
        self.request.sequence = Some(Sequence { frames, fps });
        self
    }

    pub(crate) fn set(mut self, key: &str, value: &str) -> Self {
        self.request.options.push((key.to_owned(), value.to_owned()));
        self
    }

    pub(crate) fn in_color(mut self) -> Self {
        self.request.presentation.color = true;
        self
    }

    pub(crate) fn film(self, film: Film) -> Self {
        Self { film, ..self }
    }

    /// The output's bytes, and what was handed back for its last frame.
    pub(crate) fn run(&self, shot: impl Fn(f64) -> Shot) -> Result<(Vec<u8>, Option<Drawing>)> {
        let mut output = self.backend.open(&self.request, Vec::new())?;
        let mut pass = Pass::new(Renderer::new());
        for frame in 0..self.request.sequence.map_or(1, |sequence| sequence.frames) {
            let shot = |time| Result::<_>::Ok(shot(time));
            pass.render(shot, frame as f64 / FPS, &self.film, &[output.needs()])?;
            output.draw(&mut pass)?;
        }
        let drawing = output.hand_back(&mut pass)?;
        Ok((output.finish()?, drawing))
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        self.run(tangle).unwrap().0
    }

    pub(crate) fn text(&self) -> String {
        String::from_utf8(self.bytes()).unwrap()
    }

    pub(crate) fn error(&self) -> String {
        self.run(tangle).map(drop).unwrap_err().to_string()
    }

    /// Checks the still that it hands back against the reference, by its own tolerance.
    pub(crate) fn assert_hands_back(&self, shot: &Shot, at_most: f32) {
        let needs = self.backend.open(&self.request, Vec::new()).unwrap().needs();
        let drawing = self.run(|_| shot.clone()).unwrap().1.expect("a drawing");
        let expected = reference(&(shot.0.clone(), needs.fit(&shot.1)), needs.size());
        let pairs = drawing.luma.iter().zip(expected.luma());
        let misses = pairs.filter(|&(a, b)| (a - b).abs() > drawing.tolerance.luma).count();
        let allowed = (drawing.tolerance.outliers * drawing.luma.len() as f32).ceil() as usize;
        assert!(misses <= allowed, "{misses} samples miss: {:?}", self.request);
        assert!(drawing.tolerance.luma <= at_most, "{:?}", drawing.tolerance);
    }
}

pub(crate) fn reference((scene, camera): &Shot, size: Size) -> Buffers {
    let mut buffers = Buffers::new(size, Outputs::ALL).unwrap();
    reference::render(scene, camera, &mut buffers).unwrap();
    buffers
}

/// The reference's shades out of `brightest`, with `None` for the background.
pub(crate) fn shades(buffers: &Buffers, brightest: u16) -> Vec<Option<u16>> {
    let shade = |luma: f32| (luma.min(1.0) * f32::from(brightest)).round() as u16;
    let samples = buffers.luma().iter().zip(buffers.depth());
    samples.map(|(&luma, &depth)| (depth < EMPTY_DEPTH).then(|| shade(luma))).collect()
}

/// The reference in the default colours of the canvas and svg backends.
pub(crate) fn page_colors(buffers: &Buffers) -> Vec<[u8; 3]> {
    let lit = |shade| [112.0, 226.0, 255.0].map(|c| (c * f64::from(shade) / 255.0).round() as u8);
    shades(buffers, 255).into_iter().map(|shade| shade.map_or(BACKGROUND, lit)).collect()
}

/// The pixels whose eight neighbours are all of their own `kind`.
fn inner<K: PartialEq>(size: Size, kind: impl Fn(usize) -> K) -> impl Iterator<Item = usize> {
    let width = size.width as usize;
    (width + 1..size.pixels().unwrap().saturating_sub(width + 1)).filter(move |&pixel| {
        let rows = [pixel - width, pixel, pixel + width];
        rows.into_iter().flat_map(|at| at - 1..=at + 1).all(|other| kind(other) == kind(pixel))
    })
}

/// The share of the pixels away from any face's edge that are within 2 shades of the reference.
pub(crate) fn agreement(colors: &[[u8; 3]], buffers: &Buffers) -> f64 {
    let face = |pixel: usize| (buffers.object_ids()[pixel], buffers.face_ids()[pixel]);
    let (inner, expected) = (Vec::from_iter(inner(buffers.size(), face)), page_colors(buffers));
    let agreeing = inner.iter().filter(|&&pixel| within_two(colors[pixel], expected[pixel]));
    agreeing.count() as f64 / inner.len() as f64
}

/// The number of pixels inside the silhouette that show the background.
pub(crate) fn pinholes(colors: &[[u8; 3]], buffers: &Buffers) -> usize {
    let covered = |pixel: usize| buffers.depth()[pixel] < EMPTY_DEPTH;
    inner(buffers.size(), covered).filter(|&at| covered(at) && colors[at] == BACKGROUND).count()
}

pub(crate) fn within_two(a: [u8; 3], b: [u8; 3]) -> bool {
    a.into_iter().zip(b).all(|(a, b)| a.abs_diff(b) <= 2)
}

pub(crate) fn decode_png(file: &[u8]) -> (png::OutputInfo, Vec<u8>) {
    let mut reader = png::Decoder::new(std::io::Cursor::new(file)).read_info().unwrap();
    let mut samples = vec![0; reader.output_buffer_size().unwrap()];
    (reader.next_frame(&mut samples).unwrap(), samples)
}
