//! Text for a person, in which each front end spells the options in its own way.

use std::fmt;

/// A note, or the text of an error. It may quote a file's own words, control characters included.
///
/// It displays an option as its field's name in backticks, such as `` `shadow_map` ``.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Message(pub(crate) Vec<Part>);

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Part {
    Text(String),
    Option(&'static str),
}

impl Message {
    /// The text, with each option as `spell` writes the name of its field.
    pub fn spelled(&self, spell: impl Fn(&str) -> String) -> String {
        let parts = self.0.iter().map(|part| match part {
            Part::Text(text) => text.clone(),
            Part::Option(name) => spell(name),
        });
        parts.collect()
    }
}

impl fmt::Display for Message {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.spelled(|name| format!("`{name}`")))
    }
}

impl From<String> for Message {
    fn from(text: String) -> Self {
        Self(vec![Part::Text(text)])
    }
}

impl From<&str> for Message {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// The option whose field has this name.
pub(crate) fn option(name: &'static str) -> Message {
    Message(vec![Part::Option(name)])
}

/// Joins strings, [`option`]s and other messages.
macro_rules! message {
    ($($piece:expr),* $(,)?) => {
        $crate::Message([$($crate::Message::from($piece).0),*].concat())
    };
}
pub(crate) use message;

/// A count and its noun, such as "1 view" or "2 views".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
