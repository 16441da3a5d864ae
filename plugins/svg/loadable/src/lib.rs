//! The svg backend as a shared library. It is a crate apart because a program can link only one
//! library that exports the entry symbol.

trilane_api::export_backend!(trilane_svg::Svg);
