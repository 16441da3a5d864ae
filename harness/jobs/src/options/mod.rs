//! What a job is asked for, as plain data. `None` leaves a choice to the job.

mod backends;
mod lens;
mod look;
mod outputs;
mod view;

pub use backends::{BackendOptions, Setting};
pub use lens::NamedLens;
pub use look::Look;
pub(crate) use look::Purpose;
pub use outputs::{Console, OutputOptions};
pub use view::{CameraFile, Side, Speed, TimeOptions, ViewOptions, Viewpoint, World};
