//! Renders one frame for all its takers: once per distinct target, and only what one of them wants.

use std::borrow::Borrow;

use trilane::film::Film;
use trilane::lens::CameraModel;
use trilane::{
    Buffers, Camera, DrawList, Outputs, ProjectionKind, Renderer, Scene, Shading, Shadows, Size,
};
use trilane_api::{Wants, abi};

use crate::Presentation;
use crate::lines::Lines;

/// What an [`Output`](crate::Output), or the host itself, wants of each frame.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Needs {
    size: Size,
    sample_aspect: f32,
    buffers: Outputs,
    list: bool,
    list_colors: bool,
    /// The touches that its buffers get.
    touches: Presentation,
}

impl Needs {
    /// Buffers for the host's own use, which [`Pass::buffers`] then has.
    pub fn buffers(size: Size, buffers: Outputs) -> Self {
        let touches = Presentation::default();
        Self { size, sample_aspect: 1.0, buffers, list: false, list_colors: false, touches }
    }

    /// The same, with the touches of a preview. [`Pass::buffers_for`] then has the buffers.
    #[must_use]
    pub fn presented(self, mut presentation: Presentation) -> Self {
        presentation.smooth &= !self.list;
        presentation.lines &= !self.list;
        let touches = presentation.for_buffers(self.buffers);
        Self { buffers: self.buffers | touches.inputs(), touches, ..self }
    }

    pub(crate) fn of_backend(
        size: Size,
        sample_aspect: f32,
        wants: Wants,
        presentation: Presentation,
    ) -> Self {
        let planes = [
            (Wants::LUMA, Outputs::LUMA),
            (Wants::COVERAGE, Outputs::COVERAGE),
            (Wants::DEPTH, Outputs::DEPTH),
            (Wants::OBJECT_IDS, Outputs::OBJECT_IDS),
            (Wants::FACE_IDS, Outputs::FACE_IDS),
            (Wants::NORMALS, Outputs::NORMALS),
            (Wants::RGBA, Outputs::RGBA),
        ];
        let wanted = planes.into_iter().filter(|&(plane, _)| wants.contains(plane));
        Self {
            size,
            sample_aspect,
            buffers: wanted.fold(Outputs::NONE, |all, (_, buffer)| all | buffer),
            list: wants.contains(Wants::DRAW_LIST),
            list_colors: wants.contains(Wants::DRAW_LIST | Wants::LIST_COLORS),
            touches: Presentation::default(),
        }
        .presented(presentation)
    }

    /// Whether colour is wanted in any form.
    pub fn has_color(&self) -> bool {
        self.list_colors || self.buffers.contains(Outputs::RGBA)
    }

    /// Whether the picture is drawn from the list, since no plane with one is wanted.
    pub fn draws_triangles(&self) -> bool {
        self.list && !self.buffers.intersects(Outputs::LUMA | Outputs::RGBA)
    }

    /// Whether colour is wanted only as one for each triangle, and not for each sample.
    pub fn colors_triangles(&self) -> bool {
        self.list_colors && !self.buffers.contains(Outputs::RGBA)
    }

    /// The number of samples across and down.
    pub fn size(&self) -> Size {
        self.size
    }

    /// The whole picture's width divided by its height, as it is seen.
    pub fn aspect(&self) -> f64 {
        f64::from(self.sample_aspect) * f64::from(self.size.width) / f64::from(self.size.height)
    }

    /// The camera as it is used for this target, whose samples may not be square.
    pub fn fit(&self, camera: &Camera) -> Camera {
        camera.with_pixel_aspect(camera.pixel_aspect * f64::from(self.sample_aspect))
    }

    fn shares_target(&self, other: &Self) -> bool {
        (self.size, self.sample_aspect, self.touches)
            == (other.size, other.sample_aspect, other.touches)
    }

    /// Both at once, for two that share a target.
    fn and(self, other: Self) -> Self {
        Self {
            buffers: self.buffers | other.buffers,
            list: self.list | other.list,
            list_colors: self.list_colors | other.list_colors,
            ..self
        }
    }
}

