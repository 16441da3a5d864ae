//! What a call asks for, apart from its subject: the frames, the outputs, and their sizes and names.

use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};
use trilane::film::Film;
use trilane::{Renderer, Size};
use trilane_formats::Claims;
use trilane_registry::Pass;
use trilane_tui::Style;

use super::outputs::{self, Output, Picture};
use super::template::Fields;
use crate::args::{LookArgs, RenderArgs};
use crate::report::{note, require, wrong_call};
use crate::stage::{DEFAULT_SIZE, Frame, Frames, check_film, check_view};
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
        check_view(&args.view)?;
        for group in &plan.groups {
            plan.check_films(group)?;
            plan.check_files(group)?;
        }
        require!(
            !args.outputs.resume || plan.outputs().any(|output| plan.is_resumable(output)),
            "--resume skips files apiece, and there are none: put {{}} or {{name}} in a name"
        );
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

    /// Whether a file is one of many, one for each frame or model.
    fn is_resumable(&self, output: &Output) -> bool {
        let name = &output.name;
        self.args.each || name.has_number() || name.has_name() || name.has_file()
    }

    /// Whether a file is left as an earlier run wrote it. Files appear whole or not at all.
    pub(super) fn skips(&self, output: &Output, source: &Path, frame: Frame) -> bool {
        self.args.outputs.resume
            && self.is_resumable(output)
            && !output.name.is_standard_output()
            && self.path(output, source, frame).is_file()
    }

    /// Every file of one subject, as an output and the first frame that it holds.
    pub(super) fn files(&self) -> impl Iterator<Item = (&Output, Frame<'_>)> {
        self.outputs().flat_map(|output| {
            let count = if self.is_apiece(output) { usize::MAX } else { 1 };
            self.frames.iter().filter(is_drawable).take(count).map(move |frame| (output, frame))
        })
    }

    /// The file of a frame. `source` is the model or demo, after the folders that `{path}` keeps.
    pub(super) fn path(&self, output: &Output, source: &Path, frame: Frame) -> PathBuf {
        let own = without_extension(source);
        let view = frame.view.filter(|_| !self.args.each);
        output.name.fill(Fields {
            number: frame.number,
            path: view.map_or(&own, |view| &view.path),
            file: source.file_name().unwrap_or_default(),
        })
    }

    /// Names each view of this part that cannot be drawn, and says why.
    pub(super) fn faults(&self) -> impl Iterator<Item = String> {
        let views = self.frames.iter().map_while(|frame| Some((frame.number, frame.view?)));
        views.filter_map(|(number, view)| {
            Some(format!("view {number} ({}): {}", view.path.display(), view.fault.as_ref()?))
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
                let frame = self.frames.get(number);
                claims.claim(&self.path(output, source, frame)).map_err(|error| {
                    let hint = self.namesakes(output, source, frame).unwrap_or_default();
                    wrong_call(format_args!("{error}{hint}"))
                })?;
            }
        }
        Ok(())
    }

    /// Names the two views, if an earlier one has the same file as that of `frame`.
    fn namesakes(&self, output: &Output, source: &Path, frame: Frame) -> Option<String> {
        let (later, path) = (frame.view?, self.path(output, source, frame));
        let mut others = (0..frame.number).map(|number| self.frames.get(number));
        let other = others.find(|&other| self.path(output, source, other) == path)?;
        let earlier = other.view.filter(|_| self.is_apiece(output))?;
        let fix = if earlier.path == later.path {
            "{} numbers them"
        } else {
            "{path} keeps their folders"
        };
        let [first, second] = [earlier, later].map(|view| view.path.display());
        Some(format!(
            ", by view {} ({first}) and view {} ({second}): {fix}",
            other.number, frame.number
        ))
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

    /// Asks the kernel about each film, at the size that it will have.
    fn check_films(&self, Group { format, outputs }: &Group) -> Result<()> {
        let blends = outputs.iter().any(|output| output.picture().is_some());
        let count = if self.frames.are_views() { usize::MAX } else { 1 };
        self.frames.iter().filter(is_drawable).take(count).try_for_each(|frame| {
            let mut size = self.size(*format, frame);
            if format.is_text {
                (size.width, size.height) = self.text_style.samples(size.width, size.height);
            }
            let film = frame.film.with_supersample(format.supersample(size));
            check_film(film, blends.then_some(size))
        })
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
            } else if let Some(fault) = self.faults().next() {
                bail!(
                    "{name}: one file cannot hold every view, because of {fault}: put {{}} in its name for a file apiece, or leave the view out with --frames"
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

/// Whether it is anything but a view with a fault, which gets no file.
pub(super) fn is_drawable(frame: &Frame) -> bool {
    frame.view.is_none_or(|view| view.fault.is_none())
}

/// Without a root or `..` too, so that it leads out of no folder that it is put in.
fn without_extension(source: &Path) -> PathBuf {
    let folders = source.parent().into_iter().flat_map(Path::components);
    let folders = PathBuf::from_iter(folders.filter(|part| matches!(part, Component::Normal(_))));
    let stem = source.file_stem().filter(|&stem| stem != "." && stem != "..");
    folders.join(stem.or(source.file_name()).unwrap_or_default())
}

fn area(size: Size) -> u64 {
    (u64::from(size.width) * u64::from(size.height)).max(1)
}
