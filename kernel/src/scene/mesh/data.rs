//! The way back from a prepared mesh to plain data.

use super::{Mesh, MeshData};

impl Mesh {
    /// All that [`Mesh::from_data`] needs to make this mesh again, as in another process.
    pub fn data(&self) -> &MeshData {
        &self.data
    }
}
