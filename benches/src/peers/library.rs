//! Finds the peers' shared libraries and binds their functions by name.

use std::path::PathBuf;

use anyhow::{Context, Result};
use libloading::Library;

/// The conda prefix that holds both peers. Without it the system's libraries are used.
pub(super) fn prefix() -> Option<PathBuf> {
    std::env::var_os("TRILANE_PEERS").map(PathBuf::from)
}

/// Opens a library for good: both peers keep threads that would outlive their code.
pub(super) fn open(file: &str) -> Result<&'static Library> {
    let path = prefix().map_or_else(|| file.into(), |prefix| prefix.join("lib").join(file));
    // SAFETY: the initialisers of libEGL and Embree ask nothing of their caller.
    let library = unsafe { Library::new(&path) }.with_context(|| {
        format!(
            "cannot load {}; run `micromamba create -p DIR -c conda-forge mesalib embree libegl \
             libopengl` and set TRILANE_PEERS=DIR, or pass --no-peers",
            path.display()
        )
    })?;
    Ok(Box::leak(Box::new(library)))
}

/// Declares a table of C functions, and `load`, which fills it from a library's symbols.
macro_rules! functions {
    ($table:ident { $(fn $name:ident($($argument:ty),*) $(-> $result:ty)?;)* }) => {
        #[expect(non_snake_case, reason = "the functions keep their C names")]
        struct $table {
            $($name: unsafe extern "C" fn($($argument),*) $(-> $result)?,)*
        }

        impl $table {
            fn load(file: &str) -> anyhow::Result<Self> {
                let library = $crate::peers::library::open(file)?;
                // SAFETY: the declared types follow the library's header, and it is never unloaded.
                unsafe { Ok(Self { $($name: *library.get(stringify!($name))?,)* }) }
            }
        }
    };
}
pub(super) use functions;
