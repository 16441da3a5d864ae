//! A backend, with the format and the options that it is opened with.

use std::io::{self, Write};

use trilane_registry::{Backend, Output, Registry, Request, Traits};
use trilane_support::Color;

use super::video;
use crate::error::require;
use crate::message::option;
use crate::{BackendOptions, Console, Error, Observer, Result, Setting};

pub(crate) struct Picture {
    pub backend: Backend,
    /// What the backend is asked to write, or empty for its own choice.
    pub format: String,
    options: Vec<(String, String)>,
    /// Whether that goes through ffmpeg.
    pub is_video: bool,
}

impl Picture {
    /// For a file of this `extension`, in lower case. That chooses the backend unless one is `chosen`.
    pub(crate) fn new(
        extension: &str,
        chosen: Option<Backend>,
        registry: &Registry,
        settings: &[Setting],
    ) -> Result<Self> {
        let is_claimed = chosen.as_ref().is_some_and(|chosen| claims(chosen, extension));
        let is_video = !is_claimed && video::EXTENSIONS.contains(&extension);
        let format = if is_video { video::SOURCE_FORMAT } else { extension }.to_owned();
        require!(
            chosen.is_some() || !format.is_empty(),
            "give it an extension such as .png, or a ",
            option("backend"),
        );
        let backend = chosen.map_or_else(|| registry.for_extension(&format), Ok)?;
        Ok(Self { options: Setting::all_for(&backend, settings), backend, format, is_video })
    }

    /// Its backend's own setting still comes later, and so counts.
    pub(crate) fn with_background(mut self, backends: &BackendOptions) -> Self {
        self.options.splice(..0, backends.background_for(&self.backend));
        self
    }

    /// Tells the backend, by the options that it declares for this, where its picture is shown.
    pub(super) fn suit(&mut self, console: &Console, shows_model: bool, observer: &dyn Observer) {
        // A pattern behind a model hides its outline from someone who only wants a look at it.
        if shows_model {
            self.decline("backdrop");
        }
        if console.is_dumb {
            let needs = |picture: &Self| {
                let request = Request::new(picture.backend.default_size());
                Some(picture.open(request, io::sink()).ok()?.needs())
            };
            let asked_for = needs(self);
            self.decline("escapes");
            if needs(self) != asked_for {
                let note = "this terminal obeys no escape sequences, so these are plain characters";
                observer.note(&note.into());
            }
        }
    }

    /// The user's own setting comes later, and so counts.
    fn decline(&mut self, key: &str) {
        if self.backend.options().iter().any(|option| option.key == key) {
            self.options.insert(0, (key.into(), "no".into()));
        }
    }

    /// Whether it may show colour. For text that depends on its options, so its backend is asked.
    pub(super) fn takes_color(&self) -> bool {
        if !self.backend.traits().contains(Traits::CELLS) {
            return self.format != "npy";
        }
        let mut request = Request::new(self.backend.default_size());
        request.presentation.color = true;
        self.open(request, io::sink()).ok().is_none_or(|output| output.needs().has_color())
    }

    pub(super) fn claims(&self, extension: &str) -> bool {
        claims(&self.backend, extension)
    }

    /// `request` needs only its size, title and sequence.
    pub(crate) fn open<W: Write>(&self, request: Request, sink: W) -> Result<Output<W>> {
        let mut request =
            Request { format: self.format.clone(), options: self.options.clone(), ..request };
        request.presentation.outline = request.presentation.outline.and(self.background());
        self.backend.open(&request, sink).map_err(|error| self.explain(error, request))
    }

    /// The colour behind it, if it has one. In text, the option of that name is a character.
    fn background(&self) -> Option<[u8; 3]> {
        let declared = self.backend.options().iter().find(|option| option.key == "background");
        let declared = declared.filter(|_| !self.backend.traits().contains(Traits::CELLS))?;
        let given = self.options.iter().rfind(|(key, _)| *key == declared.key);
        let color: Color = given.map_or(&declared.default, |(_, value)| value).parse().ok()?;
        Some(color.0)
    }

    /// What our own backends refuse is a mistake in the call. Another's reasons could be any.
    fn explain(&self, error: trilane_registry::Error, request: Request) -> Error {
        let is_refusal = matches!(error, trilane_registry::Error::Refused { .. });
        if !is_refusal || self.backend.path().is_some() {
            return error.into();
        }
        let still = Request { sequence: None, ..request };
        let takes_stills = self.backend.open(&still, io::sink()).is_ok();
        let hint = if takes_stills { " (for a file apiece, put {} in the name)" } else { "" };
        Error::wrong_call(error, hint)
    }
}

pub(super) fn claims(backend: &Backend, extension: &str) -> bool {
    backend.extensions().iter().any(|claimed| claimed == extension)
}
