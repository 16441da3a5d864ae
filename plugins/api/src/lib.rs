//! The C ABI of trilane backends, and a safe Rust trait over it.