/// A renderer and the last frame that it rendered. Keep one per thread: it reuses its memory.
#[derive(Debug)]
pub struct Pass {
    renderer: Renderer,
    /// One for each distinct target of the last frame. Empty if that failed.
    targets: Vec<Needs>,
    /// In step with `targets`, and perhaps longer.
    pictures: Vec<Picture>,
    /// An effect of the last frame that no draw list can hold.
    unlisted_effect: Option<&'static str>,
    lines: Lines,
}

/// One target's part of a frame.
#[derive(Debug, Default)]
pub(crate) struct Picture {
    pub(crate) time: f64,
    pub(crate) intrinsics: abi::Intrinsics,
    pub(crate) buffers: Buffers,
    pub(crate) list: DrawList,
}

impl Pass {
    /// A pass that draws with `renderer`.
    pub fn new(renderer: Renderer) -> Self {
        let (targets, pictures, lines) = Default::default();
        Self { renderer, targets, pictures, unlisted_effect: None, lines }
    }

    /// Renders the frame at `time` of a shot, which gives the scene and camera at any time.
    pub fn render<S: Borrow<Scene>, E: From<trilane::Error>>(
        &mut self,
        shot: impl FnMut(f64) -> Result<(S, Camera), E>,
        time: f64,
        film: &Film,
        needs: &[Needs],
    ) -> Result<(), E> {
        self.targets.clear();
        for needs in needs {
            match self.targets.iter_mut().find(|target| target.shares_target(needs)) {
                Some(target) => *target = target.and(*needs),
                None => self.targets.push(*needs),
            }
        }
        trilane::with_default_float_mode(|| self.render_targets(shot, time, film))
            .inspect_err(|_| self.targets.clear())
    }

    /// Renders a scene that does not move, at time 0 and on plain film.
    pub fn render_still(
        &mut self,
        scene: &Scene,
        camera: &Camera,
        needs: &[Needs],
    ) -> crate::Result<()> {
        self.render(|_| Ok((scene, *camera)), 0.0, &Film::default(), needs)
    }

    fn render_targets<S: Borrow<Scene>, E: From<trilane::Error>>(
        &mut self,
        mut shot: impl FnMut(f64) -> Result<(S, Camera), E>,
        time: f64,
        film: &Film,
    ) -> Result<(), E> {
        self.allocate()?;
        let (scene, camera) = shot(time)?;
        let scene = scene.borrow();
        self.unlisted_effect = unlisted_effect(scene, &camera, film);
        for (needs, picture) in self.targets.iter().zip(&mut self.pictures) {
            picture.time = time;
            picture.intrinsics = intrinsics(&needs.fit(&camera), needs.size, film);
            if needs.list {
                let straight = needs.fit(&camera).with_model(CameraModel::Pinhole);
                let draw = if needs.list_colors {
                    Renderer::draw_list_in_color
                } else {
                    Renderer::draw_list
                };
                draw(&mut self.renderer, scene, &straight, needs.size, &mut picture.list)?;
            }
            if needs.buffers == Outputs::NONE {
                continue;
            }
            let fitted = |at: f64| {
                let (moment, camera) = match at == time {
                    true => (Moment::Now(scene), camera),
                    false => shot(at).map(|(scene, camera)| (Moment::Other(scene), camera))?,
                };
                Ok::<_, E>((
                    if needs.touches.smooth { moment.smoothed() } else { moment },
                    needs.fit(&camera),
                ))
            };
            self.renderer.develop(film, fitted, time, &mut picture.buffers)?;
            if needs.touches.has_sheen() {
                needs.touches.add_sheen(&mut picture.buffers);
            }
            needs.touches.draw_outline(&mut picture.buffers);
            let is_sharp = !film.blurs() && !distorts(&camera, film) && !measures_range(&camera);
            if needs.touches.lines && is_sharp {
                let (renderer, camera) = (&mut self.renderer, needs.fit(&camera));
                let shares =
                    self.lines.find(renderer, scene, &camera, needs.size, film.supersample)?;
                needs.touches.draw_lines(&mut picture.buffers, shares);
            }
        }
        Ok(())
    }

    /// Gives each target a picture with exactly its buffers, in the memory that it had.
    fn allocate(&mut self) -> trilane::Result<()> {
        self.pictures.resize_with(self.pictures.len().max(self.targets.len()), Picture::default);
        for (needs, picture) in self.targets.iter().zip(&mut self.pictures) {
            picture.buffers.resize(needs.size, needs.buffers)?;
        }
        Ok(())
    }

