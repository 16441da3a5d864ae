//! The choice of instruction set.

use std::fmt;
use std::str::FromStr;

use crate::Error;

/// Which code draws a frame. It changes the speed, never the bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// The [`reference`](mod@crate::reference): a triangle at a time, on one thread.
    Scalar,
    /// The SIMD stages on what every CPU of the build's target has: SSE2 or NEON.
    Portable,
    /// The SIMD stages on AVX2.
    Avx2,
    /// The SIMD stages on AVX-512.
    Avx512,
}

impl Engine {
    const SLOWEST_FIRST: [Self; 4] = [Self::Scalar, Self::Portable, Self::Avx2, Self::Avx512];

    /// The engines that this CPU can run, slowest first.
    pub fn available() -> impl Iterator<Item = Self> {
        Self::SLOWEST_FIRST.into_iter().filter(|engine| engine.is_available())
    }

    /// The fastest engine that this CPU can run. Its name as text is `auto`.
    pub fn best() -> Self {
        Self::available().last().unwrap_or(Self::Portable)
    }

    /// Whether this CPU can run it.
    pub fn is_available(self) -> bool {
        self == Self::Scalar || crate::lanes::Simd::new(self).is_some()
    }

    /// The name that it is shown and parsed by.
    pub fn name(self) -> &'static str {
        match self {
            Self::Scalar => "scalar",
            Self::Portable => "portable",
            Self::Avx2 => "avx2",
            Self::Avx512 => "avx512",
        }
    }
}

impl fmt::Display for Engine {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.pad(self.name())
    }
}

impl FromStr for Engine {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let named = Self::SLOWEST_FIRST.into_iter().find(|engine| engine.name() == name);
        named
            .or_else(|| (name == "auto").then(Self::best))
            .ok_or_else(|| Error::UnknownEngine(name.to_owned()))
    }
}
