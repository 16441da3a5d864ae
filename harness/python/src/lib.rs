//! The extension module of the Python package: arrays in and out, over the libraries.
//!
//! All that a call does for each frame is here and not in Python, since a small frame takes only
//! tens of microseconds. Comments on what is exported are its docstrings, and `_trilane.pyi` has
//! its types.
//!
//! Every lock that calls share is taken and released with the GIL held. A thread that forks holds
//! the GIL too, so the child never inherits a lock that is taken.

mod appearance;
mod arrays;
mod cameras;
mod command;
mod dataset;
mod error;
mod fragments;
mod frames;
mod load;
mod look;
mod memory;
mod mesh;
mod motion;
mod observer;
mod pictures;
mod render;
mod renderers;
mod scene;
mod visibility;

#[pyo3::pymodule]
mod _trilane {
    #[pymodule_export]
    use crate::appearance::texture::SharedTexture;
    #[pymodule_export]
    use crate::cameras::Cameras;
    #[pymodule_export]
    use crate::command::run_command;
    #[pymodule_export]
    use crate::dataset::Dataset;
    #[pymodule_export]
    use crate::fragments::{accumulate, interpolate};
    #[pymodule_export]
    use crate::load::{load, load_cameras};
    #[pymodule_export]
    use crate::mesh::Mesh;
    #[pymodule_export]
    use crate::pictures::{export, preview};
    #[pymodule_export]
    use crate::render::render;
    #[pymodule_export]
    use crate::renderers::{default_threads, engines};
    #[pymodule_export]
    use crate::scene::Scene;
    #[pymodule_export]
    use crate::visibility::{visible_boxes, visible_points};

    #[pymodule_export]
    const VERSION: &str = env!("CARGO_PKG_VERSION");

    #[pymodule_init]
    fn init(py: pyo3::Python<'_>) -> pyo3::PyResult<()> {
        crate::renderers::Host::get(py).map(drop)
    }
}
