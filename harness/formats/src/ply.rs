//! A scene's triangles, written as one PLY mesh.

use std::io::{BufWriter, Write};
use std::path::Path;

use trilane::{Scene, with_default_float_mode};

use crate::OutputFile;
use crate::error::{Result, bail, in_file};
use crate::model::read_start;

const START: &str = "ply\nformat binary_little_endian 1.0\ncomment Saved by trilane\n";

/// Whether [`save_ply`] wrote this file.
pub fn is_saved_ply(path: &Path) -> bool {
    read_start(path, START.len() as u64) == START.as_bytes()
}

/// Writes [`Scene::vertices`] and [`Scene::triangles`] as a binary PLY file, whole or not at all.
/// Triangle ids index its faces. Vertices are doubles, so map coordinates lose nothing.
///
/// ```
/// use trilane::{Object, Scene, primitives};
/// use trilane_formats::{Model, save_ply};
///
/// let folder = tempfile::tempdir()?;
/// let path = folder.path().join("cube.ply");
/// save_ply(&Scene::new([Object::new(primitives::cube(1.0)?)]), &path)?;
/// assert!(Model::open(&path).is_ok());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
/// If the scene has more vertices than 32 bits can number, or the file cannot be written.
pub fn save_ply(scene: &Scene, path: impl AsRef<Path>) -> Result<()> {
    let path = path.as_ref();
    in_file(path, || {
        let (vertices, faces) = (scene.vertex_count(), scene.triangle_count());
        if vertices > u32::MAX.into() {
            bail!("a PLY file cannot number {vertices} vertices");
        }
        let mut file = OutputFile::create(path)?;
        let mut out = BufWriter::new(&mut file);
        writeln!(out, "{START}element vertex {vertices}")?;
        writeln!(out, "property double x\nproperty double y\nproperty double z")?;
        writeln!(out, "element face {faces}\nproperty list uchar uint vertex_indices\nend_header")?;
        with_default_float_mode(|| {
            let mut bytes = scene.vertices().map(|vertex| vertex.to_array().map(f64::to_le_bytes));
            bytes.try_for_each(|vertex| out.write_all(vertex.as_flattened()))
        })?;
        for corners in scene.triangles() {
            out.write_all(&[3])?;
            out.write_all(corners.map(|vertex| (vertex as u32).to_le_bytes()).as_flattened())?;
        }
        out.into_inner().map_err(|error| error.into_error())?;
        file.commit()
    })
}
