//! What several of trilane's own backends share: the quantizer, colours, the HTML player, and
//! PNG and npy encoding.

mod color;
mod flatten;
mod format;
pub mod npy;
mod page;
pub mod png;
mod premultiplied;
mod quantizer;
pub mod signature;

pub use color::{Color, Palette};
pub use flatten::flatten;
pub use format::{FORMAT_OPTION, Format};
pub use page::{Escaped, Page};
pub use premultiplied::Premultiplied;
pub use quantizer::{Quantizer, unblend};
