//! The svg backend of trilane.
