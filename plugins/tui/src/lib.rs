//! The tui backend of trilane.
