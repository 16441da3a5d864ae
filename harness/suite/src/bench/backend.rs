//! Frames through a backend as a subject of the timer.

use std::io::{self, Write};

use trilane::{Engine, Renderer};
use trilane_registry::{Backend, Output, Pass, Request};

use super::{BUDGET, Record, record, time_preparation};
use crate::check::request;
use crate::view::shot;
use crate::{Result, Workload, hash, timer};

/// Times a still through a backend: rendering, then opening, drawing and finishing an output whose
/// bytes are thrown away. The record's hash is of those bytes.
pub fn backend(
    workload: &Workload,
    backend: &Backend,
    options: &[(String, String)],
    engine: Engine,
    threads: usize,
) -> Result<Record> {
    let request = Request { sequence: None, ..request(workload, options)? };
    let mut pass = Pass::new(Renderer::with(engine, threads)?);
    let mut hashes = Vec::new();
    for view in 0..workload.views.len() {
        hashes.push(hash(&still(workload, view, backend.open(&request, Vec::new())?, &mut pass)?));
    }
    let frame =
        |view| still(workload, view, backend.open(&request, io::sink())?, &mut pass).map(drop);
    let timing = timer::time(&mut [Box::new(frame)], workload.views.len(), BUDGET)?[0];
    let record =
        record(workload, (engine, threads), timing, time_preparation(workload)?, hash(&hashes))?;
    Ok(Record { backend: Some(backend.name().to_owned()), ..record })
}

fn still<W: Write>(
    workload: &Workload,
    view: usize,
    mut output: Output<W>,
    pass: &mut Pass,
) -> Result<W> {
    let (scene, view) = (workload.scene_in(view)?, &workload.views[view]);
    pass.render(shot(&scene, view), 0.0, &view.film, &[output.needs()])?;
    output.draw(pass)?;
    Ok(output.finish()?)
}
