//! From luma and coverage, or from colours, to 8- or 16-bit pixels.

use trilane_api::{ColorDrawing, Drawing, Frame, Tolerance};
use trilane_support::png::Channels;
use trilane_support::{Color, Premultiplied, Quantizer, flatten, unblend};

use crate::look::Look;

pub(crate) trait Sample: Copy + Default + Into<u16> {
    const FULL: u32;
    const QUANTIZER: Quantizer = Quantizer::new(Self::FULL + 1);

    fn narrow(value: u32) -> Self;

    #[inline]
    fn quantize(luma: f32) -> Self {
        Self::narrow(Self::QUANTIZER.shade(luma).into())
    }
}

impl Sample for u8 {
    const FULL: u32 = 0xff;

    fn narrow(value: u32) -> Self {
        value as Self
    }
}

impl Sample for u16 {
    const FULL: u32 = 0xffff;

    fn narrow(value: u32) -> Self {
        value as Self
    }
}

pub(crate) struct Pixels<S> {
    look: Look,
    /// Blended over black, unless the picture is transparent.
    shades: Vec<S>,
    coverage: Vec<S>,
    interleaved: Vec<S>,
}

impl<S: Sample> Pixels<S> {
    pub(crate) fn new(look: Look) -> Self {
        Self { look, shades: Vec::new(), coverage: Vec::new(), interleaved: Vec::new() }
    }

    pub(crate) fn channels(&self) -> Channels {
        match (self.look.is_grey(), self.look.background) {
            (true, Some(_)) => Channels::Grey,
            (false, Some(_)) => Channels::Rgb,
            (_, None) => Channels::Rgba,
        }
    }

    /// The frame's pixels, with their channels interleaved.
    pub(crate) fn paint(&mut self, frame: &Frame) -> &[S] {
        if self.look.has_colors {
            return self.paint_colors(frame.rgba);
        }
        self.shades.clear();
        if self.look.background.is_some() {
            self.shades.extend(frame.luma.iter().map(|&luma| S::quantize(luma)));
        } else {
            let samples = frame.luma.iter().zip(frame.coverage);
            self.shades.extend(samples.map(|(&luma, &share)| S::quantize(unblend(luma, share))));
        }
        if self.look.tint == Color::WHITE && !self.look.shows_coverage() {
            return &self.shades;
        }
        self.coverage.clear();
        self.coverage.extend(frame.coverage.iter().map(|&share| S::quantize(share)));
        // Over black the frame has no coverage, and any value gives the same colour.
        self.coverage.resize(self.shades.len(), S::default());
        match self.channels() {
            Channels::Grey => self.interleave(|[grey, _, _], _| [grey]),
            Channels::Rgb => self.interleave(|color, _| color),
            Channels::GreyAlpha | Channels::Rgba => {
                self.interleave(|[red, green, blue], alpha| [red, green, blue, alpha])
            }
        }
        &self.interleaved
    }

    fn paint_colors(&mut self, rgba: &[[u8; 4]]) -> &[S] {
        let look = self.look;
        let widen = |byte: u8| S::narrow(u32::from(byte) * (S::FULL / 255));
        let channels = if look.background.is_some() { 3 } else { 4 };
        self.interleaved.resize(rgba.len() * channels, S::default());
        if look.background.is_some() {
            let (pixels, is_tinted) =
                (self.interleaved.as_chunks_mut().0, look.tint != Color::WHITE);
            flatten(rgba, pixels, is_tinted, |color| look.show(color), widen);
        } else {
            for (pixel, &[r, g, b, alpha]) in
                self.interleaved.as_chunks_mut().0.iter_mut().zip(rgba)
            {
                let [red, green, blue] = look.show(Premultiplied([r, g, b, 255]));
                *pixel = [red, green, blue, alpha].map(widen);
            }
        }
        &self.interleaved
    }

    /// The pixels as written. A tint or a background cannot be taken out of them again.
    pub(crate) fn color_drawing(&self) -> Option<ColorDrawing> {
        let byte = |sample: S| (u32::from(sample.into()) / (S::FULL / 255)) as u8;
        let pixels = self.interleaved.chunks(if self.look.background.is_some() { 3 } else { 4 });
        let rgba =
            pixels.map(|pixel| [0, 1, 2, 3].map(|k| pixel.get(k).map_or(255, |&it| byte(it))));
        let is_plain = self.look.tint == Color::WHITE
            && self.look.background.is_none_or(|it| it == Color::BLACK);
        (self.look.has_colors && is_plain)
            .then(|| ColorDrawing { rgba: rgba.collect(), tolerance: Tolerance::default() })
    }

    fn interleave<const N: usize>(&mut self, layout: impl Fn([S; 3], S) -> [S; N]) {
        let look = self.look;
        self.interleaved.resize(self.shades.len() * N, S::default());
        let (pixels, _) = self.interleaved.as_chunks_mut::<N>();
        for ((pixel, &shade), &alpha) in pixels.iter_mut().zip(&self.shades).zip(&self.coverage) {
            let color = look.mix(shade.into().into(), alpha.into().into(), S::FULL);
            *pixel = layout(color.map(S::narrow), alpha);
        }
    }

    pub(crate) fn drawing(&self) -> Drawing {
        let mut drawing = S::QUANTIZER.drawing(self.shades.iter().map(|&shade| shade.into()));
        if self.look.background.is_none() {
            for (luma, &alpha) in drawing.luma.iter_mut().zip(&self.coverage) {
                *luma *= S::QUANTIZER.luma(alpha.into());
            }
            drawing.tolerance.luma *= 2.0;
        }
        drawing
    }
}
