//! Times the binary as a whole process, from its start to its last file.
//!
//! `TRILANE_TEST_DATA=FOLDER cargo bench -p trilane-cli`, where the folder has `models/`.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Instant;
use std::{env, thread};

use anyhow::{Context, Result, ensure};
use trilane::glam::{DAffine3, DMat4};
use trilane::{Buffers, Engine, Outputs, Renderer, Scene, Size};
use trilane_formats::Model;
use trilane_suite::{Orbit, View};

const ROUNDS: usize = 5;

fn main() -> Result<()> {
    let data = env::var_os("TRILANE_TEST_DATA").context("TRILANE_TEST_DATA is not set")?;
    let models = PathBuf::from(data).join("models");
    let scratch = tempfile::tempdir()?;

    let png = scratch.path().join("preview.png");
    let benchy = models.join("3DBenchy.stl");
    let [preview] = median_ms(&png, [&|| render(&benchy, &["--size", "512x512", "-o"], &png)])?;
    println!("3DBenchy.stl to a 512x512 PNG: {preview:.1} ms");

    batch(&models.join("stanford-bunny.obj"), 1000, Size::new(640, 480), scratch.path())?;
    batch(&models.join("suzanne.obj"), 10_000, Size::new(64, 64), scratch.path())
}

/// Depth for many views into one npy, beside the kernel's time for them and a plain write's.
fn batch(model: &Path, count: usize, size: Size, folder: &Path) -> Result<()> {
    let scene = Scene::new(Model::open(model)?.into_objects(0, DAffine3::IDENTITY)?);
    let views = Orbit::new(count, size).around(&scene)?;
    let (cameras, npy) = (folder.join("transforms.json"), folder.join("depth.npy"));
    fs::write(&cameras, transforms(&views))?;
    let frame = vec![1; 4 * size.pixels()?];

    for threads in [1, thread::available_parallelism()?.get()] {
        let (cameras, count_text) = (cameras.to_string_lossy(), threads.to_string());
        let options = ["--cameras", &cameras, "--threads", &count_text, "--depth"];
        let write = || {
            let mut file = File::create(&npy)?;
            Ok(views.iter().try_for_each(|_| file.write_all(&frame))?)
        };
        let [process, kernel, write] = median_ms(
            &npy,
            [&|| render(model, &options, &npy), &|| draw(&scene, &views, threads), &write],
        )?;
        println!(
            "{count} views of {} at {size}, --threads {threads}: {process:.0} ms, which is {:.2} times \
             rendering ({kernel:.0} ms) and writing ({write:.0} ms)",
            model.file_name().unwrap_or_default().display(),
            process / (kernel + write),
        );
    }
    Ok(())
}

fn render(model: &Path, options: &[&str], output: &Path) -> Result<()> {
    let mut command = Command::new(env!("CARGO_BIN_EXE_trilane"));
    let status = command.arg("render").arg(model).args(options).arg(output).status()?;
    ensure!(status.success(), "{command:?} failed");
    Ok(())
}

/// The library's fastest way: the views shared out, with a renderer on each thread.
fn draw(scene: &Scene, views: &[View], threads: usize) -> Result<()> {
    let draw_part = |part: &[View]| {
        let mut renderer = Renderer::with(Engine::best(), 1)?;
        let mut buffers = Buffers::new(part[0].size, Outputs::DEPTH)?;
        part.iter().try_for_each(|view| renderer.render(scene, &view.camera, &mut buffers))
    };
    Ok(thread::scope(|scope| {
        let parts = views.chunks(views.len().div_ceil(threads));
        let running = Vec::from_iter(parts.map(|part| scope.spawn(move || draw_part(part))));
        running.into_iter().try_for_each(|part| part.join().expect("it does not panic"))
    })?)
}

fn transforms(views: &[View]) -> String {
    let frame = |view: &View| {
        let z_backward = DAffine3::from_scale([1.0, 1.0, -1.0].into());
        let pose = DMat4::from(view.camera.view.inverse() * z_backward);
        serde_json::json!({"transform_matrix": pose.transpose().to_cols_array_2d()})
    };
    let (size, frames) = (views[0].size, Vec::from_iter(views.iter().map(frame)));
    let focal = views[0].camera.intrinsics(size).fy;
    serde_json::json!({"w": size.width, "h": size.height, "fl_x": focal, "frames": frames})
        .to_string()
}

/// Runs the jobs in turn, so that a busy moment is shared. `output` is removed off the clock.
fn median_ms<const N: usize>(
    output: &Path,
    jobs: [&dyn Fn() -> Result<()>; N],
) -> Result<[f64; N]> {
    let mut times = [[0.0; ROUNDS]; N];
    for round in 0..ROUNDS {
        for (job, times) in jobs.iter().zip(&mut times) {
            // The second run counts, so that each job finds the system's memory as it left it.
            for _ in 0..2 {
                let started = Instant::now();
                job()?;
                times[round] = 1000.0 * started.elapsed().as_secs_f64();
                _ = fs::remove_file(output);
            }
        }
    }
    Ok(times.map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1))
}
