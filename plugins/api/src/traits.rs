//! What a backend says of its output, so that no host need know it by name.

/// A set of facts about a backend's output.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Traits(pub u32);

impl Traits {
    /// Nothing is said.
    pub const NONE: Self = Self(0);
    /// It would garble a terminal.
    pub const BINARY: Self = Self(1);
    /// A still, sent to a terminal, shows as a picture.
    pub const TERMINAL: Self = Self(2);
    /// Sizes are in character cells.
    pub const CELLS: Self = Self(4);

    /// Both sets at once.
    #[must_use]
    pub const fn and(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether all of `traits` are in the set.
    pub fn contains(self, traits: Self) -> bool {
        self.and(traits) == self
    }
}
