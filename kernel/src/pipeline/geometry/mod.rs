//! From meshes to screen triangles.
//!
//! Before the tiles, `cull` looks at the `footprint` of each box, has `clip` cut the few triangles
//! that need it, and hands what is left to `bin`. Within a tile, `assemble` runs `transform` and
//! `snap` on the clusters that are not hidden. `list` does the same in scene order, for a draw list.
//! Listed and clipped triangles are stored as `columns`.

pub(crate) mod assemble;
pub(crate) mod bin;
mod clip;
pub(crate) mod columns;
pub(crate) mod cull;
pub(crate) mod footprint;
pub(crate) mod list;
pub(crate) mod snap;
pub(crate) mod transform;
