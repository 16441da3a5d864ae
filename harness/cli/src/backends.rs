//! `trilane backends`, and the backends and options that the other commands were given.

use anyhow::{Result, bail};
use trilane_registry::{Backend, Registry};

use crate::args::{BackendArgs, PluginArgs};
use crate::report::{line, note, require};

pub(crate) fn run(args: &PluginArgs) -> Result<()> {
    let registry = args.discover();
    for (index, backend) in registry.backends().iter().enumerate() {
        if index > 0 {
            line("")?;
        }
        describe(backend)?;
    }
    if !registry.refused().is_empty() {
        line("")?;
    }
    registry.refused().iter().try_for_each(|error| line(format_args!("refused: {error}")))
}

fn describe(backend: &Backend) -> Result<()> {
    let origin = backend.path().map_or("built in".into(), |path| path.to_string_lossy());
    line(format_args!("{} ({origin})", backend.name()))?;
    line(format_args!("  {}", backend.description()))?;
    if !backend.extensions().is_empty() {
        line(format_args!("  writes .{}", backend.extensions().join(" .")))?;
    }
    for option in backend.options() {
        let name = format!("{}.{}", backend.name(), option.key);
        let default = match option.default.as_str() {
            "" => String::new(),
            default => format!(" [default: {default}]"),
        };
        line(format_args!("  --set {name:<20} {}{default}", option.help))?;
    }
    Ok(())
}

impl PluginArgs {
    pub(crate) fn discover(&self) -> Registry {
        let mut registry = Registry::new();
        self.plugin_dir.iter().for_each(|folder| registry.discover(folder));
        registry.discover_from_env();
        registry
    }

    /// The registry for a job, which is told of every library that it will be without.
    pub(crate) fn registry(&self) -> Result<Registry> {
        if let Some(folder) = self.plugin_dir.iter().find(|folder| !folder.is_dir()) {
            bail!("{}: --plugin-dir names no folder", folder.display());
        }
        let registry = self.discover();
        registry.refused().iter().for_each(note);
        Ok(registry)
    }
}

impl BackendArgs {
    /// The backend that `--backend` names.
    pub(crate) fn chosen(&self, registry: &Registry) -> Result<Option<Backend>> {
        Ok(self.backend.as_ref().map(|name| registry.find(name)).transpose()?)
    }

    /// The keys and values that `--set` gives to one backend.
    pub(crate) fn options_for(&self, backend: &Backend) -> Vec<(String, String)> {
        let own = self.set.iter().filter(|setting| setting.backend == backend.name());
        own.map(|setting| (setting.key.clone(), setting.value.clone())).collect()
    }

    /// Refuses a `--set` that none of the backends in use would read.
    pub(crate) fn check_settings(&self, in_use: &[Backend]) -> Result<()> {
        for setting in &self.set {
            let (name, key) = (&setting.backend, &setting.key);
            let names = Vec::from_iter(in_use.iter().map(Backend::name));
            let instead = if names.is_empty() { "none".to_owned() } else { names.join(", ") };
            require!(
                names.contains(&name.as_str()),
                "--set {name}.{key} is for a backend that this run does not use (it uses {instead})"
            );
        }
        Ok(in_use
            .iter()
            .try_for_each(|backend| backend.check_options(&self.options_for(backend)))?)
    }
}
