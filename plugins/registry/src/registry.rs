//! The backends that a host knows.

use std::env::consts::DLL_EXTENSION;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

use crate::error::listed;
use crate::{Backend, Error, Result, Traits};

/// The built-in backends, and those discovered since.
#[derive(Debug)]
pub struct Registry {
    backends: Vec<Backend>,
    refused: Vec<Error>,
}

impl Registry {
    /// The built-in backends alone: `image`, `canvas`, `svg` and `tui`.
    pub fn new() -> Self {
        let backends = vec![
            Backend::linked::<trilane_image::Image>(),
            Backend::linked::<trilane_canvas::Canvas>(),
            Backend::linked::<trilane_svg::Svg>(),
            Backend::linked::<trilane_tui::Tui>(),
        ];
        Self { backends, refused: Vec::new() }
    }

    /// Loads every shared library in `folder`, by order of name, which runs its code. What cannot
    /// be loaded, or has a name that is taken, goes to [`Registry::refused`].
    pub fn discover(&mut self, folder: impl AsRef<Path>) {
        let folder = folder.as_ref();
        let libraries = libraries_in(folder).unwrap_or_else(|error| {
            self.refused.push(Error::Load { path: folder.into(), reason: error.to_string() });
            Vec::new()
        });
        for path in libraries {
            if let Err(error) = self.add(path) {
                self.refused.push(error);
            }
        }
    }

    /// Discovers each folder of `TRILANE_PLUGIN_PATH`, which is written like `PATH`. An empty entry
    /// is skipped, so that a stray separator never loads from the working directory.
    pub fn discover_from_env(&mut self) {
        let folders = env::var_os("TRILANE_PLUGIN_PATH").unwrap_or_default();
        for folder in env::split_paths(&folders).filter(|folder| !folder.as_os_str().is_empty()) {
            self.discover(folder);
        }
    }

    fn add(&mut self, path: PathBuf) -> Result<()> {
        let backend = Backend::load(&path)?;
        match self.backends.iter().find(|known| known.name() == backend.name()) {
            None => self.backends.push(backend),
            Some(known) if known.path() == backend.path() => {}
            Some(known) => {
                let reason = format!("another backend is already named {}", known.name());
                return Err(Error::Load { path, reason });
            }
        }
        Ok(())
    }

    /// The backends, built-in ones first.
    pub fn backends(&self) -> &[Backend] {
        &self.backends
    }

    /// Why each library or folder that was not discovered was refused.
    pub fn refused(&self) -> &[Error] {
        &self.refused
    }

    /// The backend of this name. What cannot be a name, such as `raster.so`, is loaded as a path.
    pub fn find(&self, name_or_path: impl AsRef<Path>) -> Result<Backend> {
        let path = name_or_path.as_ref();
        let Some(name) = path.to_str().filter(|name| name.chars().all(Backend::fits_name)) else {
            return Backend::load(path);
        };
        let found = self.backends.iter().find(|backend| backend.name() == name);
        found.cloned().ok_or_else(|| Error::UnknownBackend {
            name: name.to_owned(),
            known: listed(self.backends.iter().map(Backend::name)),
        })
    }

    /// The backend for standard output when none is named: the first that draws in a terminal.
    pub fn for_terminal(&self) -> Backend {
        let found =
            self.backends.iter().find(|backend| backend.traits().contains(Traits::TERMINAL));
        found.expect("a built-in backend does").clone()
    }

    /// The first backend that claims an extension, given in any case and without its dot.
    pub fn for_extension(&self, extension: &str) -> Result<Backend> {
        let extension = extension.to_lowercase();
        let found = self.backends.iter().find(|backend| backend.extensions().contains(&extension));
        found.cloned().ok_or_else(|| Error::UnknownExtension {
            extension,
            known: listed(self.backends.iter().flat_map(Backend::extensions).map(String::as_str)),
        })
    }
}

impl Default for Registry {
    fn default() -> Self {
        Self::new()
    }
}

fn libraries_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder)?.map(|entry| Ok(entry?.path()));
    let mut paths = entries.collect::<io::Result<Vec<_>>>()?;
    // A library built by hand is usually named `.so`, whatever the system's own custom.
    paths.retain(|path| path.extension().is_some_and(|end| end == DLL_EXTENSION || end == "so"));
    paths.sort();
    Ok(paths)
}
