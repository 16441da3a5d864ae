//! The paths in camera files, which may have been written on any system.

use std::path::{Component, Path, PathBuf};

pub(super) const SEPARATORS: [char; 2] = ['/', '\\'];

/// A file's name without its extension, if it has one. The original NeRF leaves it out, so the end
/// of `frame.0001` is not one.
pub(super) fn without_extension(file: &str) -> Option<&str> {
    let (stem, end) = file.rsplit_once('.')?;
    (end.starts_with(|c: char| c.is_ascii_alphabetic()) && !end.contains(SEPARATORS))
        .then_some(stem)
}

/// The folders of an image's path that lead nowhere else, and its stem or else the view's number.
pub(super) fn view_path(image: &str, number: usize) -> PathBuf {
    let mut parts = image.split(SEPARATORS);
    let file = parts.next_back().unwrap_or_default();
    let folders: PathBuf = parts.filter(|folder| is_plain(folder)).collect();
    match without_extension(file).unwrap_or(file) {
        stem if is_plain(stem) => folders.join(stem),
        _ => folders.join(format!("{number:06}")),
    }
}

/// Whether this part of a path is a name, and not `..` or a drive.
fn is_plain(part: &str) -> bool {
    let is_drive = matches!(part.as_bytes(), [letter, b':'] if letter.is_ascii_alphabetic());
    !is_drive && matches!(Path::new(part).components().next(), Some(Component::Normal(_)))
}

/// A folder's name without the factor that its pictures are downscaled by, and that factor.
pub(super) fn split_downscale(folder: &str) -> (&str, u32) {
    let split = folder.rsplit_once('_');
    split.and_then(|(stem, factor)| Some((stem, factor.parse().ok()?))).unwrap_or((folder, 1))
}

/// The longest start that these paths share and that ends in a folder such as `images`. It must be
/// shared, or `left/images/1` and `right/images/1` would become one.
pub(super) fn image_folder<'a>(mut paths: impl Iterator<Item = &'a Path>) -> Option<&'a Path> {
    let mut shared = paths.next()?.parent()?;
    for path in paths {
        shared =
            shared.ancestors().find(|start| path.parent().is_some_and(|p| p.starts_with(start)))?;
    }
    shared.ancestors().find(|folder| {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        split_downscale(&name).0.eq_ignore_ascii_case("images")
    })
}
