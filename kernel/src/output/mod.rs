//! What a frame is drawn into.

mod draw_list;
mod target;

pub use self::draw_list::{DrawList, DrawTriangle};
pub use self::target::{Buffers, Outputs, Size, Target};
