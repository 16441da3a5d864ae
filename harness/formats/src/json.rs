//! JSON, for glTF and `transforms.json`.

use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::text::without_bom;

pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let bytes = without_bom(bytes);
    // Some GLB writers pad the text with NULs.
    let text = String::from_utf8_lossy(&bytes);
    serde_json::from_str(text.trim_end_matches(char::is_control)).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        let message = error.to_string();
        let cause = match error.is_eof() {
            true => "the file is cut short",
            false => message.trim_end_matches(&format!(" at line {line} column {column}")),
        };
        Error::new(cause).at(format_args!("line {line}, column {column}"))
    })
}
