//! A scene and views that are in memory, through a backend.

use std::path::Path;
use std::slice;

use trilane::{Scene, View, with_default_float_mode};
use trilane_registry::{Needs, Pass, Presentation, Request, Sequence};

use crate::error::require;
use crate::message::option;
use crate::observer::stop_if_cancelled;
use crate::render::{Picture, Template, Writer};
use crate::shots::DEFAULT_FPS;
use crate::{BackendOptions, Observer, Result, Speed, Unit};

/// Views of a scene, as one output of a backend: a still if there is one, or else a sequence.
///
/// ```
/// use trilane_jobs::Export;
/// use trilane_jobs::trilane::*;
///
/// let scene = Scene::new([Object::new(primitives::cube(1.0)?)]);
/// let projection = Projection::Perspective { fov_y: 1.0 };
/// let camera = Camera::look_at_rh([2.0, 3.0, 4.0], [0.0; 3], [0.0, 1.0, 0.0], projection)?;
/// let views = [View::new(camera, Size::new(64, 48))];
/// let svg = Export::new(&scene, &views).to_bytes("svg", &())?;
/// assert!(String::from_utf8_lossy(&svg).contains("<svg"));
/// # Ok::<(), trilane_jobs::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Export<'a> {
    /// What is drawn.
    pub scene: &'a Scene,
    /// The views, all of one size. A backend of text takes that as cells.
    pub views: &'a [View],
    /// The backend and its settings.
    pub backends: BackendOptions,
    /// A sequence's frames a second, by default 30.
    pub fps: f64,
    /// Shown by formats that have a title.
    pub title: String,
    /// The engine and the threads.
    pub speed: Speed,
}

impl<'a> Export<'a> {
    /// With every default.
    pub fn new(scene: &'a Scene, views: &'a [View]) -> Self {
        let (backends, title, speed) = Default::default();
        Self { scene, views, backends, fps: DEFAULT_FPS, title, speed }
    }

    /// Writes a file, whole or not at all, in the format of its extension.
    ///
    /// # Errors
    ///
    /// If no backend takes the format, the views or the settings, or the file cannot be written.
    pub fn to_file(&self, path: impl AsRef<Path>, observer: &dyn Observer) -> Result<()> {
        let path = path.as_ref();
        let (picture, request) = self.plan(&Template::new(path).extension(), observer)?;
        let mut writer = Writer::picture(path.to_owned(), &picture, request)?;
        self.draw(writer.needs(), observer, |pass| writer.write(pass))?;
        Ok(writer.finish()?.commit()?)
    }

    /// The bytes of a file with this extension. An empty one leaves it to the backend that is named.
    ///
    /// # Errors
    ///
    /// As [`Export::to_file`]. MP4 and QuickTime need a file.
    pub fn to_bytes(&self, extension: &str, observer: &dyn Observer) -> Result<Vec<u8>> {
        let (picture, request) = self.plan(&extension.to_lowercase(), observer)?;
        require!(!picture.is_video, "a video needs an ordinary file: y4m and gif do not");
        let mut output = picture.open(request, Vec::new())?;
        self.draw(output.needs(), observer, |pass| Ok(output.draw(pass)?))?;
        Ok(output.finish()?)
    }

    fn plan(&self, extension: &str, observer: &dyn Observer) -> Result<(Picture, Request)> {
        require!(!self.views.is_empty(), option("views"), " is empty");
        let (size, frames) = (self.views[0].size, self.views.len() as u64);
        let is_even = self.views.iter().all(|view| view.size == size);
        require!(is_even, "one file cannot hold ", option("views"), " of several sizes");
        let registry = self.backends.registry(observer)?;
        let chosen = self.backends.chosen(&registry)?;
        let picture = Picture::new(extension, chosen, &registry, &self.backends.settings)?;
        let picture = picture.with_background(&self.backends);
        self.backends.check_settings(slice::from_ref(&picture.backend))?;
        let sequence = (frames > 1).then_some(Sequence { frames, fps: self.fps });
        let presentation = Presentation::of(self.scene);
        Ok((
            picture,
            Request { title: self.title.clone(), sequence, presentation, ..Request::new(size) },
        ))
    }

    fn draw(
        &self,
        needs: Needs,
        observer: &dyn Observer,
        mut write: impl FnMut(&mut Pass) -> Result<()>,
    ) -> Result<()> {
        let mut pass = Pass::new(self.speed.renderer()?);
        observer.start(self.views.len() as u64, Unit::Views);
        for (number, view) in self.views.iter().enumerate() {
            stop_if_cancelled(observer)?;
            let shot = |_| Result::<_>::Ok((self.scene, view.camera));
            with_default_float_mode(|| {
                pass.render(shot, number as f64 / self.fps, &view.film, &[needs])?;
                write(&mut pass)
            })?;
            observer.advance();
        }
        Ok(())
    }
}