    /// The last frame's buffers of this size with square pixels, if it had any.
    pub fn buffers(&self, size: Size) -> Option<&Buffers> {
        self.buffers_for(Needs::buffers(size, Outputs::NONE))
    }

    /// The last frame's buffers for these needs, if they were among its own.
    pub fn buffers_for(&self, needs: Needs) -> Option<&Buffers> {
        Some(&self.pictures[self.place_of(needs)?].buffers)
    }

    /// Whether nothing showed in any buffer or list of the last frame.
    pub fn is_blank(&self) -> bool {
        self.targets.iter().zip(&self.pictures).all(|(needs, picture)| {
            let Picture { buffers, list, .. } = picture;
            let is_empty = |layer| repeats(buffers.bytes(layer), layer.empty());
            (!needs.list || list.is_empty()) && buffers.outputs().layers().all(is_empty)
        })
    }

    fn place_of(&self, needs: Needs) -> Option<usize> {
        let meets = |target: &Needs| target.shares_target(&needs) && target.and(needs) == *target;
        self.targets.iter().position(meets)
    }

    /// The picture for a backend, or why it cannot have one.
    pub(crate) fn picture(&mut self, needs: Needs) -> Result<(&Picture, &mut Renderer), String> {
        let place = self.place_of(needs).ok_or("the pass has not rendered what it needs")?;
        match self.unlisted_effect {
            Some(effect) if needs.draws_triangles() => {
                Err(format!("it draws triangles, so it cannot show {effect}"))
            }
            _ => Ok((&self.pictures[place], &mut self.renderer)),
        }
    }
}

impl From<Renderer> for Pass {
    fn from(renderer: Renderer) -> Self {
        Self::new(renderer)
    }
}

impl AsMut<Renderer> for Pass {
    fn as_mut(&mut self) -> &mut Renderer {
        &mut self.renderer
    }
}

/// Whether `bytes` are all `pixel`: the first pixel is, and each other equals the one before it.
fn repeats(bytes: &[u8], pixel: &[u8]) -> bool {
    bytes.strip_prefix(pixel).is_some_and(|rest| bytes.starts_with(rest))
}

fn intrinsics(camera: &Camera, size: Size, film: &Film) -> abi::Intrinsics {
    let trilane::Intrinsics { fx, fy, cx, cy, .. } = camera.intrinsics(size);
    let orthographic = (camera.projection.kind() == ProjectionKind::Orthographic).into();
    let is_plain = !distorts(camera, film) && camera.skew == 0.0 && !measures_range(camera);
    abi::Intrinsics { fx, fy, cx, cy, orthographic, distorted: (!is_plain).into() }
}

fn measures_range(camera: &Camera) -> bool {
    camera.depth_kind() == trilane::DepthKind::Range
}

/// A film's lens replaces the camera's.
fn distorts(camera: &Camera, film: &Film) -> bool {
    if film.distortion.is_some() { film.distorts() } else { camera.distorts() }
}

fn unlisted_effect(scene: &Scene, camera: &Camera, film: &Film) -> Option<&'static str> {
    let effects = [
        (film.blurs(), "motion blur"),
        (distorts(camera, film), "lens distortion"),
        (measures_range(camera) && camera.near.or(camera.far).is_some(), "limits on range"),
        (scene.shadows == Shadows::Pixel, "shadows per pixel, only per face"),
    ];
    effects.into_iter().find_map(|(is_used, name)| is_used.then_some(name))
}

/// Lets all targets share the scene at the frame's own time, which is made only once.
enum Moment<'a, S> {
    Now(&'a Scene),
    Other(S),
    Smoothed(Scene),
}

impl<S: Borrow<Scene>> Moment<'_, S> {
    fn smoothed(self) -> Self {
        let mut scene = Scene::clone(self.borrow());
        scene.shading = Shading::Smooth;
        Self::Smoothed(scene)
    }
}

impl<S: Borrow<Scene>> Borrow<Scene> for Moment<'_, S> {
    fn borrow(&self) -> &Scene {
        match self {
            Self::Now(scene) => scene,
            Self::Other(scene) => scene.borrow(),
            Self::Smoothed(scene) => scene,
        }
    }
}
