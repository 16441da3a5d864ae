//! Prints the hash of each of a fixed set of pictures. The output is the same on every CPU.
//!
//! The one argument is an engine. By default it is the best, whose name goes to standard error.
//! It is no example, since Cargo would then build every reader of models for each CPU that is tried.

use trilane::Engine;
use trilane_suite::{Result, check};

fn main() -> Result<()> {
    let engine: Engine = std::env::args().nth(1).as_deref().unwrap_or("auto").parse()?;
    eprintln!("{engine}");
    for (name, hash) in check::fingerprint(engine, 2)? {
        println!("{hash:016x}  {name}");
    }
    Ok(())
}
