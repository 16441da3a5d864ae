//! Looping GIF. Shades have one palette for all frames, so that nothing flickers. A scene's own
//! colours are not known ahead, so each frame of those brings its own.

use std::borrow::Cow;
use std::io::Write;

use ::gif::{Encoder, Repeat};
use trilane_api::{ColorDrawing, Drawing, Frame, Request, Result, Tolerance};
use trilane_support::{Quantizer, unblend};

use crate::indexed::Indexed;
use crate::look::Look;

/// Delays are in hundredths of a second, and browsers slow down any below 2.
const RATES: std::ops::RangeInclusive<f64> = 0.002..=50.0;

/// Over black, a pixel's colour depends on its luma alone.
const SHADES_OVER_BLACK: [u32; 1] = [256];
/// Over a colour, the palette is shared out among seven steps of coverage, from none to full.
const SHADES_OVER_COLOR: [u32; 7] = [1, 11, 11, 11, 11, 11, 200];

pub(crate) struct Gif {
    /// Taken by `finish`. It writes to memory because the host is lent only for a call.
    encoder: Option<Encoder<Vec<u8>>>,
    width: u16,
    height: u16,
    fps: f64,
    palette: Palette,
    indices: Vec<u8>,
    look: Look,
    colors: Indexed,
}

impl Gif {
    pub(crate) fn new(request: &Request, look: Look) -> Result<Self> {
        let fps = request.sequence.map_or(1.0, |sequence| sequence.fps);
        if !RATES.contains(&fps) {
            let (least, most) = RATES.into_inner();
            return Err(format!("a GIF plays {least} to {most} frames a second, not {fps}").into());
        }
        let (width, height) = (request.width.try_into()?, request.height.try_into()?);
        let palette = Palette::new(look);
        let mut encoder = Encoder::new(Vec::new(), width, height, palette.colors.as_flattened())?;
        encoder.set_repeat(Repeat::Infinite)?;
        Ok(Self {
            encoder: Some(encoder),
            width,
            height,
            fps,
            palette,
            indices: Vec::new(),
            look,
            colors: Indexed::default(),
        })
    }

    pub(crate) fn write_frame(&mut self, mut out: impl Write, frame: &Frame) -> Result<()> {
        let (indices, palette) = if self.look.has_colors {
            self.colors = Indexed::new(frame.rgba);
            let palette = self.colors.palette.iter().flat_map(|&color| self.look.show(color));
            (&self.colors.indices, Some(palette.collect()))
        } else {
            self.indices.clear();
            self.palette.index(frame, &mut self.indices);
            (&self.indices, None)
        };
        // Rounding each frame's start, not its length, keeps the whole in time.
        let start = |index: u64| (index as f64 * 100.0 / self.fps).round();
        let image = ::gif::Frame {
            width: self.width,
            height: self.height,
            delay: (start(frame.index + 1) - start(frame.index)) as u16,
            buffer: Cow::Borrowed(indices),
            palette,
            ..Default::default()
        };
        let encoder = self.encoder.as_mut().ok_or("already finished")?;
        encoder.write_frame(&image)?;
        Ok(out.write_all(encoder.get_mut().drain(..).as_slice())?)
    }

    pub(crate) fn finish(&mut self, mut out: impl Write) -> Result<()> {
        Ok(out.write_all(&self.encoder.take().ok_or("already finished")?.into_inner()?)?)
    }

    pub(crate) fn color_drawing(&self) -> Option<ColorDrawing> {
        self.look.has_colors.then(|| self.colors.drawing())
    }

    pub(crate) fn drawing(&self) -> Drawing {
        let luma = self.indices.iter().map(|&index| self.palette.lumas[usize::from(index)]);
        let tolerance = Tolerance { luma: self.palette.error(), ..Tolerance::default() };
        Drawing { luma: luma.collect(), depth: None, tolerance }
    }
}

/// The shades of one step of coverage.
struct Tier {
    first: u8,
    quantizer: Quantizer,
}

struct Palette {
    coverage: Quantizer,
    tiers: Vec<Tier>,
    colors: Vec<[u8; 3]>,
    /// The luma that each colour stands for.
    lumas: Vec<f32>,
}

impl Palette {
    fn new(look: Look) -> Self {
        let shares: &[u32] =
            if look.shows_coverage() { &SHADES_OVER_COLOR } else { &SHADES_OVER_BLACK };
        let coverage = Quantizer::new(shares.len() as u32);
        let (mut tiers, mut colors, mut lumas) = (Vec::new(), Vec::new(), Vec::new());
        let byte = |share: f32| u32::from(Quantizer::new(256).shade(share));
        for (step, &levels) in (0..).zip(shares) {
            let covered = if shares.len() == 1 { 1.0 } else { coverage.luma(step) };
            let quantizer = Quantizer::new(levels);
            tiers.push(Tier { first: colors.len() as u8, quantizer });
            for luma in (0..levels).map(|shade| quantizer.luma(shade as u16) * covered) {
                colors.push(look.mix(byte(luma), byte(covered), 255).map(|channel| channel as u8));
                lumas.push(luma);
            }
        }
        Self { coverage, tiers, colors, lumas }
    }

    fn index(&self, frame: &Frame, indices: &mut Vec<u8>) {
        if let [only] = &self.tiers[..] {
            return indices.extend(frame.luma.iter().map(|&luma| only.quantizer.shade(luma) as u8));
        }
        indices.extend(frame.luma.iter().zip(frame.coverage).map(|(&luma, &covered)| {
            let tier = &self.tiers[usize::from(self.coverage.shade(covered))];
            tier.first + tier.quantizer.shade(unblend(luma, covered)) as u8
        }));
    }

    fn error(&self) -> f32 {
        match &self.tiers[..] {
            [_, coarsest, ..] => self.coverage.error() + coarsest.quantizer.error(),
            tiers => tiers[0].quantizer.error(),
        }
    }
}
