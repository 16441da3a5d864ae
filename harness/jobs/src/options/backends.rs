//! The backends that draw pictures, and their options.

use std::path::PathBuf;

use trilane_registry::{Backend, Registry, Traits};

use crate::error::require;
use crate::message::{message, option};
use crate::{Error, Observer, Result};

/// Which backends there are, and how they are set.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BackendOptions {
    /// A backend's name, or the path of a shared library. It takes the pictures whose extensions
    /// it claims, or all if it claims none. By default the extension chooses.
    pub backend: Option<PathBuf>,
    /// Options of the backends in use.
    pub settings: Vec<Setting>,
    /// What is behind the picture, for each backend that has a colour there: such as `white`,
    /// `#336699` or, in a PNG, `transparent`. A backend's own setting overrides it.
    pub background: Option<String>,
    /// Folders of more backends, beside those of `TRILANE_PLUGIN_PATH`. Loading runs their code.
    pub plugin_dirs: Vec<PathBuf>,
}

/// The value of one option of a backend.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Setting {
    /// The backend's name.
    pub backend: String,
    /// The option's name.
    pub key: String,
    /// Its value.
    pub value: String,
}

impl Setting {
    /// Such as `Setting::new("image", "background", "white")`.
    pub fn new(backend: &str, key: &str, value: &str) -> Self {
        Self { backend: backend.into(), key: key.into(), value: value.into() }
    }

    /// The keys and values among `settings` that are for `backend`.
    pub fn all_for(backend: &Backend, settings: &[Self]) -> Vec<(String, String)> {
        let own = settings.iter().filter(|setting| setting.backend == backend.name());
        own.map(|setting| (setting.key.clone(), setting.value.clone())).collect()
    }
}

impl BackendOptions {
    /// The built-in backends, and those that can be loaded from the folders.
    pub fn discover(&self) -> Registry {
        let mut registry = Registry::new();
        self.plugin_dirs.iter().for_each(|folder| registry.discover(folder));
        registry.discover_from_env();
        registry
    }

    /// The same, with a note of every library that was refused.
    ///
    /// # Errors
    ///
    /// If one of [`BackendOptions::plugin_dirs`] is no folder.
    pub fn registry(&self, observer: &dyn Observer) -> Result<Registry> {
        if let Some(folder) = self.plugin_dirs.iter().find(|folder| !folder.is_dir()) {
            let error = Error::NotFound(message![option("plugin_dirs"), " names no folder"]);
            return Err(error.at(folder.display()));
        }
        let registry = self.discover();
        registry.refused().iter().for_each(|error| observer.note(&error.to_string().into()));
        Ok(registry)
    }

    /// The backend that is named, if one is.
    ///
    /// # Errors
    ///
    /// If there is none of that name, or the library cannot be loaded.
    pub fn chosen(&self, registry: &Registry) -> Result<Option<Backend>> {
        Ok(self.backend.as_ref().map(|name| registry.find(name)).transpose()?)
    }

    /// The option by which `backend` takes [`BackendOptions::background`], if it does. In text, the
    /// option of that name is a character.
    pub fn background_for(&self, backend: &Backend) -> Option<(String, String)> {
        let declared = backend.options().iter().find(|option| option.key == "background");
        let declared = declared.filter(|_| !backend.traits().contains(Traits::CELLS))?;
        Some((declared.key.clone(), self.background.clone()?))
    }

    /// Checks that each setting has a reader among the backends `in_use`.
    ///
    /// # Errors
    ///
    /// If one is for another backend, or has a key that its backend lacks.
    pub fn check_settings(&self, in_use: &[Backend]) -> Result<()> {
        let names = Vec::from_iter(in_use.iter().map(Backend::name));
        require!(
            self.background.is_none() || in_use.iter().any(|it| self.background_for(it).is_some()),
            option("background"),
            " needs a picture that has a colour behind it, such as a png, gif, svg or html",
        );
        for Setting { backend, key, .. } in &self.settings {
            let instead = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            require!(
                names.contains(&backend.as_str()),
                option("settings"),
                format!(" {backend}.{key} is for a backend that this run does not use"),
                format!(" (it uses {instead})"),
            );
        }
        let check = |it: &Backend| it.check_options(&Setting::all_for(it, &self.settings));
        Ok(in_use.iter().try_for_each(check)?)
    }
}
