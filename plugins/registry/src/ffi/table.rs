//! Reads a backend's table, from a shared library or from this program.

use std::error::Error;
use std::path::Path;

use libloading::Library;
use trilane::Size;
use trilane_api::Traits;
use trilane_api::abi::{self, read_record};

use super::float_mode::FloatMode;
use crate::OptionInfo;
use crate::error::printable;

const USUAL_SIZE: Size = Size::new(640, 480);

/// A checked copy of a backend's table.
#[derive(Debug)]
pub(crate) struct Table {
    pub(crate) name: String,
    pub(crate) description: String,
    pub(crate) extensions: Vec<String>,
    pub(crate) options: Vec<OptionInfo>,
    pub(crate) default_size: Size,
    pub(crate) traits: Traits,
    pub(super) functions: Functions,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Functions {
    pub(super) open: abi::Open,
    pub(super) close: abi::Close,
    pub(super) draw: abi::Draw,
    pub(super) finish: Option<abi::Finish>,
    pub(super) hand_back: Option<abi::HandBack>,
}

impl Table {
    pub(crate) fn of<B: trilane_api::Backend>() -> Self {
        // SAFETY: `table` keeps the contract, whatever `B` is.
        unsafe { Self::read(&trilane_api::table::<B>()) }.expect("a Rust backend's table is whole")
    }

    pub(crate) fn load(path: &Path) -> Result<Self, String> {
        let library = FloatMode::kept(|| open(path)).map_err(|error| {
            // The error itself says only that loading failed, and its source repeats the path.
            let detail = error.source().unwrap_or(&error).to_string();
            let detail = detail.trim_start_matches(&format!("{}: ", path.display()));
            format!("it is not a usable shared library ({})", printable(detail))
        })?;
        // Threads and thread-local destructors may run its code at any later time.
        let library = std::mem::ManuallyDrop::new(library);
        // SAFETY: by the contract, a symbol of this name is a table.
        unsafe {
            let table = library.get::<*const abi::Backend>(abi::SYMBOL).map(|symbol| *symbol);
            let table = table.ok().filter(|table| !table.is_null()).ok_or_else(|| {
                format!("it is not a backend, since it does not export `{}`", abi::SYMBOL)
            })?;
            Self::read(table)
        }
    }

    /// # Safety
    /// `table` must point to a table of some version of the ABI.
    unsafe fn read(table: *const abi::Backend) -> Result<Self, String> {
        // SAFETY: every version starts with its size and its version.
        let [_, version] = unsafe { table.cast::<[u32; 2]>().read() };
        if version != abi::ABI_VERSION {
            let ours = abi::ABI_VERSION;
            return Err(format!("it is built for ABI version {version}, but this host has {ours}"));
        }
        // SAFETY: the table is of our version, and each of its fields may be zero.
        let table = unsafe { read_record(table) };
        // SAFETY: by the contract, a table's strings and options are null or valid for ever.
        let (text, options) = unsafe {
            (|text| printable(&abi::string(text)), abi::array(table.options, table.option_count))
        };
        let option = |option: &abi::Setting| OptionInfo {
            key: text(option.key),
            default: text(option.default_value),
            help: text(option.help),
        };
        let default_size = Size::new(table.default_width, table.default_height);
        Ok(Self {
            name: text(table.name),
            description: text(table.description),
            extensions: text(table.extensions).split_whitespace().map(str::to_lowercase).collect(),
            options: options.iter().map(option).collect(),
            default_size: if default_size.pixels().is_ok() { default_size } else { USUAL_SIZE },
            traits: Traits(table.traits),
            functions: Functions::of(&table)?,
        })
    }
}

impl Functions {
    fn of(table: &abi::Backend) -> Result<Self, String> {
        let missing = |name: &str| format!("its table lacks the required function `{name}`");
        Ok(Self {
            open: table.open.ok_or_else(|| missing("open"))?,
            close: table.close.ok_or_else(|| missing("close"))?,
            draw: table.draw.ok_or_else(|| missing("draw"))?,
            finish: table.finish,
            hand_back: table.hand_back,
        })
    }
}

/// Binds every symbol at once, so that a missing one is an error now and not a crash later.
#[cfg(unix)]
fn open(path: &Path) -> Result<Library, libloading::Error> {
    use libloading::os::unix::{self, RTLD_LOCAL, RTLD_NOW};
    // SAFETY: the user chose to run this library's code.
    unsafe { unix::Library::open(Some(path), RTLD_NOW | RTLD_LOCAL) }.map(Library::from)
}

#[cfg(not(unix))]
fn open(path: &Path) -> Result<Library, libloading::Error> {
    // SAFETY: the user chose to run this library's code.
    unsafe { Library::new(path) }
}
