//! The frames of a run: a still, the times of a sequence, or the views of a camera file.

use std::num::NonZeroU32;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Error, Result, anyhow};
use trilane::Size;
use trilane::film::{Exposure, Film, FlowSearch};
use trilane::glam::DVec3;
use trilane::time::Timeline;
use trilane_formats::{CameraOptions, Cameras, ErrorKind, View};

use crate::args::{CameraFileArgs, DistortionUse, TimeArgs, ViewArgs, World};
use crate::report::{counted, note, require};

const DEFAULT_DURATION: f64 = 3.0;
const DEFAULT_FPS: f64 = 30.0;

pub(crate) struct Frames {
    source: Source,
    /// The numbers of those that are rendered. There is at least one.
    pub chosen: Range<u64>,
    pub fps: f64,
    exposure: Option<Exposure>,
}

enum Source {
    Still,
    Timeline(Timeline),
    Cameras(Cameras),
}

#[derive(Clone, Copy)]
pub(crate) struct Frame<'a> {
    /// Its place in the whole run, whichever part is rendered.
    pub number: u64,
    pub time: f64,
    pub view: Option<&'a View>,
    /// Its exposure and lens distortion. How it is smoothed depends on the output.
    pub film: Film,
}

impl Frames {
    pub(crate) fn new(args: &ViewArgs) -> Result<Self> {
        let (time, file) = (&args.time, &args.file);
        let fps = time.fps.unwrap_or(DEFAULT_FPS);
        let source = if let Some(path) = &file.cameras {
            Source::Cameras(open_cameras(path, file, args.camera.size)?)
        } else if time.duration.is_some() || time.fps.is_some() || time.turntable {
            Source::Timeline(Timeline::new(time.duration(), fps)?)
        } else {
            Source::Still
        };
        require!(
            file.cameras.is_some() || *file == CameraFileArgs::default(),
            "--downscale, --world and --distortion apply only to --cameras"
        );
        let mut frames = Self { source, chosen: 0..0, fps, exposure: time.exposure() };
        frames.chosen = choose(time.frames.clone(), frames.total())?;
        Ok(frames)
    }

    /// The number of frames in the whole run.
    pub(crate) fn total(&self) -> u64 {
        match &self.source {
            Source::Still => 1,
            Source::Timeline(timeline) => timeline.frame_count(),
            Source::Cameras(cameras) => cameras.views.len() as u64,
        }
    }

    /// The number of frames that are rendered.
    pub(crate) fn count(&self) -> u64 {
        self.chosen.end - self.chosen.start
    }

    pub(crate) fn is_still(&self) -> bool {
        matches!(self.source, Source::Still)
    }

    pub(crate) fn are_views(&self) -> bool {
        matches!(self.source, Source::Cameras(_))
    }

    /// Which way is up in a camera file's world, since photographs are mostly taken upright.
    pub(crate) fn up(&self) -> Option<DVec3> {
        let Source::Cameras(cameras) = &self.source else { return None };
        let sound = cameras.views.iter().filter(|view| view.fault.is_none());
        let ups = sound.map(|view| view.camera.view.matrix3.row(1));
        ups.sum::<DVec3>().try_normalize()
    }

    /// The camera files, and every file that they name.
    pub(crate) fn files(&self) -> &[PathBuf] {
        match &self.source {
            Source::Cameras(cameras) => &cameras.files,
            _ => &[],
        }
    }

    pub(crate) fn get(&self, number: u64) -> Frame<'_> {
        let (time, view) = match &self.source {
            Source::Still => (0.0, None),
            Source::Timeline(timeline) => (timeline.time(number), None),
            Source::Cameras(cameras) => (0.0, Some(&cameras.views[number as usize])),
        };
        let distortion = view.and_then(|view| view.distortion);
        let film = Film::default().with_exposure(self.exposure).with_distortion(distortion);
        Frame { number, time, view, film }
    }

    pub(crate) fn first(&self) -> Frame<'_> {
        self.get(self.chosen.start)
    }

    /// The frames that are rendered.
    pub(crate) fn iter(&self) -> impl Iterator<Item = Frame<'_>> {
        self.chosen.clone().map(|number| self.get(number))
    }
}

fn choose(asked: Option<Range<u64>>, total: u64) -> Result<Range<u64>> {
    let Some(Range { start, end }) = asked else { return Ok(0..total) };
    let whole = counted(total, "frame");
    require!(start < total, "--frames starts at {start}, but the run has {whole}, counted from 0");
    // A scheduler's last part may well overshoot.
    if (total + 1..u64::MAX).contains(&end) {
        note(format_args!("the run has {whole}, so this part is {start}..{total}"));
    }
    Ok(start..end.min(total))
}

fn open_cameras(path: &Path, args: &CameraFileArgs, size: Option<Size>) -> Result<Cameras> {
    let dataparser_transforms = match &args.world {
        Some(World::Exported(file)) => Some(file.clone()),
        _ => None,
    };
    if let Some(file) = &dataparser_transforms {
        let is_word = file.extension().is_none() && !file.exists();
        require!(!is_word, "--world takes saved, original or a file, not {:?}", file.display());
    }
    let options = CameraOptions {
        size,
        downscale: args.downscale.unwrap_or(NonZeroU32::MIN),
        original_world: args.world == Some(World::Original),
        dataparser_transforms,
    };
    let mut cameras = Cameras::open(path, &options).map_err(with_remedy)?;
    if args.distortion == Some(DistortionUse::Ignore) {
        cameras.views.iter_mut().for_each(|view| view.distortion = None);
    }
    Ok(cameras)
}

/// Adds the option that gets round an error, which the library cannot name.
fn with_remedy(error: trilane_formats::Error) -> Error {
    match error.kind() {
        ErrorKind::NoSize => anyhow!("{error}: give --size"),
        ErrorKind::NoAppliedTransform => anyhow!(
            "{error}: leave out --world original. If an older nerfstudio or ScanNet++ wrote the \
             file, --pose 0,1,0,0,1,0,0,0,0,0,-1,0 after the model undoes its swap of axes"
        ),
        _ => error.into(),
    }
}

impl TimeArgs {
    pub(crate) fn duration(&self) -> f64 {
        self.duration.unwrap_or(DEFAULT_DURATION)
    }

    fn exposure(&self) -> Option<Exposure> {
        let mut exposure = Exposure::new(self.shutter?);
        exposure.samples = self.exposure_samples.unwrap_or(exposure.samples);
        exposure.flow = self.flow.then(FlowSearch::default);
        Some(exposure)
    }
}
