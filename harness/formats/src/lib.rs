//! Reads meshes and cameras, and writes depth and id files, for trilane.
