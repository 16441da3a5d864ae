//! The layers of the kernel's table as npy, PFM and PNG.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use trilane::layers::{self, Conventions, Element};
use trilane::{Buffers, EMPTY_DEPTH, Outputs, Size, with_default_float_mode};
use trilane_support::png::Channels;
use trilane_support::{Quantizer, npy, png};

use crate::DepthRange;
use crate::error::{Error, ErrorKind, Result, bail, in_file};

/// Converted values are written in runs that stay in the cache, yet make system calls rare.
const RUN_BYTES: usize = 256 << 10;
/// The pixels that are passed over together if all are empty.
const SPAN_PIXELS: usize = 32;

/// What a file shows of a frame.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Layer {
    /// Depth, as `float32` in npy and PFM, or in 16 bits in PNG.
    Depth {
        /// What a PNG's depths are multiplied by before they are rounded.
        scale: f64,
        /// The value that empty pixels get in the file. It is not scaled.
        empty: f32,
    },
    /// Depth for looking at, as an 8-bit PNG whose empty pixels are black.
    DepthPicture(DepthRange),
    /// `int32` in npy, and -1 where empty.
    FaceIds,
    /// `int32` in npy, and -1 where empty.
    ObjectIds,
    /// Which pixels are covered: `bool` in npy, or 0 and 255 in PNG.
    Mask,
    /// In OpenCV's camera axes: x right, y down, z forward. npy has three `float32` a pixel. A PNG
    /// has them as red, green and blue, from 0 for -1 to 255 for 1, and is black where empty.
    Normals,
    /// Any layer of the kernel's table, in [`Conventions::DATA_FILES`]: as npy, or as PNG if its
    /// channels are bytes or it is the normals.
    Table(layers::Layer),
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Container {
    Npy,
    Pfm,
    Png,
}

impl Layer {
    /// The buffer that it is made from.
    pub fn source(self) -> layers::Layer {
        match self {
            Self::Depth { .. } | Self::DepthPicture(_) => layers::Layer::Depth,
            Self::FaceIds => layers::Layer::FaceIds,
            Self::ObjectIds => layers::Layer::ObjectIds,
            Self::Mask => layers::Layer::Mask,
            Self::Normals => layers::Layer::Normals,
            Self::Table(layer) => layer,
        }
    }

    /// The extensions of the formats that can hold it. The first is the default.
    pub fn extensions(self) -> impl Iterator<Item = &'static str> {
        self.containers().iter().map(|&(extension, _)| extension)
    }

    fn containers(self) -> &'static [(&'static str, Container)] {
        const ALL: [(&str, Container); 3] =
            [("npy", Container::Npy), ("png", Container::Png), ("pfm", Container::Pfm)];
        match self {
            Self::Depth { .. } => &ALL,
            Self::DepthPicture(_) => &ALL[1..2],
            _ if png_channels(self.source()).is_some() => &ALL[..2],
            _ => &ALL[..1],
        }
    }
}

/// Writes one layer of each frame in one format: the header once, and then the frames.
#[derive(Clone, Debug)]
pub struct Encoder {
    layer: Layer,
    container: Container,
    path: PathBuf,
}

impl Encoder {
    /// Chooses the format by the extension of `path`, which errors will also name. With no
    /// extension it is npy, or PNG for a depth picture.
    ///
    /// # Errors
    /// If the format cannot hold the layer, or the layer's settings.
    pub fn new(layer: Layer, path: &Path) -> Result<Self> {
        in_file(path, || {
            let known = layer.containers();
            let extension = path.extension().unwrap_or(known[0].0.as_ref());
            let Some(&(_, container)) =
                known.iter().find(|(k, _)| extension.eq_ignore_ascii_case(k))
            else {
                let names = Vec::from_iter(layer.extensions());
                bail!("this output can be written only as .{}", names.join(" or ."));
            };
            if let (Layer::Depth { scale, empty }, Container::Png) = (layer, container) {
                if !(scale.is_finite() && scale > 0.0) {
                    let error = Error::new("the depth's scale must be a positive number");
                    return Err(error.of_kind(ErrorKind::DepthScale));
                }
                if f32::from(empty as u16) != empty {
                    let cause = "in a PNG, empty depth must be a whole number from 0 to 65535";
                    return Err(Error::new(cause).of_kind(ErrorKind::EmptyDepth));
                }
            }
            Ok(Self { layer, container, path: path.to_owned() })
        })
    }

