//! Combines renders.
