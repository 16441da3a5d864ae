//! The frames of a run: a still, the times of a sequence, or many views.

use std::ops::Range;

use trilane::Size;
use trilane::film::Film;
use trilane::glam::DVec3;
use trilane::lens::CameraModel;
use trilane::time::Timeline;
use trilane_formats::{CameraOptions, Cameras, View};

use super::DEFAULT_FPS;
use crate::error::require;
use crate::message::option;
use crate::{CameraFile, Observer, Result, ViewOptions, World, counted};

/// Which frames a run has.
#[derive(Debug)]
pub struct Schedule {
    series: Series,
    /// The numbers of those that are rendered. There is at least one.
    pub(crate) chosen: Range<u64>,
    pub(crate) fps: f64,
    film: Film,
}

#[derive(Debug)]
enum Series {
    Still,
    Timeline(Timeline),
    /// So many views, which the shot places around its subject.
    Sphere(u64),
    Cameras(Cameras),
}

/// One frame of a [`Schedule`], before it is drawn.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ScheduledFrame<'a> {
    /// Its place in the whole run, whichever part is rendered.
    pub number: u64,
    /// In seconds.
    pub time: f64,
    /// Its entry in the camera file, if there is one.
    pub view: Option<&'a View>,
    /// Its exposure. How it is smoothed depends on the output.
    pub film: Film,
}

impl ScheduledFrame<'_> {
    /// Whether it is anything but a view with a fault, which gets no file.
    pub fn is_drawable(&self) -> bool {
        self.view.is_none_or(|view| view.fault.is_none())
    }
}

impl Schedule {
    /// Reads the camera file, if there is one.
    ///
    /// # Errors
    ///
    /// If that fails, or the times or the chosen frames are out of range.
    pub fn new(options: &ViewOptions, observer: &dyn Observer) -> Result<Self> {
        let time = &options.time;
        let fps = time.fps.unwrap_or(DEFAULT_FPS);
        let series = if let Some(file) = &options.cameras {
            Series::Cameras(open_cameras(file, options.viewpoint.size)?)
        } else if let Some(count) = options.views {
            Series::Sphere(count.get().into())
        } else if time.duration.is_some() || time.fps.is_some() || time.turntable {
            Series::Timeline(Timeline::new(time.duration(), fps)?)
        } else {
            Series::Still
        };
        let film = Film::default().with_exposure(time.shutter);
        let mut schedule = Self { series, chosen: 0..0, fps, film };
        schedule.chosen = choose(time.frames.clone(), schedule.total(), observer)?;
        Ok(schedule)
    }

    /// The number of frames in the whole run.
    pub(crate) fn total(&self) -> u64 {
        match &self.series {
            Series::Still => 1,
            Series::Timeline(timeline) => timeline.frame_count(),
            Series::Sphere(count) => *count,
            Series::Cameras(cameras) => cameras.views.len() as u64,
        }
    }

    /// The number of frames that are rendered.
    pub(crate) fn count(&self) -> u64 {
        self.chosen.end - self.chosen.start
    }

    pub(crate) fn is_still(&self) -> bool {
        matches!(self.series, Series::Still)
    }

    /// Whether the frames follow each other in time.
    pub(crate) fn is_timeline(&self) -> bool {
        matches!(self.series, Series::Timeline(_))
    }

    /// Whether the frames are the views of a camera file.
    pub fn are_views(&self) -> bool {
        matches!(self.series, Series::Cameras(_))
    }

    /// Which way is up in a camera file's world, since photographs are mostly taken upright.
    pub fn up(&self) -> Option<DVec3> {
        let sound = self.cameras()?.views.iter().filter(|view| view.fault.is_none());
        let ups = sound.map(|view| view.camera.view.matrix3.row(1));
        ups.sum::<DVec3>().try_normalize()
    }

    /// What the camera file holds, if there is one.
    pub(crate) fn cameras(&self) -> Option<&Cameras> {
        if let Series::Cameras(cameras) = &self.series { Some(cameras) } else { None }
    }

    /// The frame of this number in the whole run.
    ///
    /// # Panics
    ///
    /// If a camera file has no such view.
    pub fn get(&self, number: u64) -> ScheduledFrame<'_> {
        let (time, view) = match &self.series {
            Series::Still | Series::Sphere(_) => (0.0, None),
            Series::Timeline(timeline) => (timeline.time(number), None),
            Series::Cameras(cameras) => (0.0, Some(&cameras.views[number as usize])),
        };
        ScheduledFrame { number, time, view, film: self.film }
    }

    /// Names each view of this part that cannot be drawn, and says why.
    pub(crate) fn faults(&self) -> impl Iterator<Item = String> {
        let views = self.iter().map_while(|frame| Some((frame.number, frame.view?)));
        views.filter_map(|(number, view)| {
            Some(format!("view {number} ({}): {}", view.path.display(), view.fault.as_ref()?))
        })
    }

    /// The first frame that is rendered.
    pub fn first(&self) -> ScheduledFrame<'_> {
        self.get(self.chosen.start)
    }

    /// The frames that are rendered.
    pub fn iter(&self) -> impl Iterator<Item = ScheduledFrame<'_>> {
        self.chosen.clone().map(|number| self.get(number))
    }
}

fn choose(asked: Option<Range<u64>>, total: u64, observer: &dyn Observer) -> Result<Range<u64>> {
    let Some(Range { start, end }) = asked else { return Ok(0..total) };
    let whole = counted(total, "frame");
    require!(start < end, option("frames"), " is empty");
    require!(
        start < total,
        option("frames"),
        format!(" starts at {start}, but the run has {whole}, counted from 0"),
    );
    // The last part that a cluster hands out may well overshoot.
    if (total + 1..u64::MAX).contains(&end) {
        observer.note(&format!("the run has {whole}, so this part is {start}..{total}").into());
    }
    Ok(start..end.min(total))
}

fn open_cameras(file: &CameraFile, size: Option<Size>) -> Result<Cameras> {
    let options = CameraOptions {
        size,
        downscale: file.downscale,
        original_world: file.world == World::Original,
    };
    let mut cameras = match &file.world {
        World::Exported(world) => Cameras::open_exported(&file.path, world, &options),
        _ => Cameras::open(&file.path, &options),
    }?;
    // A panorama has no pinhole to fall back on.
    let is_straightened = |view: &&mut View| {
        file.ignores_distortion && view.camera.model != CameraModel::Equirectangular
    };
    for view in cameras.views.iter_mut().filter(is_straightened) {
        (view.camera.model, view.distortion) = (CameraModel::Pinhole, None);
    }
    Ok(cameras)
}
