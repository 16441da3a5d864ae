use std::fs::{self, File, Permissions};
use std::io::Write;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{FileTypeExt, PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use trilane_formats::{Claims, OutputFile};

use crate::common::{Folder, assert_fails};

fn started(path: impl AsRef<Path>) -> OutputFile {
    let mut file = OutputFile::create(path).unwrap();
    file.write_all(b"new").unwrap();
    file
}

fn text(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn listing(folder: &Folder) -> Vec<String> {
    let entries = fs::read_dir(folder.path("")).unwrap();
    entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect()
}

fn mode(path: impl AsRef<Path>) -> u32 {
    fs::metadata(path).unwrap().permissions().mode() & 0o777
}

#[test]
fn a_file_and_its_folders_appear_only_when_committed() {
    let folder = Folder::new();
    drop(started(folder.path("a/b/c.npy")));
    assert_eq!(listing(&folder), [""; 0]);
    started(folder.path("a/b/c.npy")).commit().unwrap();
    assert_eq!(
        (listing(&folder), text(folder.path("a/b/c.npy"))),
        (vec!["a".into()], "new".into())
    );
}

#[test]
fn an_older_file_stays_until_the_commit() {
    let folder = Folder::new();
    let path = folder.write("a", "older and longer");
    let mut file = started(&path);
    file.flush().unwrap();
    drop(file);
    assert_eq!(text(&path), "older and longer");
    started(&path).commit().unwrap();
    assert_eq!((listing(&folder), text(path)), (vec!["a".into()], "new".into()));
}

#[test]
#[cfg(target_os = "linux")]
fn there_is_no_temporary_name_for_a_killed_process_to_leave() {
    let folder = Folder::new();
    let mut file = started(folder.path("a"));
    file.flush().unwrap();
    assert_eq!(listing(&folder), [""; 0]);
}

#[test]
fn permissions_are_the_usual_ones_or_the_older_files() {
    let folder = Folder::new();
    let plain = folder.write("plain", "");
    started(folder.path("a")).commit().unwrap();
    assert_eq!(mode(folder.path("a")), mode(&plain));
    fs::set_permissions(&plain, Permissions::from_mode(0o600)).unwrap();
    started(&plain).commit().unwrap();
    assert_eq!(mode(plain), 0o600);
}

#[test]
fn a_link_is_followed_and_stays() {
    let folder = Folder::new();
    folder.write("old", "old");
    for (link, target) in [("a", "old"), ("b", "not/there/yet")] {
        symlink(target, folder.path(link)).unwrap();
        started(folder.path(link)).commit().unwrap();
        assert!(folder.path(link).is_symlink());
        assert_eq!(text(folder.path(target)), "new");
    }
    symlink("loop", folder.path("loop")).unwrap();
    assert_fails(OutputFile::create(folder.path("loop")), "symbolic links");
}

#[test]
fn a_pipe_is_written_to_and_stays() {
    let folder = Folder::new();
    let path = folder.path("pipe");
    assert!(Command::new("mkfifo").arg(&path).status().unwrap().success());
    std::thread::scope(|scope| {
        scope.spawn(|| started(&path).commit().unwrap());
        assert_eq!(text(&path), "new");
    });
    assert!(fs::metadata(path).unwrap().file_type().is_fifo());
}

#[test]
fn a_file_that_is_open_already_is_added_to() {
    let folder = Folder::new();
    let log = File::options().append(true).open(folder.write("log", "old ")).unwrap();
    let file = started(format!("/dev/fd/{}", log.as_raw_fd()));
    assert!(file.is_stream());
    file.commit().unwrap();
    assert_eq!(text(folder.path("log")), "old new");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error_that_names_the_file() {
    let file = started("/dev/full");
    assert!(file.is_stream());
    assert_fails(file.commit(), "/dev/full: No space left");
}

#[test]
fn another_program_can_write_the_contents() {
    let folder = Folder::new();
    let file = OutputFile::create(folder.path("a")).unwrap();
    let mut copy = Command::new("cp");
    copy.arg(folder.write("source", "copied")).arg(file.scratch_path().unwrap());
    assert!(copy.status().unwrap().success());
    file.commit().unwrap();
    assert_eq!(text(folder.path("a")), "copied");
}

#[test]
fn a_folder_is_no_place_for_a_file() {
    let folder = Folder::new();
    folder.write("a/file", "");
    for name in ["a", "new/", "a/file/b"] {
        assert_fails(OutputFile::create(folder.path(name)), "directory");
    }
}

#[test]
fn an_input_cannot_be_claimed_under_any_name() {
    let folder = Folder::new();
    let input = folder.write("in/model.bin", "");
    symlink("in", folder.path("link")).unwrap();
    fs::hard_link(&input, folder.path("hard")).unwrap();
    let mut claims = Claims::new([input, folder.path("missing")]);
    for name in ["in/model.bin", "./link/model.bin", "new/../link/model.bin", "hard"] {
        assert_fails(claims.claim(&folder.path(name)), "would overwrite an input");
    }
    claims.claim(&folder.path("missing")).unwrap();
}

#[test]
fn only_the_null_device_can_be_claimed_twice() {
    let (folder, mut claims) = (Folder::new(), Claims::new([""; 0]));
    for path in
        [&folder.path("new/a"), Path::new("-"), Path::new("/dev/null"), Path::new("/dev/null")]
    {
        claims.claim(path).unwrap();
    }
    assert_fails(claims.claim(&folder.path("new/b/../a")), "two outputs");
    assert_fails(claims.claim(Path::new("/dev/stdout")), "two outputs");
}
