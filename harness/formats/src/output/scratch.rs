//! Where an output's bytes wait for their name.
//!
//! On Linux that is a file with no name at all, which the kernel frees however the process ends.
//! Other systems, and NFS, get a hidden file that is removed on failure, and on Ctrl-C if the
//! program has asked for that.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;
use std::{mem, thread};

#[derive(Debug)]
pub(super) enum Scratch {
    /// The path is that of the open file in `/proc`.
    #[cfg(target_os = "linux")]
    Unnamed(PathBuf),
    Hidden(Hidden),
}

impl Scratch {
    pub(super) fn create(folder: &Path) -> io::Result<(File, Self)> {
        #[cfg(target_os = "linux")]
        if let Some((file, path)) = unnamed::create(folder) {
            return Ok((file, Self::Unnamed(path)));
        }
        Hidden::create(folder).map(|(file, hidden)| (file, Self::Hidden(hidden)))
    }

    pub(super) fn path(&self) -> &Path {
        match self {
            #[cfg(target_os = "linux")]
            Self::Unnamed(path) => path,
            Self::Hidden(hidden) => &hidden.0,
        }
    }

    /// Gives the file its name, in one step that replaces any older file.
    pub(super) fn persist(self, file: &File, target: &Path) -> io::Result<()> {
        match self {
            #[cfg(target_os = "linux")]
            Self::Unnamed(path) => unnamed::persist(&path, target),
            // A network file system may not report a full disk until the bytes reach the server.
            Self::Hidden(hidden) => file.sync_data().and_then(|()| fs::rename(&hidden.0, target)),
        }
    }
}

#[cfg(target_os = "linux")]
mod unnamed {
    use std::os::fd::AsRawFd;

    use rustix::fs::{AtFlags, CWD, Mode, OFlags};

    use super::{File, Hidden, Path, PathBuf, io};

    pub(super) fn create(folder: &Path) -> Option<(File, PathBuf)> {
        let flags = OFlags::TMPFILE | OFlags::WRONLY | OFlags::CLOEXEC;
        let file = rustix::fs::open(folder, flags, Mode::from_raw_mode(0o666)).ok()?;
        // Not `/proc/self`, which would mean another process to a child that is given the path.
        let path =
            Path::new("/proc/self/fd").canonicalize().ok()?.join(file.as_raw_fd().to_string());
        Some((file.into(), path))
    }

    pub(super) fn persist(path: &Path, target: &Path) -> io::Result<()> {
        let link = |name: &Path| -> io::Result<()> {
            Ok(rustix::fs::linkat(CWD, path, CWD, name, AtFlags::SYMLINK_FOLLOW)?)
        };
        match link(target) {
            // A link cannot replace a file, but a rename can.
            Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {
                let ((), hidden) = Hidden::make(target.parent().unwrap_or(target), link)?;
                std::fs::rename(&hidden.0, target)
            }
            result => result,
        }
    }
}

/// A hidden file, which is removed when this is dropped or the process is interrupted.
#[derive(Debug)]
pub(super) struct Hidden(PathBuf);

pub(super) static MAY_CATCH_SIGNALS: AtomicBool = AtomicBool::new(false);
static ALL_HIDDEN: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());

fn all_hidden() -> MutexGuard<'static, BTreeSet<PathBuf>> {
    ALL_HIDDEN.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Removes the hidden files, and keeps the lock so that none is started while the process ends.
/// The lock is tried for only a second, since the calling thread may be the one that holds it.
pub(super) fn abandon_all() {
    for _ in 0..1000 {
        if let Ok(all) = ALL_HIDDEN.try_lock() {
            all.iter().for_each(|path| _ = fs::remove_file(path));
            return mem::forget(all);
        }
        thread::sleep(Duration::from_millis(1));
    }
}

impl Hidden {
    fn create(folder: &Path) -> io::Result<(File, Self)> {
        Self::make(folder, |path| File::create_new(path))
    }

    /// Calls `make` with new names until one is free.
    fn make<T>(folder: &Path, make: impl FnMut(&Path) -> io::Result<T>) -> io::Result<(T, Self)> {
        #[cfg(unix)]
        remove_all_on_signal();
        let mut all = all_hidden();
        let (made, path) =
            tempfile::Builder::new().prefix(".trilane-").make_in(folder, make)?.keep()?;
        all.insert(path.clone());
        Ok((made, Self(path)))
    }
}

impl Drop for Hidden {
    fn drop(&mut self) {
        // It is gone already if it was renamed.
        _ = fs::remove_file(&self.0);
        all_hidden().remove(&self.0);
    }
}

/// SIGHUP is left alone, since catching it would undo `nohup`.
#[cfg(unix)]
fn remove_all_on_signal() {
    use signal_hook::consts::{SIGINT, SIGTERM};
    static STARTED: std::sync::Once = std::sync::Once::new();
    if !MAY_CATCH_SIGNALS.load(std::sync::atomic::Ordering::Relaxed) {
        return;
    }
    STARTED.call_once(|| {
        // The thread takes the signals itself, so that they are left alone if it cannot be started.
        let (watching, is_watching) = std::sync::mpsc::channel::<()>();
        _ = thread::Builder::new().spawn(move || {
            let signals = signal_hook::iterator::Signals::new([SIGINT, SIGTERM]);
            drop(watching);
            let Ok(mut signals) = signals else { return };
            for signal in &mut signals {
                let all = all_hidden();
                all.iter().for_each(|path| _ = fs::remove_file(path));
                // The lock is kept, so that no file is started while the process ends.
                _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
        _ = is_watching.recv();
    });
}

// On Linux's local file systems a hidden file lasts only an instant, so it is tested from within.
#[cfg(all(test, unix))]
mod tests {
    use std::os::unix::process::ExitStatusExt;
    use std::process::Command;

    use signal_hook::consts::SIGINT;

    use super::*;

    fn count_files(folder: &Path) -> usize {
        fs::read_dir(folder).unwrap().count()
    }

    #[test]
    fn a_hidden_file_is_renamed_or_removed() {
        let folder = tempfile::tempdir().unwrap();
        let target = folder.path().join("a");
        let (file, kept) = Hidden::create(folder.path()).unwrap();
        let dropped = Hidden::create(folder.path()).unwrap();
        assert_eq!(count_files(folder.path()), 2);
        Scratch::Hidden(kept).persist(&file, &target).unwrap();
        drop(dropped);
        assert!(target.exists() && count_files(folder.path()) == 1);
    }

    #[test]
    fn an_interrupt_removes_hidden_files() {
        const FOLDER: &str = "TRILANE_INTERRUPTED_TEST";
        if let Some(folder) = std::env::var_os(FOLDER) {
            crate::OutputFile::clean_up_on_signals();
            let _held = Hidden::create(folder.as_ref()).unwrap();
            signal_hook::low_level::raise(SIGINT).unwrap();
            return std::thread::sleep(std::time::Duration::from_secs(60));
        }
        let folder = tempfile::tempdir().unwrap();
        let mut this_test = Command::new(std::env::current_exe().unwrap());
        this_test.arg("an_interrupt_removes_hidden_files").env(FOLDER, folder.path());
        assert_eq!(this_test.output().unwrap().status.signal(), Some(SIGINT));
        assert_eq!(count_files(folder.path()), 0);
    }
}
