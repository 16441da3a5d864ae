//! MP4 and QuickTime files, made by piping Y4M through `ffmpeg`.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Output, Stdio};
use std::sync::OnceLock;

use trilane::Size;
use trilane_formats::OutputFile;
use trilane_registry::Request;

use crate::{Error, Result};

/// These are also the names of ffmpeg's muxers.
pub(super) const EXTENSIONS: [&str; 2] = ["mp4", "mov"];
pub(super) const SOURCE_FORMAT: &str = "y4m";

const INPUT: [&str; 8] = ["-y", "-xerror", "-loglevel", "error", "-f", "yuv4mpegpipe", "-i", "-"];
/// Y4M is full-range BT.601. Players expect limited-range BT.709, in 4:2:0.
const CONVERSION: &str = "scale=in_color_matrix=bt601:out_color_matrix=bt709:out_range=tv:\
                          flags=bicubic+accurate_rnd+full_chroma_int,format=yuv420p";
/// The pictures are sRGB, which has the primaries of BT.709 and a curve of its own. Newer versions
/// of ffmpeg take the tags from the frames, and older ones from the options.
const FRAME_TAGS: &str =
    "setparams=range=tv:colorspace=bt709:color_primaries=bt709:color_trc=iec61966-2-1";
const TAGS: &str =
    "-color_range tv -colorspace bt709 -color_primaries bt709 -color_trc iec61966-2-1";

/// The H.264 encoders that work wherever they are listed, best first. Others need some hardware.
const SOFTWARE_ENCODERS: [&str; 2] = ["libx264", "libopenh264"];
/// Only x264 aims for a quality by default. The others get bits for each pixel of each frame.
const BITS_PER_PIXEL: f64 = 0.25;
const BIT_RATES: (f64, f64) = (1e6, 1e8);

/// A running ffmpeg, which is written to. Dropping it ends ffmpeg.
pub(super) struct Ffmpeg(Child);

impl Ffmpeg {
    /// Starts ffmpeg on the scratch space of `file`, so that the video too is whole or absent.
    pub(super) fn start(extension: &str, request: &Request, file: &OutputFile) -> Result<Self> {
        let path = file
            .scratch_path()
            .ok_or_else(|| Error::failed("a video needs an ordinary file: write .y4m to a pipe"))?;
        // A failure is not kept, since the user may then install ffmpeg.
        static ENCODER: OnceLock<String> = OnceLock::new();
        let encoder = match ENCODER.get() {
            Some(known) => known,
            None => find_encoder().map(|found| ENCODER.get_or_init(|| found))?,
        };
        let mut command = encoding(encoder, request);
        command.args(["-movflags", "+faststart+write_colr", "-f", extension]).arg(path);
        Self::spawn(&mut command)
    }

    fn spawn(command: &mut Command) -> Result<Self> {
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
        command.spawn().map(Self).map_err(cannot_start)
    }

    /// Ends its input, and waits for the file. Some versions tell of a failure only in words.
    pub(super) fn finish(&mut self) -> io::Result<()> {
        drop(self.0.stdin.take());
        let mut words = Vec::new();
        self.0.stderr.take().map(|mut stderr| stderr.read_to_end(&mut words)).transpose()?;
        let status = self.0.wait()?;
        match String::from_utf8_lossy(&words).lines().next() {
            None if status.success() => Ok(()),
            None => Err(io::Error::other(format!("ffmpeg ended with {status}"))),
            Some(first) => Err(io::Error::other(format!("ffmpeg failed: {first}"))),
        }
    }
}

/// The command that encodes Y4M from its standard input, but for where the video goes.
fn encoding(encoder: &str, request: &Request) -> Command {
    let Size { width, height } = request.size;
    // 4:2:0 needs even sides, so an odd one repeats its last column or row.
    let (right, bottom) = (width % 2, height % 2);
    let edges = match right + bottom {
        0 => String::new(),
        _ => format!(
            "pad=iw+{right}:ih+{bottom},fillborders=right={right}:bottom={bottom}:mode=smear,"
        ),
    };
    let mut command = Command::new("ffmpeg");
    command.args(INPUT).args(["-vf", &format!("{edges}{CONVERSION},{FRAME_TAGS}")]);
    command.args(TAGS.split(' ')).args(["-c:v", encoder]);
    if encoder != SOFTWARE_ENCODERS[0] {
        let fps = request.sequence.map_or(1.0, |sequence| sequence.fps);
        let rate = BITS_PER_PIXEL * f64::from(width) * f64::from(height) * fps;
        command.args(["-b:v", &format!("{:.0}", rate.clamp(BIT_RATES.0, BIT_RATES.1))]);
    }
    command
}

/// An H.264 encoder that works here. Left to choose, ffmpeg may take a codec that browsers lack.
fn find_encoder() -> Result<String> {
    let mut listing = Command::new("ffmpeg");
    listing.args(["-hide_banner", "-encoders"]).stdin(Stdio::null());
    let Output { status, stdout, stderr } = listing.output().map_err(cannot_start)?;
    if !status.success() {
        let words = String::from_utf8_lossy(&stderr);
        let reason = words.lines().next().map_or(status.to_string(), str::to_owned);
        return Err(Error::failed(format_args!("ffmpeg failed: {reason}")));
    }
    let listing = String::from_utf8_lossy(&stdout);
    // A line is such as ` V....D h264_nvenc  NVIDIA NVENC H.264 encoder (codec h264)`.
    let names = listing.lines().filter_map(|line| line.split_whitespace().nth(1));
    let names = Vec::from_iter(names.filter(|name| name.contains("264") && !name.ends_with("rgb")));
    let software = SOFTWARE_ENCODERS.iter().find(|name| names.contains(name));
    let Some(name) = software.or_else(|| names.iter().find(|name| try_encoder(name).is_ok()))
    else {
        let tried = if names.is_empty() {
            String::new()
        } else {
            format!(" that works here (tried {})", names.join(", "))
        };
        return Err(Error::failed(format_args!(
            "this ffmpeg has no H.264 encoder{tried}: install one with libx264 or libopenh264, or write .gif or .y4m"
        )));
    };
    Ok((*name).to_owned())
}

/// Encodes one black frame, to nowhere.
fn try_encoder(encoder: &str) -> Result<()> {
    let size @ Size { width, height } = Size::new(640, 480);
    let mut ffmpeg =
        Ffmpeg::spawn(encoding(encoder, &Request::new(size)).args(["-f", "null", "-"]))?;
    write!(ffmpeg, "YUV4MPEG2 W{width} H{height} F30:1 Ip A1:1 Cmono\nFRAME\n")?;
    ffmpeg.write_all(&vec![0; size.pixels()?])?;
    Ok(ffmpeg.finish()?)
}

fn cannot_start(error: io::Error) -> Error {
    match error.kind() {
        io::ErrorKind::NotFound => Error::failed(
            "this needs ffmpeg, which is not on the PATH: install it, or write .gif or .y4m",
        ),
        _ => Error::failed(format_args!("cannot start ffmpeg: {error}")),
    }
}

impl Write for Ffmpeg {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        match self.0.stdin.as_mut().map(|stdin| stdin.write_all(bytes)) {
            Some(Ok(())) => Ok(bytes.len()),
            // Its own reason for leaving says more than a broken pipe.
            _ => self.finish().and(Err(io::Error::other("ffmpeg stopped reading"))),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Ffmpeg {
    fn drop(&mut self) {
        _ = self.0.kill();
        _ = self.0.wait();
    }
}
