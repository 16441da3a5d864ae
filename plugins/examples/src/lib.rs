//! A short trilane backend to copy as a start.
