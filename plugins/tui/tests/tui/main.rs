//! The grid and the file reader. The backend is tested through the registry.

mod grid;
mod reader;
