//! `trilane render`.

use std::io::{self, IsTerminal};

use anyhow::Result;
use trilane::Size;
use trilane_jobs::{Console, Input, Job};

use crate::args::RenderArgs;
use crate::report::Reporter;
use crate::text;

/// The rows that are left below a picture, for the shell's prompt.
const PROMPT_ROWS: u32 = 2;

pub(crate) fn run(args: &RenderArgs) -> Result<()> {
    let mut job = Job::new(match args.each {
        true => Input::Each { models: args.scene.models.clone(), recursive: args.recursive },
        false => args.scene.input()?,
    });
    job.view = args.view.options()?;
    job.outputs = args.outputs.options();
    job.backends = args.backends.options();
    job.speed = args.speed.options();

    let outputs = &mut job.outputs;
    let saves = outputs.saved_cameras.is_some() || outputs.saved_mesh.is_some();
    let has_data = saves || !(outputs.layers.is_empty() && outputs.depth_pictures.is_empty());
    if outputs.pictures.is_empty() && (!has_data || job.backends.backend.is_some()) {
        outputs.pictures.push("-".into());
    }
    let is_on_terminal = job.writes_standard_output() && io::stdout().is_terminal();
    job.outputs.console = is_on_terminal.then(console);
    Ok(job.run_with(&Reporter::new(!is_on_terminal))?)
}

fn console() -> Console {
    let mut console = Console::default();
    console.room = text::terminal_size()
        .map(|size| Size::new(size.width, size.height.saturating_sub(PROMPT_ROWS).max(1)));
    console.is_dumb = text::is_dumb_terminal();
    console
}