    /// The buffer that [`write_frame`](Self::write_frame) reads.
    pub fn outputs(&self) -> Outputs {
        self.layer.source().into()
    }

    /// Whether one file can hold many frames.
    pub fn stacks(&self) -> bool {
        self.container == Container::Npy
    }

    /// Starts a file. An npy has the shape (H, W), or (N, H, W) if the `frames` are counted.
    ///
    /// # Errors
    /// If writing fails, or the format cannot hold that many frames.
    pub fn write_header(
        &self,
        out: &mut impl Write,
        size: Size,
        frames: Option<usize>,
    ) -> Result<()> {
        in_file(&self.path, || {
            if !self.stacks() && frames.is_some_and(|frames| frames != 1) {
                bail!("this format holds one frame");
            }
            let Size { width, height } = size;
            let mut shape: Vec<u64> = frames.iter().map(|&frames| frames as u64).collect();
            shape.extend([height, width].map(u64::from));
            let (element, channels) =
                (self.layer.source().element(), self.layer.source().channels());
            shape.extend((channels > 1).then_some(channels as u64));
            Ok(match (self.container, element, element.size()) {
                (Container::Png, ..) => Ok(()),
                // The scale's sign says little-endian.
                (Container::Pfm, ..) => write!(out, "Pf\n{width} {height}\n-1.0\n"),
                (_, Element::Id, _) => npy::write_header::<i32>(out, &shape),
                (_, Element::Bool, _) => npy::write_header::<bool>(out, &shape),
                (_, _, 1) => npy::write_header::<u8>(out, &shape),
                _ => npy::write_header::<f32>(out, &shape),
            }?)
        })
    }

    /// Writes a frame, which must have the header's size.
    ///
    /// # Errors
    /// If writing fails, a depth does not fit a PNG, or the buffers lack the layer.
    pub fn write_frame(&self, out: &mut impl Write, buffers: &Buffers) -> Result<()> {
        in_file(&self.path, || with_default_float_mode(|| self.encode(out, buffers)))
    }

    fn encode(&self, out: &mut impl Write, buffers: &Buffers) -> Result<()> {
        if !buffers.outputs().contains(self.outputs()) {
            bail!("the frame was rendered without this output");
        }
        let (size, depth) = (buffers.size(), buffers.depth());
        Ok(match (self.layer, self.container) {
            (Layer::Depth { scale, empty }, Container::Png) => {
                write_png(out, size, &scale_depths(depth, scale, empty as u16)?)
            }
            (Layer::Depth { empty, .. }, Container::Pfm) => {
                let mut bottom_up = depth.rchunks(size.width as usize);
                bottom_up.try_for_each(|row| write_runs(out, row, |z| or_empty(z, empty)))
            }
            (Layer::Depth { empty, .. }, _) => write_runs(out, depth, |z| or_empty(z, empty)),
            (Layer::DepthPicture(range), _) => {
                let quantizer = Quantizer::new(256);
                write_png(out, size, &map(depth, |z| quantizer.shade(range.luma(z)) as u8))
            }
            (layer, Container::Png) => write_layer_as_png(out, layer.source(), buffers),
            (layer, _) => write_layer_as_npy(out, layer.source(), buffers),
        }?)
    }
}

fn is_covered(depth: f32) -> bool {
    depth != EMPTY_DEPTH
}

fn or_empty(depth: f32, empty: f32) -> f32 {
    if is_covered(depth) { depth } else { empty }
}

/// Refuses a depth that would wrap, or that would read back as an empty pixel.
fn scale_depths(depths: &[f32], scale: f64, empty: u16) -> Result<Vec<u16>> {
    let round = |depth: f32| (f64::from(depth) * scale + 0.5) as u32;
    let is_lost =
        |z: f32| is_covered(z) & ((round(z) > u16::MAX.into()) | (round(z) == u32::from(empty)));
    let (mut samples, mut has_lost) = (vec![empty; depths.len()], false);
    for (depths, samples) in covered_spans(depths, &mut samples, 1, EMPTY_DEPTH) {
        for (&depth, sample) in depths.iter().zip(samples).filter(|it| is_covered(*it.0)) {
            *sample = round(depth) as u16;
            has_lost |= is_lost(depth);
        }
    }
    if has_lost {
        let worst = depths.iter().copied().filter(|&depth| is_lost(depth)).fold(0.0, f32::max);
        let fault = match round(worst) == u32::from(empty) {
            true => format!("rounds to {empty}, which marks empty pixels"),
            false => "is more than the 65535 that a 16-bit PNG can hold".to_owned(),
        };
        let error = Error::new(format_args!("the depth {worst} times {scale} {fault}"));
        return Err(error.of_kind(ErrorKind::DepthScale));
    }
    Ok(samples)
}

