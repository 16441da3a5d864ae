//! MP4 and QuickTime files, made by piping Y4M through `ffmpeg`.

use std::io::{self, Read, Write};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, anyhow};
use trilane_formats::OutputFile;

/// These are also the names of ffmpeg's muxers.
pub(super) const EXTENSIONS: [&str; 2] = ["mp4", "mov"];
pub(super) const SOURCE_FORMAT: &str = "y4m";

const INPUT: [&str; 8] = ["-y", "-xerror", "-loglevel", "error", "-f", "yuv4mpegpipe", "-i", "-"];
/// What every player can show: 4:2:0, which needs even sides, with the index at the front.
const OUTPUT: [&str; 4] = [
    "-vf",
    "pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_range=tv,format=yuv420p",
    "-movflags",
    "+faststart",
];

/// A running ffmpeg, which is written to. Dropping it ends ffmpeg.
pub(super) struct Ffmpeg(Child);

impl Ffmpeg {
    /// Starts ffmpeg on the scratch space of `file`, so that the video too is whole or absent.
    pub(super) fn start(extension: &str, file: &OutputFile) -> Result<Self> {
        let path =
            file.scratch_path().context("a video needs an ordinary file: write .y4m to a pipe")?;
        let mut command = Command::new("ffmpeg");
        command.args(INPUT).args(OUTPUT).args(["-f", extension]).arg(path);
        let child =
            command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        child.map(Self).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound => anyhow!(
                "this needs ffmpeg, which is not on the PATH: install it, or write .gif or .y4m"
            ),
            _ => anyhow!("cannot start ffmpeg: {error}"),
        })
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
