//! Demos, generated scenes, the cross-check and the timer of trilane.
