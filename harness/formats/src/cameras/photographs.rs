//! Tells a photograph that a camera file names from an earlier run's picture of the same name.
//!
//! A camera file may leave out its photographs' folder, which can then be anywhere. No search is
//! sure to find it, so the question is asked of each file that an output would replace.

use std::collections::HashSet;
use std::path::Path;

use trilane_support::signature::{SIGNED_BYTES, is_signed};

use super::Cameras;
use super::dataset::{EXTENSIONS, Found, lower_case_name};
use super::names::split_downscale;
use crate::model::read_start;

/// The names, in lower case and without extensions, of the photographs that were not found.
#[derive(Debug, Default)]
pub(crate) struct UnfoundPhotographs(HashSet<String>);

impl UnfoundPhotographs {
    pub(crate) fn of(cameras: &Cameras) -> Self {
        let unfound = cameras.views.iter().filter(|view| view.photograph.is_none());
        Self(unfound.map(|view| view.name.to_lowercase()).collect())
    }

    /// Whether `file` exists, and may be one of them.
    pub(crate) fn may_include(&self, file: &Path) -> bool {
        image_stem(file).is_some_and(|stem| self.0.contains(&stem))
            && file.is_file()
            && !is_among_data(file)
            && !is_our_picture(file)
    }
}

/// Whether a view's photograph need not be looked for elsewhere.
pub(super) fn is_surely_own(Found { path, downscale, is_guess }: &Found) -> bool {
    let is_full_size = *downscale == 1 && split_downscale(&folder_name(path)).1 == 1;
    is_full_size && !is_guess && !is_among_data(path)
}

pub(super) fn is_our_picture(file: &Path) -> bool {
    is_signed(&read_start(file, SIGNED_BYTES as u64))
}

/// Whether its folder is called just what a folder of masks or of depth maps is.
fn is_among_data(file: &Path) -> bool {
    matches!(split_downscale(&folder_name(file)).0, "depth" | "depths" | "mask" | "masks")
}

fn folder_name(file: &Path) -> String {
    file.parent().map(lower_case_name).unwrap_or_default()
}

fn image_stem(file: &Path) -> Option<String> {
    let name = lower_case_name(file);
    let (stem, extension) = name.rsplit_once('.')?;
    EXTENSIONS.contains(&extension).then(|| stem.to_owned())
}
