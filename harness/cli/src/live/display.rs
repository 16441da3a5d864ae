//! A backend that a live view is shown through, instead of the view's own cells.

use anyhow::Result;
use trilane::Size;
use trilane_jobs::{BackendOptions, Setting};
use trilane_registry::{Backend, Output, Presentation, Request, Traits};
use trilane_tui::Tui;

use crate::report::{Reporter, require};
use crate::text::pixels_of;

pub(super) struct Display {
    backend: Backend,
    options: Vec<(String, String)>,
}

impl Display {
    /// `None` stands for the view's own cells, which can be redrawn one by one.
    pub(super) fn chosen(options: &BackendOptions) -> Result<Option<Self>> {
        let named = match options.backend {
            Some(_) => options.chosen(&options.registry(&Reporter::default())?)?,
            None => None,
        };
        let backend = named.unwrap_or_else(Backend::linked::<Tui>);
        require!(
            backend.traits().contains(Traits::TERMINAL),
            "backend {} does not say that it draws in a terminal, so a live view cannot use it",
            backend.name()
        );
        options.check_settings(std::slice::from_ref(&backend))?;
        let background = options.background_for(&backend).into_iter();
        let options = background.chain(Setting::all_for(&backend, &options.settings)).collect();
        Ok(backend.path().is_some().then_some(Self { backend, options }))
    }

    /// The backend's size for a picture that takes so many cells.
    pub(super) fn size_for(&self, cells: Size) -> Size {
        if self.counts_cells() {
            cells
        } else {
            pixels_of(cells).unwrap_or(self.backend.default_size())
        }
    }

    pub(super) fn counts_cells(&self) -> bool {
        self.backend.traits().contains(Traits::CELLS)
    }

    /// Starts a still, in memory.
    pub(super) fn open(
        &self,
        size: Size,
        presentation: Presentation,
    ) -> trilane_jobs::Result<Output<Vec<u8>>> {
        let request = Request { options: self.options.clone(), presentation, ..Request::new(size) };
        Ok(self.backend.open(&request, Vec::new())?)
    }
}
