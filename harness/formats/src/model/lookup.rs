//! From a name that was written on another system to the files that it stands for here.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

/// A folder's entries, by their names in lower case.
type Listing = HashMap<String, Vec<OsString>>;

/// Finds files, and lists no folder twice.
#[derive(Default)]
pub(super) struct Lookup {
    listings: HashMap<PathBuf, Arc<Listing>>,
}

impl Lookup {
    /// The files that have any of these names in any of these folders, in any letter case.
    pub(super) fn find(&mut self, folders: &[&Path], names: &[&[u8]]) -> Vec<PathBuf> {
        let paths: BTreeSet<_> = names.iter().flat_map(|name| spellings(name)).collect();
        let mut found = Vec::new();
        for folder in folders.iter().collect::<BTreeSet<_>>() {
            for path in &paths {
                found.extend(self.in_any_case(folder, path));
            }
        }
        found.retain(|path| path.metadata().is_ok_and(|metadata| !metadata.is_dir()));
        found
    }

    fn in_any_case(&mut self, folder: &Path, path: &Path) -> Vec<PathBuf> {
        /// Links can make a path match in ever more ways.
        const MOST_MATCHES: usize = 16;
        let mut matches = vec![folder.to_owned()];
        for component in path.components().filter(|&component| component != Component::CurDir) {
            let step = |folder: &PathBuf| match component {
                Component::Normal(name) => self.entries(folder, name),
                other => vec![folder.join(other)],
            };
            matches = matches.iter().flat_map(step).take(MOST_MATCHES).collect();
        }
        matches
    }

    /// The entry with this very name, or else those that differ from it in letter case.
    fn entries(&mut self, folder: &Path, name: &OsStr) -> Vec<PathBuf> {
        let exact = folder.join(name);
        if exact.exists() {
            return vec![exact];
        }
        let listing = self.listings.entry(folder.to_owned()).or_insert_with(|| list(folder));
        let names = listing.get(&lower_case(name)).into_iter().flatten();
        names.map(|name| folder.join(name)).collect()
    }
}

/// A name with forward slashes, and each of its tails, since a path from the author's machine
/// usually means a file near the model. One that is not UTF-8 is also taken as Windows-1252.
fn spellings(name: &[u8]) -> Vec<PathBuf> {
    const MOST_TAILS: usize = 4;
    let text = match std::str::from_utf8(name) {
        Ok(text) => text.into(),
        Err(_) => encoding_rs::WINDOWS_1252.decode(name).0,
    };
    let mut paths = vec![PathBuf::from(text.replace('\\', "/"))];
    #[cfg(unix)]
    {
        use std::os::unix::ffi::OsStringExt;
        let slashed = name.iter().map(|&byte| if byte == b'\\' { b'/' } else { byte }).collect();
        paths.extend([slashed, name.to_vec()].map(|bytes| OsString::from_vec(bytes).into()));
    }
    let tails = Vec::from_iter(paths.iter().flat_map(|path| {
        let is_name = |part: &Component| matches!(part, Component::Normal(_));
        let mut parts =
            Vec::from_iter(path.components().rev().take_while(is_name).take(MOST_TAILS));
        parts.reverse();
        (0..parts.len()).rev().map(move |first| PathBuf::from_iter(&parts[first..]))
    }));
    // On Windows, even to look for such a path is to call on another machine.
    paths.retain(|path| !(cfg!(windows) && path.to_string_lossy().starts_with("//")));
    [paths, tails].concat()
}

fn lower_case(name: &OsStr) -> String {
    name.to_string_lossy().to_lowercase()
}

/// To list a large folder anew for each of its models would take quadratic time, so such a listing
/// is kept for a moment.
fn list(folder: &Path) -> Arc<Listing> {
    const LARGE: usize = 500;
    const KEPT_FOR: Duration = Duration::from_secs(2);
    static KEPT: Mutex<BTreeMap<PathBuf, (Instant, Arc<Listing>)>> = Mutex::new(BTreeMap::new());

    let Ok(folder) = std::path::absolute(folder.join(".")) else { return Arc::default() };
    let mut kept = KEPT.lock().unwrap_or_else(PoisonError::into_inner);
    kept.retain(|_, (listed, _)| listed.elapsed() < KEPT_FOR);
    if let Some((_, listing)) = kept.get(&folder) {
        return listing.clone();
    }
    let mut listing = Listing::new();
    for name in folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name()) {
        listing.entry(lower_case(&name)).or_default().push(name);
    }
    let listing = Arc::new(listing);
    if listing.len() >= LARGE {
        kept.insert(folder, (Instant::now(), listing.clone()));
    }
    listing
}
