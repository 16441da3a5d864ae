//! One file in the making, through a backend or an encoder.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use trilane::Size;
use trilane_formats::{Encoder, Layer, OutputFile};
use trilane_registry::{Needs, Output, Pass, Request, Sequence};

use super::picture::Picture;
use super::template::Template;
use super::video::Ffmpeg;
use crate::{Error, Result};

pub(crate) struct Writer {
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
    pub(crate) fn picture(path: PathBuf, picture: &Picture, request: Request) -> Result<Self> {
        let file = OutputFile::create(&path)?;
        let open = || {
            let start = || Ffmpeg::start(&Template::new(&path).extension(), &request, &file);
            let ffmpeg = picture.is_video.then(start).transpose()?;
            picture.open(request.clone(), Sink { ffmpeg, file })
        };
        let kind = Kind::Picture(in_file(&path, open())?);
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
        encoder
            .write_header(&mut io::sink(), size, frames)
            .map_err(|error| Error::wrong_call(error, ": put {} or {name} in the file's name"))?;
        let mut file = OutputFile::create(&path)?;
        encoder.write_header(&mut file, size, frames)?;
        Ok(Self { path, kind: Kind::Data { encoder, size, file } })
    }

    pub(crate) fn needs(&self) -> Needs {
        match &self.kind {
            Kind::Picture(output) => output.needs(),
            Kind::Data { encoder, size, .. } => Needs::buffers(*size, encoder.outputs()),
        }
    }

    /// Adds the frame that `pass` has just rendered.
    pub(crate) fn write(&mut self, pass: &mut Pass) -> Result<()> {
        match &mut self.kind {
            Kind::Picture(output) => in_file(&self.path, output.draw(pass)),
            Kind::Data { encoder, size, file } => {
                let buffers = pass.buffers(*size).expect("the pass rendered this writer's needs");
                Ok(encoder.write_frame(file, buffers)?)
            }
        }
    }

    /// Writes the last bytes. The file has its name only once it is committed.
    pub(crate) fn finish(self) -> Result<OutputFile> {
        let finish = || -> Result<OutputFile> {
            let mut sink = match self.kind {
                Kind::Picture(output) => output.finish()?,
                Kind::Data { file, .. } => Sink { ffmpeg: None, file },
            };
            sink.flush()?;
            sink.ffmpeg.as_mut().map(Ffmpeg::finish).transpose()?;
            Ok(sink.file)
        };
        in_file(&self.path, finish())
    }
}

fn in_file<T>(path: &Path, outcome: Result<T, impl Into<Error>>) -> Result<T> {
    outcome.map_err(|error| error.into().at(Template::new(path)))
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
