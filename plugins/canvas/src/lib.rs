//! The canvas backend of trilane.
