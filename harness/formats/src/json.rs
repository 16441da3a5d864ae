//! JSON, for glTF and `transforms.json`.

use serde::de::DeserializeOwned;
use serde_json::error::Category;

use crate::error::{Error, Result};
use crate::text::without_bom;

pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    let bytes = without_bom(bytes);
    let text = String::from_utf8_lossy(&bytes);
    // Some GLB writers pad the text with NULs.
    serde_json::from_str(text.trim_end_matches(char::is_control)).map_err(|error| {
        let (line, column) = (error.line(), error.column());
        let message = error.to_string();
        let message = message.trim_end_matches(&format!(" at line {line} column {column}"));
        let cause = match error.classify() {
            Category::Eof => "the file is cut short".to_owned(),
            Category::Syntax => format!("this is not valid JSON: {message}"),
            Category::Data | Category::Io => message.to_owned(),
        };
        Error::new(cause).at(format_args!("line {line}, column {column}"))
    })
}
