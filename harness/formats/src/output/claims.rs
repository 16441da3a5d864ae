//! The check that outputs harm neither the inputs nor each other.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::destination::Destination;
use crate::cameras::{Cameras, UnfoundPhotographs};
use crate::error::{Result, bail, in_file};

/// The files that a run reads and writes. Claim every output before rendering anything.
#[derive(Debug)]
pub struct Claims {
    inputs: HashSet<Identity>,
    photographs: UnfoundPhotographs,
    outputs: HashSet<PathBuf>,
}

impl Claims {
    /// Protects these files. Those that do not exist are passed over.
    pub fn new(inputs: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        let inputs = inputs.into_iter().filter_map(|path| identity(path.as_ref())).collect();
        Self { inputs, photographs: UnfoundPhotographs::default(), outputs: HashSet::new() }
    }

    /// Also protects [`Cameras::files`] and, wherever it is, any image that has the name of a
    /// photograph which is not among them, unless trilane wrote it.
    #[must_use]
    pub fn with_cameras(mut self, cameras: &Cameras) -> Self {
        self.inputs.extend(cameras.files.iter().filter_map(|path| identity(path)));
        Self { photographs: UnfoundPhotographs::of(cameras), ..self }
    }

    /// Takes a name for an output.
    ///
    /// # Errors
    /// If, by whatever link or spelling, it is an input, an earlier output or a folder.
    pub fn claim(&mut self, output: &Path) -> Result<()> {
        in_file(output, || {
            let (file, is_exclusive) = match Destination::of(output)? {
                Destination::StandardOutput => ("/dev/stdout".into(), true),
                Destination::Stream => (output.to_owned(), output != Path::new("/dev/null")),
                Destination::File(file) => (file, true),
            };
            if identity(&file).is_some_and(|file| self.inputs.contains(&file)) {
                bail!("this output would overwrite an input");
            }
            if self.photographs.may_include(&file) {
                bail!(
                    "this output may overwrite an input: the camera file names a photograph like \
                     it, and trilane did not write it. Choose another folder, or remove the file"
                );
            }
            if is_exclusive && !self.outputs.insert(file) {
                bail!("two outputs would be written to this one file");
            }
            Ok(())
        })
    }
}

#[cfg(unix)]
type Identity = (u64, u64);

/// The device and inode of an ordinary file, which also see through letter case and bind mounts.
#[cfg(unix)]
fn identity(path: &Path) -> Option<Identity> {
    use std::os::unix::fs::MetadataExt;
    let metadata = path.metadata().ok().filter(|metadata| metadata.is_file())?;
    Some((metadata.dev(), metadata.ino()))
}

#[cfg(not(unix))]
type Identity = PathBuf;

#[cfg(not(unix))]
fn identity(path: &Path) -> Option<Identity> {
    path.canonicalize().ok()
}
