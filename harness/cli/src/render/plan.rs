//! What a call asks for, apart from its subject: the frames, the outputs, and their sizes and names.

use std::path::{Path, PathBuf};

use anyhow::Result;
use trilane::film::Film;
use trilane::{Renderer, Size};
use trilane_formats::Claims;
use trilane_registry::Pass;
use trilane_tui::Style;

use super::outputs::{self, Output, Picture};
use super::template::Fields;
use crate::args::{LookArgs, RenderArgs};
use crate::report::{note, require, wrong_call};
use crate::stage::{DEFAULT_SIZE, Frame, Frames};
use crate::text;

const PREVIEW_SUPERSAMPLE: u32 = 3;
/// The samples that a run holds at once, unless one frame alone has more. It limits the default
/// smoothing of large pictures, and the number of frames that are rendered side by side.
const MOST_SAMPLES: u64 = 1 << 26;
/// Every name is checked against the others before the first is written.
const MOST_FILES: u64 = 1_000_000;
/// The rows that are left below a picture, for the shell's prompt.
const PROMPT_ROWS: u32 = 2;

pub(super) struct Plan<'a> {
    pub args: &'a RenderArgs,
    pub frames: Frames,
    pub groups: Vec<Group>,
    text_style: Style,
}

/// Outputs that share each render. No output's bytes depend on which others there are.
pub(super) struct Group {
    pub format: Format,
    pub outputs: Vec<Output>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Format {
    /// Unless a camera file has its own.
    size: Size,
    pub is_text: bool,
    /// `None` is a preview's, which depends on the size.
    supersample: Option<u32>,
}

impl Format {
    fn of_picture(output: &Output, picture: &Picture, args: &RenderArgs) -> Self {
        let is_text = picture.backend.name() == text::BACKEND;
        let terminal =
            text::terminal_size().filter(|_| is_text && output.name.is_standard_output());
        let room = terminal
            .map(|size| Size::new(size.width, size.height.saturating_sub(PROMPT_ROWS).max(1)));
        let is_preview =
            args.scene.demo.is_none() && !args.view.is_calibrated() && picture.format != "npy";
        Self {
            size: args.view.camera.size.or(room).unwrap_or(picture.backend.default_size()),
            is_text,
            supersample: args.view.look.supersample.or((!is_preview).then_some(1)),
        }
    }

    /// The samples along each side of a pixel, in a picture of `size`.
    pub(super) fn supersample(self, size: Size) -> u32 {
        let affordable = (MOST_SAMPLES / area(size)).isqrt().max(1) as u32;
        self.supersample
            .unwrap_or(PREVIEW_SUPERSAMPLE.min(affordable).min(Film::max_supersample(size)))
    }
}

impl<'a> Plan<'a> {
    pub(super) fn new(args: &'a RenderArgs) -> Result<Self> {
        let groups = group(outputs::of(args)?, args);
        let text_style = text::styled(Style::default(), &args.backends.set)?;
        let plan = Self { args, frames: Frames::new(&args.view)?, groups, text_style };
        plan.groups.iter().try_for_each(|group| plan.check_files(group))?;
        plan.note_idle_options();
        Ok(plan)
    }

    pub(super) fn outputs(&self) -> impl Iterator<Item = &Output> {
        self.groups.iter().flat_map(|group| &group.outputs)
    }

    /// Whether each frame has a file of its own.
    pub(super) fn is_apiece(&self, output: &Output) -> bool {
        let names_views = self.frames.are_views() && !self.args.each && output.name.has_name();
        names_views || (output.name.has_number() && !self.frames.is_still())
    }

    /// The file of a frame of the model or demo at `source`.
    pub(super) fn path(&self, output: &Output, source: &Path, frame: Frame) -> PathBuf {
        let view = frame.view.filter(|_| !self.args.each);
        output.name.fill(Fields {
            number: frame.number,
            name: view.map_or(source.file_stem().unwrap_or_default(), |view| view.name.as_ref()),
            file: source.file_name().unwrap_or_default(),
        })
    }

    /// What the backends and encoders are asked for. Text has no use for a photograph's pixel count.
    pub(super) fn size(&self, format: Format, frame: Frame) -> Size {
        match frame.view {
            Some(view) if !format.is_text => view.size,
            Some(view) if self.args.view.camera.size.is_none() => {
                text::fit_cells(view.size, format.size, &self.text_style)
            }
            _ => format.size,
        }
    }

    /// Protects `models`, the camera files and the backends' libraries from being overwritten.
    pub(super) fn claims<'p>(&'p self, models: impl Iterator<Item = &'p PathBuf>) -> Claims {
        let libraries = self.outputs().filter_map(|output| output.picture()?.backend.path());
        Claims::new(models.chain(self.frames.files()).map(PathBuf::as_path).chain(libraries))
    }

