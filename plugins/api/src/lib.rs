//! The C ABI of trilane backends, and a safe Rust trait over it.
//!
//! A backend turns frames into bytes. Implement [`Backend`], name the type in
//! [`export_backend!`], and build the crate as a `cdylib`. C programs use `include/trilane.h`.
//!
//! ```
//! use std::io::Write;
//! use trilane_api::{Backend, Frame, Host, Request, Result, Target, Wants};
//!
//! struct Count;
//!
//! impl Backend for Count {
//!     const NAME: &std::ffi::CStr = c"count";
//!     const DESCRIPTION: &std::ffi::CStr = c"Counts each frame's triangles";
//!
//!     fn open(request: &Request, _: &mut Host) -> Result<(Self, Target)> {
//!         Ok((Count, request.target(Wants::DRAW_LIST)))
//!     }
//!
//!     fn draw(&mut self, frame: &Frame, host: &mut Host) -> Result<()> {
//!         Ok(writeln!(host, "{}", frame.list.len())?)
//!     }
//! }
//!
//! trilane_api::export_backend!(Count);
//! ```

#[expect(unsafe_code, reason = "the ABI")]
pub mod abi;
#[expect(unsafe_code, reason = "the ABI")]
mod export;
mod frame;
#[expect(unsafe_code, reason = "the ABI")]
mod host;
mod request;
mod traits;

use std::ffi::CStr;

pub use export::table;
pub use frame::{
    ColorDrawing, DrawList, Drawing, EMPTY_DEPTH, Frame, Intrinsics, NO_ID, Tolerance,
};
pub use host::Host;
pub use request::{Request, Sequence, Setting, Target, Wants};
pub use traits::Traits;

/// Any error. The host shows its text after the backend's name.
pub type Error = Box<dyn std::error::Error + Send + Sync>;

/// The result of a backend's work.
pub type Result<T> = std::result::Result<T, Error>;

/// One output in the making: opened, given its frames in order, then finished.
///
/// After an error or a panic the value is only dropped. A panic reaches the host as an error.
pub trait Backend: Sized + Send {
    /// The name for `--backend`: letters, digits, `-` and `_`.
    const NAME: &CStr;
    /// One line for `trilane backends`.
    const DESCRIPTION: &CStr;
    /// The file extensions that it claims, with spaces between.
    const EXTENSIONS: &CStr = c"";
    /// Its options. The host refuses any other key.
    const OPTIONS: &[Setting] = &[];
    /// Width and height when the user names none.
    const DEFAULT_SIZE: (u32, u32) = (640, 480);
    /// What kind of output it writes.
    const TRAITS: Traits = Traits::NONE;

    /// Checks the request, writes any header, and says what to render.
    fn open(request: &Request, host: &mut Host) -> Result<(Self, Target)>;

    /// Draws the next frame.
    fn draw(&mut self, frame: &Frame, host: &mut Host) -> Result<()>;

    /// Writes what follows the last frame.
    fn finish(&mut self, _host: &mut Host) -> Result<()> {
        Ok(())
    }

    /// Describes the frame just drawn, for `trilane check`. Derive it from your own final form
    /// (cells, runs, quantized pixels), never from a copy of the frame's planes.
    fn hand_back(&mut self, _host: &mut Host) -> Result<Option<Drawing>> {
        Ok(None)
    }

    /// The same for a frame that was drawn in colour. If it gives a drawing,
    /// [`Backend::hand_back`] is not asked.
    fn hand_back_color(&mut self, _host: &mut Host) -> Result<Option<ColorDrawing>> {
        Ok(None)
    }
}
