//! What an output's name really refers to.

use std::fs;
use std::io;
use std::path::{self, Component, Path, PathBuf};

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

pub(super) enum Destination {
    StandardOutput,
    /// A pipe, a device, or a file that this process was handed open.
    Stream,
    /// An ordinary file, which may not exist yet. The path is absolute, and free of links and `..`.
    File(PathBuf),
}

impl Destination {
    pub(super) fn of(name: &Path) -> io::Result<Self> {
        if ["-", "/dev/stdout"].iter().any(|&stdout| name == Path::new(stdout)) {
            return Ok(Self::StandardOutput);
        }
        if name.to_string_lossy().ends_with(path::is_separator) {
            return Err(io::ErrorKind::IsADirectory.into());
        }
        let mut path = path::absolute(name)?;
        for _ in 0..MOST_LINKS {
            let (Some(folder), Some(file)) = (path.parent(), path.file_name()) else {
                return Err(io::ErrorKind::IsADirectory.into());
            };
            let folder = resolve_folder(folder);
            // The links there lead to files that others hold open, such as a shell's `>> log`.
            if folder.starts_with("/proc") || folder == Path::new("/dev/fd") {
                return Ok(Self::Stream);
            }
            path = folder.join(file);
            match fs::symlink_metadata(&path).map(|metadata| metadata.file_type()) {
                Ok(kind) if kind.is_symlink() => path = folder.join(fs::read_link(&path)?),
                Ok(kind) if kind.is_dir() => return Err(io::ErrorKind::IsADirectory.into()),
                Ok(kind) if !kind.is_file() => return Ok(Self::Stream),
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => return Ok(Self::File(path)),
            }
        }
        Err(io::Error::other("too many levels of symbolic links"))
    }
}

/// The canonical path that a folder has, or will have once it is created.
fn resolve_folder(folder: &Path) -> PathBuf {
    folder.canonicalize().unwrap_or_else(|_| {
        let Some(mut resolved) = folder.parent().map(resolve_folder) else { return folder.into() };
        match folder.components().next_back() {
            Some(Component::ParentDir) => _ = resolved.pop(),
            last => resolved.extend(last),
        }
        resolved.canonicalize().unwrap_or(resolved)
    })
}
