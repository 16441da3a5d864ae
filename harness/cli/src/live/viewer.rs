//! The state of the live viewer: what input does to it, and the picture that it shows.

use std::collections::VecDeque;

use anyhow::{Context, Result};
use crossterm::event::{KeyCode, KeyEvent, KeyModifiers, MouseButton, MouseEvent, MouseEventKind};
use trilane::film::Film;
use trilane::glam::DVec2;
use trilane::{EMPTY_DEPTH, Outputs, Renderer, Size};
use trilane_formats::DepthRange;
use trilane_jobs::ViewOptions;
use trilane_jobs::shots::{Schedule, ScheduledFrame, Shot, Subject, aspect_of, fit_cells};
use trilane_registry::{Needs, Pass, Presentation};
use trilane_tui::{Grid, Mode, Style};

use super::display::Display;
use super::orbit::Orbit;
use super::smoothing::SMOOTH;

pub(super) const HELP: &str = "
  arrows, h j k l, drag      orbit
  shift-arrows, right drag   pan
  + and -, wheel             zoom
  r                          reset the camera
  space                      play or pause; a model turns
  d                          luma or depth
  m                          half blocks, characters or Braille
  n and p                    next and previous view of --cameras
  ?                          this help
  q                          quit";

/// Radians for one key press.
const KEY_TURN: f64 = 0.1;
/// Radians for a drag across one column.
const DRAG_TURN: f64 = 0.03;
/// The share of a turn's angle that the same gesture pans by.
const PAN_SHARE: f64 = 0.3;

pub(super) struct Viewer<'a> {
    options: &'a ViewOptions,
    subject: &'a Subject,
    frames: &'a Schedule,
    /// With the aspect that it is framed for.
    shot: Option<(f64, Shot<'a>)>,
    pass: Pass,
    presentation: Presentation,
    style: Style,
    orbit: Orbit,
    /// The numbers of the camera file's views that can be drawn. The first is shown.
    views: VecDeque<u64>,
    /// The cell where the mouse was last, while a button is down.
    grip: DVec2,
    pub time: f64,
    pub is_playing: bool,
    pub shows_depth: bool,
    pub shows_help: bool,
}

impl<'a> Viewer<'a> {
    pub(super) fn new(
        options: &'a ViewOptions,
        subject: &'a Subject,
        frames: &'a Schedule,
        renderer: Renderer,
        style: Style,
    ) -> Result<Self> {
        let views = frames.iter().take(if frames.are_views() { usize::MAX } else { 1 });
        let fault = |frame: &ScheduledFrame| frame.view.and_then(|view| view.fault.clone());
        let views = VecDeque::from_iter(
            views.filter(|frame| fault(frame).is_none()).map(|frame| frame.number),
        );
        views.front().with_context(|| {
            format!("no view can be drawn: {}", fault(&frames.first()).unwrap_or_default())
        })?;
        let mut presentation = subject.presentation(&options.look, !options.is_calibrated());
        // A terminal's picture is too coarse for them.
        (presentation.lines, presentation.outline) = (false, None);
        Ok(Self {
            options,
            subject,
            frames,
            shot: None,
            pass: Pass::new(renderer),
            presentation,
            style,
            orbit: Orbit::default(),
            views,
            grip: DVec2::ZERO,
            time: 0.0,
            is_playing: false,
            shows_depth: false,
            shows_help: false,
        })
    }

    /// The name of the camera file's view that is shown.
    pub(super) fn view_name(&self) -> Option<&str> {
        self.frames.get(self.views[0]).view.map(|view| view.name.as_str())
    }

    /// Whether the key changed anything.
    pub(super) fn press(&mut self, key: KeyEvent) -> bool {
        let step = |x: f64, y: f64| DVec2::new(x, y) * KEY_TURN;
        let pans = key.modifiers.contains(KeyModifiers::SHIFT);
        match key.code {
            _ if self.shows_help => self.shows_help = false,
            KeyCode::Left | KeyCode::Char('h' | 'H') => self.nudge(step(-1.0, 0.0), pans),
            KeyCode::Right | KeyCode::Char('l' | 'L') => self.nudge(step(1.0, 0.0), pans),
            KeyCode::Up | KeyCode::Char('k' | 'K') => self.nudge(step(0.0, -1.0), pans),
            KeyCode::Down | KeyCode::Char('j' | 'J') => self.nudge(step(0.0, 1.0), pans),
            KeyCode::Char('+' | '=') => self.orbit.zoom(1.0),
            KeyCode::Char('-' | '_') => self.orbit.zoom(-1.0),
            KeyCode::Char('r') | KeyCode::Home => (self.orbit, self.time) = Default::default(),
            KeyCode::Char(' ') => self.is_playing ^= true,
            KeyCode::Char('d') | KeyCode::Tab => self.shows_depth ^= true,
            KeyCode::Char('m') => self.style.mode = next_mode(self.style.mode),
            KeyCode::Char('n') => self.skip_views(1),
            KeyCode::Char('p') => self.skip_views(self.views.len() - 1),
            KeyCode::Char('?') | KeyCode::F(1) => self.shows_help = true,
            _ => return false,
        }
        true
    }

