//! One file or stream in the making. It holds the host to the ABI's order of calls.

use std::io::Write;

use trilane::{Renderer, Size};
use trilane_api::Wants;

use crate::ffi::{Failure, Instance, Services};
use crate::{Backend, Error, Needs, Pass, Request, Result, Tolerance};

/// An opened backend and its sink. Dropping it abandons the job, and what the sink has been given
/// is then incomplete.
#[derive(Debug)]
pub struct Output<W> {
    backend: Backend,
    /// `None` once a call has failed.
    instance: Option<Instance>,
    sink: W,
    needs: Needs,
    frames: u64,
    drawn: u64,
}

/// What a backend says that it drew, to compare with the reference.
#[derive(Clone, Debug, PartialEq)]
pub struct Drawing {
    /// The size of the backend's target.
    pub size: Size,
    /// The brightness that it shows, 0 for background. It is empty if only colour is handed back.
    pub luma: Vec<f32>,
    /// The colours that it shows, if it has any.
    pub rgba: Option<Vec<[u8; 4]>>,
    /// The depth, if it has one.
    pub depth: Option<Vec<f32>>,
    /// How near to the reference it claims to be.
    pub tolerance: Tolerance,
}

impl<W: Write> Output<W> {
    pub(crate) fn open(backend: &Backend, request: &Request, mut sink: W) -> Result<Self> {
        let host = Services { sink: &mut sink, renderer: None };
        let instance = Instance::open(&backend.table, request, host).map_err(|why| match why {
            Failure::Backend(reason) => backend.refusal(reason),
            why => blame(backend, why),
        })?;
        let target = &instance.target;
        let size = Size::new(target.width, target.height);
        size.pixels().map_err(|error| backend.error(error.to_string()))?;
        if !(target.aspect.is_finite() && target.aspect > 0.0) {
            return Err(backend.error("its target's aspect must be finite and positive"));
        }
        if !request.presentation.offers().contains(Wants(target.wants)) {
            return Err(backend.error("it wants a part of the frame that this host does not have"));
        }
        let needs =
            Needs::of_backend(size, target.aspect, Wants(target.wants), request.presentation);
        let (backend, frames) = (backend.clone(), request.frames());
        Ok(Self { backend, instance: Some(instance), sink, needs, frames, drawn: 0 })
    }

    /// What a [`Pass`] must render for it.
    pub fn needs(&self) -> Needs {
        self.needs
    }

    /// Draws the next frame, which is the one that `pass` last rendered.
    pub fn draw(&mut self, pass: &mut Pass) -> Result<()> {
        let index = self.drawn;
        if index == self.frames {
            return Err(self.backend.error(format!("it was opened for only {index} frames")));
        }
        let (picture, renderer) =
            pass.picture(self.needs).map_err(|why| self.backend.error(why))?;
        self.call(Some(renderer), |instance, host| instance.draw(index, picture, host))?;
        self.drawn += 1;
        Ok(())
    }

    /// Asks for the frame just drawn, as the backend derives it from its own final form. `None`
    /// means that it hands nothing back.
    pub fn hand_back(&mut self, pass: &mut Pass) -> Result<Option<Drawing>> {
        if self.drawn == 0 {
            return Err(self.backend.error("it has drawn nothing to hand back"));
        }
        self.call(Some(pass.as_mut()), Instance::hand_back)
    }

    /// Completes the output once all its frames are drawn, and returns the flushed sink.
    pub fn finish(mut self) -> Result<W> {
        let (drawn, frames) = (self.drawn, self.frames);
        if drawn < frames {
            return Err(self.backend.error(format!("it has drawn {drawn} of its {frames} frames")));
        }
        self.call(None, Instance::finish)?;
        self.sink.flush().map_err(|cause| blame(&self.backend, Failure::Sink(cause)))?;
        Ok(self.sink)
    }

    fn call<T>(
        &mut self,
        renderer: Option<&mut Renderer>,
        call: impl FnOnce(&mut Instance, Services) -> Result<T, Failure>,
    ) -> Result<T> {
        let instance =
            self.instance.as_mut().ok_or_else(|| self.backend.error("it failed earlier"))?;
        call(instance, Services { sink: &mut self.sink, renderer }).map_err(|why| {
            self.instance = None;
            blame(&self.backend, why)
        })
    }
}

fn blame(backend: &Backend, failure: Failure) -> Error {
    match failure {
        Failure::Sink(cause) => Error::Write { backend: backend.name().to_owned(), cause },
        Failure::Backend(reason) => backend.error(reason),
    }
}
