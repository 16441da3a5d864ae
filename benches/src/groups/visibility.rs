//! Visibility queries: boxes beside the frame, and points beside Embree's shadow rays.

use std::cell::RefCell;

use anyhow::Result;
use trilane::glam::DAffine3;
use trilane::layers::Conventions;
use trilane::occlusion::DepthPyramid;
use trilane::{
    Bounds, Buffers, Cull, EMPTY_DEPTH, Object, Outputs, Renderer, Scene, Size, View, primitives,
};
use trilane_suite::Workload;
use trilane_suite::timer::Subject;

use crate::Options;
use crate::peers::{Layout, PeerKind, Setup, ShadowRays, World};
use crate::table::{Cell, Table};
use crate::workloads::Source;

const BOXES: usize = 10_000;

/// Every so many boxes are drawn, to learn whether they show.
const DRAWN_ONE_IN: usize = 10;

fn views_of(workload: &Workload, size: Option<Size>) -> Vec<View> {
    workload.views.iter().map(|it| View::new(it.camera, size.unwrap_or(it.size))).collect()
}

fn percent(part: usize, whole: usize) -> Cell {
    Cell::Text(format!("{:.3}%", 100.0 * part as f64 / whole.max(1) as f64))
}

/// Unit boxes at random vertices, against the depth of the whole scene.
pub(super) fn boxes(options: &Options) -> Result<Table> {
    let columns = ["Frame", "Pyramid", "Boxes", "Hidden", "Of those, called visible"];
    let mut table = Table::new("10,000 boxes", &columns);
    for workload in options.workloads(&[Source::named("castle")?, Source::named("sponza")?]) {
        let workload = workload?;
        let (scene, views) = (&workload.scene, views_of(&workload, None));
        let (vertices, mut random) =
            (Vec::from_iter(scene.vertices()), fastrand::Rng::with_seed(1));
        let centers = (0..BOXES).map(|_| vertices[random.usize(..vertices.len())]);
        let boxes = Vec::from_iter(centers.map(|at| Bounds { min: at - 0.5, max: at + 0.5 }));

        let (mut renderer, mut visible) = (Renderer::new(), vec![false; BOXES]);
        let (mut frames, mut hidden, mut missed) = (Vec::new(), 0, 0);
        for view in &views {
            let mut frame = Buffers::new(view.size, Outputs::DEPTH)?;
            renderer.render(scene, &view.camera, &mut frame)?;
            let mut pyramid = DepthPyramid::default();
            pyramid.build(&mut renderer, view, frame.depth(), Conventions::default())?;
            pyramid.visible_boxes(&boxes, &mut visible)?;
            let mut own = frame.clone();
            for (bounds, &is_visible) in boxes.iter().zip(&visible).step_by(DRAWN_ONE_IN) {
                renderer.render(&solid(bounds)?, &view.camera, &mut own)?;
                let pixels = own.depth().iter().zip(frame.depth());
                let shows =
                    pixels.fold(false, |any, (&own, &it)| any | (own != EMPTY_DEPTH) & (own <= it));
                anyhow::ensure!(is_visible || !shows, "{bounds:?} shows, and was called hidden");
                hidden += usize::from(!shows);
                missed += usize::from(!shows && is_visible);
            }
            frames.push(frame);
        }

        for &threads in &options.threads {
            let renderer = RefCell::new(Renderer::with(options.engine, threads)?);
            let build = |pyramid: &mut DepthPyramid, view: usize| {
                let (renderer, depth) = (&mut renderer.borrow_mut(), frames[view].depth());
                pyramid.build(renderer, &views[view], depth, Conventions::default())
            };
            let mut built = Vec::from_iter(views.iter().map(|_| DepthPyramid::default()));
            built.iter_mut().enumerate().try_for_each(|(view, pyramid)| build(pyramid, view))?;
            let mut picture = Buffers::new(views[0].size, Outputs::DEPTH | Outputs::LUMA)?;
            let mut pyramid = DepthPyramid::default();
            let subjects: Vec<Box<dyn Subject>> = vec![
                Box::new(|view: usize| {
                    Ok(renderer.borrow_mut().render(scene, &views[view].camera, &mut picture)?)
                }),
                Box::new(|view| Ok(build(&mut pyramid, view)?)),
                Box::new(|view: usize| Ok(built[view].visible_boxes(&boxes, &mut visible)?)),
            ];
            let mut cells =
                Vec::from_iter(options.time(subjects, views.len())?.into_iter().map(Cell::Ms));
            cells.extend([
                percent(hidden, views.len() * BOXES / DRAWN_ONE_IN),
                percent(missed, hidden),
            ]);
            table.push(&workload.name, threads, cells);
        }
    }
    Ok(table)
}

fn solid(bounds: &Bounds) -> Result<Scene> {
    let place = DAffine3::from_translation(bounds.center());
    Ok(Scene::new([Object::new(primitives::cube(0.5)?).with_transform(place)]))
}

/// The scene's own vertices, with both sides of its faces, at 640 x 480.
pub(super) fn points(options: &Options) -> Result<Table> {
    let with_embree = options.peers().contains(&PeerKind::Embree);
    let columns = ["Vertices", "trilane", "Embree", "Ratio", "Same answer"];
    let mut table = Table::new("Visible vertices", &columns[..if with_embree { 5 } else { 2 }]);
    let own = ["two-sided", "castle", "sponza", "cad", "dense"].map(Source::named);
    for workload in options.workloads(&own.into_iter().collect::<Result<Vec<_>>>()?) {
        let mut workload = workload?;
        workload.scene.objects.iter_mut().for_each(|object| object.cull = Cull::None);
        let (scene, views) = (&workload.scene, views_of(&workload, Some(Size::new(640, 480))));
        let points = Vec::from_iter(scene.vertices());
        let mut renderer = Renderer::with(options.engine, 1)?;
        let mut ours = vec![vec![false; points.len()]; views.len()];

        let (world, setup) = (
            World::new(&scene.objects, Layout::AsGiven)?,
            Setup::new(views[0].size, options.engine),
        );
        let rays = with_embree.then(|| ShadowRays::new(setup, &world)).transpose()?;
        let theirs = RefCell::new(vec![vec![false; points.len()]; views.len()]);
        let mut subjects: Vec<Box<dyn Subject>> = vec![Box::new(|view: usize| {
            Ok(renderer.visible_points(scene, &views[view], &points, 0.0, &mut ours[view])?)
        })];
        if let Some(rays) = &rays {
            for packing in ShadowRays::PACKINGS {
                let (views, theirs, world) = (&views, &theirs, &world);
                subjects.push(Box::new(move |view: usize| {
                    rays.cast(
                        packing,
                        &views[view],
                        &world.positions,
                        &mut theirs.borrow_mut()[view],
                    );
                    Ok(())
                }));
            }
        }

        let times = options.time(subjects, views.len())?;
        let mut cells = vec![Cell::Count(points.len() as u64), Cell::Ms(times[0])];
        if let Some(best) = times[1..].iter().copied().reduce(f64::min) {
            let (ours, theirs) = (ours.concat(), theirs.into_inner().concat());
            let same = ours.iter().zip(theirs).filter(|(ours, theirs)| *ours == theirs).count();
            cells.extend([Cell::Ms(best), Cell::Ratio(best / times[0]), percent(same, ours.len())]);
        }
        table.push(&workload.name, 1, cells);
    }
    Ok(table)
}