    /// Claims every file of one subject.
    pub(super) fn claim(&self, source: &Path, claims: &mut Claims) -> Result<()> {
        for output in self.outputs() {
            let numbers = match self.is_apiece(output) {
                false => self.frames.chosen.start..self.frames.chosen.start + 1,
                // Views can share a name with those that another part of the run will write.
                true if self.frames.are_views() => 0..self.frames.total(),
                true => self.frames.chosen.clone(),
            };
            for number in numbers {
                claims
                    .claim(&self.path(output, source, self.frames.get(number)))
                    .map_err(wrong_call)?;
            }
        }
        Ok(())
    }

    /// Shares the threads among as many workers as there are `tasks`, and memory for.
    pub(super) fn passes(&self, tasks: u64) -> Result<Vec<Pass>> {
        let samples = self.groups.iter().map(|&Group { format, .. }| {
            let size = self.size(format, self.frames.first());
            area(size).saturating_mul(u64::from(format.supersample(size)).pow(2))
        });
        let (engine, threads) = (self.args.speed.engine(), self.args.speed.threads());
        let workers = (MOST_SAMPLES / samples.max().unwrap_or(1))
            .min(tasks)
            .clamp(1, threads as u64) as usize;
        let share = |worker| (threads + worker) / workers;
        (0..workers).map(|worker| Ok(Pass::new(Renderer::with(engine, share(worker))?))).collect()
    }

    fn check_files(&self, group: &Group) -> Result<()> {
        let first = self.size(group.format, self.frames.first());
        let views = self.frames.iter().take_while(|frame| frame.view.is_some());
        let other = views.map(|frame| self.size(group.format, frame)).find(|&size| size != first);
        for output in &group.outputs {
            let (name, count) = (&output.name, self.frames.count());
            if self.is_apiece(output) {
                require!(
                    count <= MOST_FILES,
                    "{name}: that is more than {MOST_FILES} files: render it in parts, with --frames"
                );
            } else if let Some(other) = other {
                let fix = "put {} or {name} in its name for a file apiece";
                return Err(wrong_call(format!(
                    "{name}: one file cannot hold views of both {first} and {other}: {fix}"
                )));
            }
        }
        Ok(())
    }

    /// Names the options that the command line defines as having no effect here.
    fn note_idle_options(&self) {
        let view = &self.args.view;
        let LookArgs { shadows, light, ambient, supersample, .. } = view.look;
        let for_pictures = [
            ("--shadows", shadows.is_some()),
            ("--light", light.is_some()),
            ("--ambient", ambient.is_some()),
            ("--supersample", supersample.is_some_and(|count| count > 1)),
            ("--shutter", view.time.shutter.is_some()),
        ];
        let idle = Vec::from_iter(
            for_pictures.into_iter().filter_map(|(name, given)| given.then_some(name)),
        );
        if !idle.is_empty() && self.outputs().all(|output| output.picture().is_none()) {
            note(format_args!("only a picture (-o) shows {}", idle.join(" and ")));
        }
        if view.time.shutter.is_some() && !view.time.turntable && self.args.scene.demo.is_none() {
            note("nothing moves, so --shutter blurs nothing: --turntable turns a model");
        }
        if let Some((asked, own)) = view.camera.size.zip(self.frames.first().view) {
            let scale = view.file.downscale.map_or(1, u32::from);
            let is_overruled = own.size != Size::new(asked.width / scale, asked.height / scale);
            if is_overruled && !self.groups.iter().any(|group| group.format.is_text) {
                note(
                    "the camera file has its own size, so --size is not used: --downscale makes views smaller",
                );
            }
        }
    }
}

/// Data is rendered with the first picture of its size, if there is one.
fn group(outputs: Vec<Output>, args: &RenderArgs) -> Vec<Group> {
    let mut groups = Vec::<Group>::new();
    for output in outputs {
        let size = args.view.camera.size.unwrap_or(DEFAULT_SIZE);
        let mut formats = groups.iter().map(|group| group.format);
        let format = match output.picture() {
            Some(picture) => Format::of_picture(&output, picture, args),
            None => formats
                .find(|format| !format.is_text && format.size == size)
                .unwrap_or(Format { size, is_text: false, supersample: Some(1) }),
        };
        match groups.iter_mut().find(|group| group.format == format) {
            Some(group) => group.outputs.push(output),
            None => groups.push(Group { format, outputs: vec![output] }),
        }
    }
    groups
}

fn area(size: Size) -> u64 {
    (u64::from(size.width) * u64::from(size.height)).max(1)
}