    /// Whether the mouse changed anything.
    pub(super) fn point(&mut self, mouse: MouseEvent) -> bool {
        let at = DVec2::new(
            mouse.column.into(),
            f64::from(mouse.row) / f64::from(self.style.cell_aspect),
        );
        let moved = at - std::mem::replace(&mut self.grip, at);
        match mouse.kind {
            MouseEventKind::Drag(button) => {
                self.nudge(moved * DRAG_TURN, button != MouseButton::Left)
            }
            MouseEventKind::ScrollUp => self.orbit.zoom(1.0),
            MouseEventKind::ScrollDown => self.orbit.zoom(-1.0),
            _ => return false,
        }
        true
    }

    fn nudge(&mut self, by: DVec2, pans: bool) {
        if pans { self.orbit.pan(by * PAN_SHARE) } else { self.orbit.turn(by) }
    }

    fn skip_views(&mut self, count: usize) {
        self.views.rotate_left(count);
        (self.orbit, self.time) = Default::default();
    }

    /// The cells that the picture takes of `room`. A calibrated camera keeps its own shape,
    /// unless it has been rescaled to a given size.
    pub(super) fn cells(&self, room: Size) -> Size {
        let view =
            self.frames.get(self.views[0]).view.filter(|_| self.options.viewpoint.size.is_none());
        view.map_or(room, |view| fit_cells(view.size, room, self.style.cell_aspect))
    }

    /// `--supersample` overrules `is_smooth`.
    fn render(
        &mut self,
        needs: Needs,
        aspect: f64,
        pixel_aspect: f32,
        is_smooth: bool,
    ) -> trilane_jobs::Result<()> {
        let (_, shot) = match &self.shot {
            Some(framed) if framed.0 == aspect => framed,
            _ => self.shot.insert((aspect, Shot::new(self.subject, self.options, aspect)?)),
        };
        let frame = self.frames.get(self.views[0]);
        let usual = if is_smooth { SMOOTH.min(Film::max_supersample(needs.size())) } else { 1 };
        let film = frame.film.with_supersample(self.options.look.supersample.unwrap_or(usual));
        let orbited = |time| {
            let (scene, camera) = shot.at(Some(frame), time)?;
            let camera = self.orbit.apply(camera.with_any_depth(), shot.pivot, shot.up);
            Ok((scene, camera.with_pixel_aspect(pixel_aspect.into())))
        };
        self.pass.render(orbited, self.time, &film, &[needs])
    }

    /// What a backend writes for the picture, at a `size` in its own unit.
    pub(super) fn draw_on(
        &mut self,
        display: &Display,
        size: Size,
        is_smooth: bool,
    ) -> trilane_jobs::Result<Vec<u8>> {
        let mut output = display.open(size, self.presentation)?;
        self.render(output.needs(), output.needs().aspect(), 1.0, is_smooth)?;
        output.draw(&mut self.pass)?;
        Ok(output.finish()?)
    }

    pub(super) fn paint(&mut self, cells: Size, is_smooth: bool, grid: &mut Grid) -> Result<()> {
        let (width, height) = self.style.samples(cells.width, cells.height);
        let in_color =
            self.style.mode == Mode::HalfBlock && !self.shows_depth && self.presentation.color;
        let outputs = if in_color { Outputs::RGBA } else { Outputs::DEPTH | Outputs::LUMA };
        let needs = Needs::buffers(Size::new(width, height), outputs).presented(self.presentation);
        let aspect = aspect_of(cells) * f64::from(self.style.cell_aspect);
        self.render(needs, aspect, self.style.sample_aspect(), is_smooth)?;

        let buffers = self.pass.buffers_for(needs).expect("the pass rendered these");
        if in_color {
            grid.paint_colors(cells.width, cells.height, buffers.rgba());
            return Ok(());
        }
        let depth = buffers.depth();
        let range = self.shows_depth.then(|| DepthRange::of(depth.iter().copied())).flatten();
        let shades = range.map(|range| Vec::from_iter(depth.iter().map(|&z| range.luma(z))));
        let luma = shades.as_deref().unwrap_or(buffers.luma());
        grid.paint(&self.style, cells.width, cells.height, luma, |sample| {
            depth[sample] != EMPTY_DEPTH
        });
        Ok(())
    }
}

fn next_mode(mode: Mode) -> Mode {
    match mode {
        Mode::HalfBlock => Mode::Ramp,
        Mode::Ramp => Mode::Braille,
        Mode::Braille => Mode::HalfBlock,
    }
}
