//! The image backend of trilane.