/// Red, green and blue for x, y and z, with y turned down. No unit vector is black.
fn color_normals(normals: &[[f32; 3]]) -> Vec<u8> {
    // In a sum with this, a float is rounded to a whole number, which is then its lowest bits.
    // Unlike a cast, that is done for many at once.
    const ROUNDER: f32 = (1 << 23) as f32;
    let scales = [[127.5, -127.5, 127.5]; SPAN_PIXELS];
    let mut colors = vec![0; 3 * normals.len()];
    for (normals, colors) in covered_spans(normals.as_flattened(), &mut colors, 3, 0.0) {
        for ((color, part), scale) in colors.iter_mut().zip(normals).zip(scales.as_flattened()) {
            *color = (part * scale + 127.5 + ROUNDER).to_bits() as u8;
        }
        // Only the zero vector has become grey.
        let greys = colors.as_chunks_mut().0.iter_mut().filter(|color| **color == [128; 3]);
        greys.for_each(|color| *color = [0; 3]);
    }
    colors
}

/// Short spans of pixels with their places in `samples`, except those in which every value is
/// `empty`. That is most of a picture of one object, and is found much faster than it is converted.
fn covered_spans<'a, S>(
    values: &'a [f32],
    samples: &'a mut [S],
    channels: usize,
    empty: f32,
) -> impl Iterator<Item = (&'a [f32], &'a mut [S])> {
    let spans =
        values.chunks(SPAN_PIXELS * channels).zip(samples.chunks_mut(SPAN_PIXELS * channels));
    spans.filter(move |(span, _)| {
        span.iter().fold(0, |bits, it| bits | (it.to_bits() ^ empty.to_bits())) != 0
    })
}

fn map<T>(depths: &[f32], convert: impl Fn(f32) -> T) -> Vec<T> {
    depths.iter().map(|&depth| convert(depth)).collect()
}

fn write_png<S: png::Sample>(out: &mut impl Write, size: Size, samples: &[S]) -> io::Result<()> {
    png::write(out, size.width, size.height, Channels::Grey, samples)
}

fn write_runs<T: npy::Element>(
    out: &mut impl Write,
    depths: &[f32],
    convert: impl Fn(f32) -> T,
) -> io::Result<()> {
    let mut runs = depths.chunks(RUN_BYTES / size_of::<T>());
    runs.try_for_each(|run| npy::write_values(&mut *out, &map(run, &convert)))
}

/// What a PNG makes of a layer's pixels, if it can hold them.
fn png_channels(layer: layers::Layer) -> Option<Channels> {
    let by_count = [Channels::Grey, Channels::GreyAlpha, Channels::Rgb, Channels::Rgba];
    let fits = layer.element().size() == 1 || layer == layers::Layer::Normals;
    by_count.get(layer.channels() - 1).copied().filter(|_| fits)
}

fn write_layer_as_png(
    out: &mut impl Write,
    layer: layers::Layer,
    buffers: &Buffers,
) -> io::Result<()> {
    let (Size { width, height }, bytes) = (buffers.size(), buffers.bytes(layer));
    let channels = png_channels(layer).expect("only such layers have PNG among their containers");
    let shades = match layer.element() {
        Element::Bool => bytes.iter().map(|&flag| if flag == 0 { 0 } else { u8::MAX }).collect(),
        Element::Float => color_normals(buffers.normals()),
        _ => return png::write(out, width, height, channels, bytes),
    };
    png::write(out, width, height, channels, &shades)
}

fn write_layer_as_npy(
    out: &mut impl Write,
    layer: layers::Layer,
    buffers: &Buffers,
) -> io::Result<()> {
    let bytes = buffers.bytes(layer);
    // Only floats have conventions. The kernel's id for no surface is -1 as an `i32`.
    if layer.element() != Element::Float {
        return out.write_all(bytes);
    }
    let values = bytemuck::cast_slice::<u8, f32>(bytes);
    values.chunks(RUN_BYTES / layer.pixel_size() * layer.channels()).try_for_each(|run| {
        let mut run = run.to_vec();
        Conventions::DATA_FILES.convert(layer, bytemuck::cast_slice_mut(&mut run));
        npy::write_values(&mut *out, &run)
    })
}
