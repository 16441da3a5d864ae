//! One file in the making, through a backend or an encoder.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use trilane::Size;
use trilane_formats::{Encoder, Layer, OutputFile};
use trilane_registry::{Error, Needs, Output, Pass, Request, Sequence};

use super::outputs::Picture;
use super::template::Template;
use super::video::Ffmpeg;
use crate::report::wrong_call;

pub(super) struct Writer {
    path: PathBuf,
    kind: Kind,
}

enum Kind {
    Picture(Output<Sink>),
    Data { encoder: Encoder, size: Size, file: OutputFile },
}

/// Where a backend's bytes go. ffmpeg comes first, so that it ends before its file does.
struct Sink {
    ffmpeg: Option<Ffmpeg>,
    file: OutputFile,
}

impl Writer {
    /// `request` needs only its size, title and sequence.
    pub(super) fn picture(path: PathBuf, picture: &Picture, request: Request) -> Result<Self> {
        let request =
            Request { format: picture.format.clone(), options: picture.options.clone(), ..request };
        let file = OutputFile::create(&path)?;
        let open = || {
            let start = || Ffmpeg::start(&Template::new(&path).extension(), &request, &file);
            let ffmpeg = picture.is_video.then(start).transpose()?;
            picture
                .backend
                .open(&request, Sink { ffmpeg, file })
                .map_err(|error| explain(error, picture, &request))
        };
        let kind = Kind::Picture(open().with_context(|| name_of(&path))?);
        Ok(Self { path, kind })
    }

    pub(super) fn data(
        path: PathBuf,
        layer: Layer,
        size: Size,
        sequence: Option<Sequence>,
    ) -> Result<Self> {
        let encoder = Encoder::new(layer, &path)?;
        let frames = sequence.map(|sequence| sequence.frames as usize);
        // With no file to fail, all that can be wrong is the number of frames.
        encoder.write_header(&mut io::sink(), size, frames).map_err(wrong_call)?;
        let mut file = OutputFile::create(&path)?;
        encoder.write_header(&mut file, size, frames)?;
        Ok(Self { path, kind: Kind::Data { encoder, size, file } })
    }

    pub(super) fn needs(&self) -> Needs {
        match &self.kind {
            Kind::Picture(output) => output.needs(),
            Kind::Data { encoder, size, .. } => Needs::buffers(*size, encoder.outputs()),
        }
    }

    /// Adds the frame that `pass` has just rendered.
    pub(super) fn write(&mut self, pass: &mut Pass) -> Result<()> {
        match &mut self.kind {
            Kind::Picture(output) => output.draw(pass).with_context(|| name_of(&self.path)),
            Kind::Data { encoder, size, file } => {
                let buffers = pass.buffers(*size).expect("the pass rendered this writer's needs");
                Ok(encoder.write_frame(file, buffers)?)
            }
        }
    }

    /// Writes the last bytes. The file has its name only once it is committed.
    pub(super) fn finish(self) -> Result<OutputFile> {
        let finish = || -> Result<OutputFile> {
            let mut sink = match self.kind {
                Kind::Picture(output) => output.finish()?,
                Kind::Data { file, .. } => Sink { ffmpeg: None, file },
            };
            sink.flush()?;
            sink.ffmpeg.as_mut().map(Ffmpeg::finish).transpose()?;
            Ok(sink.file)
        };
        finish().with_context(|| name_of(&self.path))
    }
}

/// What our own backends refuse is a mistake in the call. Another's reasons could be any.
fn explain(error: Error, picture: &Picture, request: &Request) -> anyhow::Error {
    if !matches!(error, Error::Refused { .. }) || picture.backend.path().is_some() {
        return error.into();
    }
    let still = Request { sequence: None, ..request.clone() };
    let takes_stills = picture.backend.open(&still, io::sink()).is_ok();
    let hint = if takes_stills { " (for a file apiece, put {} in the name)" } else { "" };
    wrong_call(format_args!("{error}{hint}"))
}

fn name_of(path: &Path) -> String {
    if path == "-" { "standard output".to_owned() } else { path.display().to_string() }
}

impl Sink {
    fn inner(&mut self) -> &mut dyn Write {
        if let Some(ffmpeg) = &mut self.ffmpeg { ffmpeg } else { &mut self.file }
    }
}

impl Write for Sink {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.inner().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner().flush()
    }
}
