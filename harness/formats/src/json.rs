//! JSON: strict for glTF, whose specification demands it, and lenient for camera files.

use std::collections::BTreeMap;
use std::fmt;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, MapAccess, SeqAccess};
use serde_json::error::Category;

use crate::error::{Error, Result, quoted};
use crate::text::without_bom;

const CUT_SHORT: &str = "the file is cut short";

pub(crate) fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T> {
    with_text(bytes, |text| {
        serde_json::from_str(text).map_err(|error| {
            let (line, column) = (error.line(), error.column());
            let message = error.to_string();
            let message = message.trim_end_matches(&format!(" at line {line} column {column}"));
            let cause = match error.classify() {
                Category::Eof => CUT_SHORT.to_owned(),
                Category::Syntax => format!("this is not valid JSON: {message}"),
                Category::Data | Category::Io => message.to_owned(),
            };
            Error::new(cause).at(format_args!("line {line}, column {column}"))
        })
    })
}

fn with_text<T>(bytes: &[u8], read: impl FnOnce(&str) -> T) -> T {
    // Some writers pad the text with NULs.
    read(String::from_utf8_lossy(&without_bom(bytes)).trim_end_matches(char::is_control))
}

/// A value of lenient JSON. Unlike `serde_json`'s, its numbers need not be finite.
pub(crate) enum Value {
    Null,
    Bool(bool),
    Number(f64),
    Text(String),
    List(Vec<Value>),
    Object(BTreeMap<String, Value>),
}

impl Value {
    /// Reads JSON5, which has Python's `NaN` and `Infinity`, and the comments of Instant NGP.
    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        // Most files are plain JSON, which `serde_json` reads faster.
        let read = |text: &str| serde_json::from_str(text).or_else(|_| json5::from_str(text));
        with_text(bytes, read).map_err(|error| {
            let message = error.to_string();
            let cause = match message.split(" at line ").next().unwrap_or_default() {
                message if message.starts_with("EOF") => CUT_SHORT.to_owned(),
                message => format!("this is not valid JSON: {message}"),
            };
            match error.position() {
                Some(json5::Position { line, column }) => {
                    Error::new(cause).at(format_args!("line {}, column {}", line + 1, column + 1))
                }
                None => Error::new(cause),
            }
        })
    }

    /// An object's value for `key`, unless that is null.
    pub(crate) fn get(&self, key: &str) -> Option<&Self> {
        let Self::Object(entries) = self else { return None };
        entries.get(key).filter(|value| !matches!(value, Self::Null))
    }

    pub(crate) fn as_str(&self) -> Option<&str> {
        if let Self::Text(text) = self { Some(text) } else { None }
    }

    pub(crate) fn as_list(&self) -> Option<&[Self]> {
        if let Self::List(list) = self { Some(list) } else { None }
    }
}

/// What a message says was found.
impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Null => f.write_str("null"),
            Self::Bool(value) => write!(f, "{value}"),
            Self::Number(number) => write!(f, "{number:?}"),
            Self::Text(text) => f.write_str(&quoted(text)),
            Self::List(list) => write!(f, "a list of {}", list.len()),
            Self::Object(_) => f.write_str("an object"),
        }
    }
}

impl<'de> de::Deserialize<'de> for Value {
    fn deserialize<D: Deserializer<'de>>(reader: D) -> std::result::Result<Self, D::Error> {
        Nesting(0).deserialize(reader)
    }
}

/// Reads a value within so many lists and objects. `json5` would recurse until the stack ran out.
#[derive(Clone, Copy)]
struct Nesting(u32);

impl Nesting {
    const MOST: u32 = 128;

    fn deeper<E: de::Error>(self) -> std::result::Result<Self, E> {
        match self.0 < Self::MOST {
            true => Ok(Self(self.0 + 1)),
            false => Err(E::custom(format_args!("it is nested more than {} deep", Self::MOST))),
        }
    }
}

impl<'de> DeserializeSeed<'de> for Nesting {
    type Value = Value;

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> std::result::Result<Value, D::Error> {
        reader.deserialize_any(self)
    }
}

macro_rules! visit_numbers {
    ($($visit:ident: $type:ty),*) => {$(
        fn $visit<E>(self, number: $type) -> std::result::Result<Value, E> {
            Ok(Value::Number(number as f64))
        }
    )*};
}

impl<'de> de::Visitor<'de> for Nesting {
    type Value = Value;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    visit_numbers!(visit_f64: f64, visit_i64: i64, visit_u64: u64, visit_i128: i128, visit_u128: u128);

    fn visit_unit<E>(self) -> std::result::Result<Value, E> {
        Ok(Value::Null)
    }

    fn visit_bool<E>(self, value: bool) -> std::result::Result<Value, E> {
        Ok(Value::Bool(value))
    }

    fn visit_str<E>(self, text: &str) -> std::result::Result<Value, E> {
        Ok(Value::Text(text.to_owned()))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut items: A) -> std::result::Result<Value, A::Error> {
        let (within, mut list) = (self.deeper()?, Vec::new());
        while let Some(item) = items.next_element_seed(within)? {
            list.push(item);
        }
        Ok(Value::List(list))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut keys: A) -> std::result::Result<Value, A::Error> {
        let (within, mut entries) = (self.deeper()?, BTreeMap::new());
        while let Some(key) = keys.next_key()? {
            entries.insert(key, keys.next_value_seed(within)?);
        }
        Ok(Value::Object(entries))
    }
}
