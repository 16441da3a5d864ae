//! The host's side of the ABI, behind safe types.
//!
//! All of it trusts a backend to keep the contract of `trilane.h`, as a host in the same process
//! must. What can be checked, such as versions, sizes, formats and null pointers, is checked.

mod float_mode;
mod instance;
mod services;
mod table;

pub(crate) use instance::Instance;
pub(crate) use services::{Failure, Services};
pub(crate) use table::Table;
