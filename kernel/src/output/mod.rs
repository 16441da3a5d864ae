//! What a frame is drawn into.

mod buffers;
mod difference;
mod draw_list;
pub mod layers;
mod size;
mod target;

pub use self::buffers::Buffers;
pub use self::difference::Difference;
pub use self::draw_list::{DrawList, DrawTriangle};
pub use self::layers::Outputs;
pub use self::size::Size;
pub use self::target::Target;
