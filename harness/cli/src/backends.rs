//! `trilane backends`.

use anyhow::Result;
use trilane_registry::Backend;

use crate::args::PluginArgs;
use crate::report::line;

pub(crate) fn run(args: &PluginArgs) -> Result<()> {
    let registry = args.options().discover();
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
