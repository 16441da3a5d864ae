//! Output files that appear whole or not at all.

mod claims;
mod destination;
mod scratch;

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;

pub use self::claims::Claims;
use self::destination::Destination;
use self::scratch::Scratch;
use crate::error::{Result, in_file};

const BUFFER_BYTES: usize = 64 << 10;

/// A file that takes its name only when it is [committed](Self::commit).
///
/// Until then an older file of that name is untouched. If the run fails, nothing is left behind,
/// not even the folders that the name calls for. For Ctrl-C, see [`Self::clean_up_on_signals`].
///
/// A symbolic link is followed, and stays. What cannot be replaced is written to directly: `-`
/// (standard output), pipes, devices, and names of open files such as `/dev/fd/3`.
#[derive(Debug)]
pub struct OutputFile {
    path: PathBuf,
    writer: BufWriter<File>,
    /// Where the bytes are and where they are to go, unless this is a stream.
    pending: Option<(Scratch, PathBuf)>,
}

impl OutputFile {
    /// Starts a file.
    ///
    /// # Errors
    /// If the path is a folder, or the file or its folder may not be written.
    pub fn create(path: impl AsRef<Path>) -> Result<Self> {
        let path = path.as_ref();
        in_file(path, || {
            let (file, pending) = match Destination::of(path)? {
                Destination::StandardOutput => (standard_output()?, None),
                Destination::Stream => (File::options().append(true).open(path)?, None),
                Destination::File(target) => {
                    let (file, scratch) = start_replacing(&target)?;
                    (file, Some((scratch, target)))
                }
            };
            let writer = BufWriter::with_capacity(BUFFER_BYTES, file);
            Ok(Self { path: path.to_owned(), writer, pending })
        })
    }

    /// Whether bytes go out as they are written, and cannot be taken back.
    pub fn is_stream(&self) -> bool {
        self.pending.is_none()
    }

    /// A path by which another program can write the contents, with seeking. A stream has none.
    pub fn scratch_path(&self) -> Option<PathBuf> {
        self.pending.as_ref().map(|(scratch, _)| scratch.path().to_owned())
    }

    /// Creates the folders, and puts the file in its place.
    ///
    /// To leave none of several files if the disk fills, flush them all before committing any.
    ///
    /// # Errors
    /// If the last bytes cannot be written, or the file cannot be named.
    pub fn commit(mut self) -> Result<()> {
        in_file(&self.path, || {
            self.writer.flush()?;
            let Some((scratch, target)) = self.pending else { return Ok(()) };
            target.parent().map_or(Ok(()), fs::create_dir_all)?;
            Ok(scratch.persist(self.writer.get_ref(), &target)?)
        })
    }

    /// Lets the process catch SIGINT and SIGTERM, to remove unfinished files before it ends. It is
    /// for a program's `main`, since no handler is installed otherwise.
    ///
    /// Linux's local file systems need none: there, an unfinished file has no name. On others it
    /// is a hidden file, which a signal would leave behind.
    pub fn clean_up_on_signals() {
        scratch::MAY_CATCH_SIGNALS.store(true, Ordering::Relaxed);
    }

    /// Removes every trace of the files that are not committed, for a process that is about to end
    /// without dropping them. It is fit to be called when memory has run out. A thread that goes
    /// on to write a file may block for good.
    pub fn abandon_all() {
        scratch::abandon_all();
    }
}

impl Write for OutputFile {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.writer.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.writer.flush()
    }
}

/// Opens scratch space on the target's file system, with the permissions of any older file.
fn start_replacing(target: &Path) -> io::Result<(File, Scratch)> {
    // Renaming would get past a file's write protection, so ask for it to be honoured.
    let older = match File::options().write(true).open(target) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => None,
        opened => Some(opened?.metadata()?),
    };
    let folder = target.ancestors().skip(1).find(|folder| folder.exists()).unwrap_or(target);
    let (file, scratch) = Scratch::create(folder)?;
    if let Some(older) = older.filter(|older| Some(older.permissions()) != permissions(&file)) {
        file.set_permissions(older.permissions())?;
    }
    Ok((file, scratch))
}

fn permissions(file: &File) -> Option<fs::Permissions> {
    file.metadata().ok().map(|metadata| metadata.permissions())
}

/// A handle of its own, since `io::Stdout` would search binary data for line ends to flush at.
fn standard_output() -> io::Result<File> {
    #[cfg(unix)]
    let handle = std::os::fd::AsFd::as_fd(&io::stdout()).try_clone_to_owned();
    #[cfg(windows)]
    let handle = std::os::windows::io::AsHandle::as_handle(&io::stdout()).try_clone_to_owned();
    #[cfg(not(any(unix, windows)))]
    let handle = io::Result::<File>::Err(io::ErrorKind::Unsupported.into());
    handle.map(File::from)
}
