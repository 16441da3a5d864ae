//! The poses and vertices that a call gives for each view, in the terms of the kernel's batch.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::Arc;

use pyo3::prelude::*;
use trilane::glam::{DAffine3, DVec3};

use crate::arrays::{Leading, Numbers};
use crate::scene::Scene;

/// Values that every view has so many of. Where there is only one view's worth, all share it.
pub(crate) struct PerView<'a, T: Clone> {
    values: Cow<'a, [T]>,
    each: usize,
}

impl<'a, T: Copy> PerView<'a, T> {
    pub(crate) fn new(values: impl Into<Cow<'a, [T]>>, each: usize) -> Self {
        Self { values: values.into(), each }
    }

    /// The values that all views share, if they do.
    pub(crate) fn shared(&self) -> Option<&[T]> {
        (self.values.len() == self.each).then_some(&self.values)
    }

    /// The values of these views, one after another.
    pub(crate) fn of(&self, views: Range<usize>) -> Cow<'_, [T]> {
        match self.values.get(views.start * self.each..views.end * self.each) {
            Some(own) => own.into(),
            None => self.values.repeat(views.len()).into(),
        }
    }
}

/// `poses=`. A pose may move any number of instances, so it is applied only as its view comes up.
pub(crate) struct Poses {
    given: PerView<'static, DAffine3>,
    /// For each object of the kernel's scene: which of a view's poses it has, and its transform before that.
    objects: Vec<(usize, DAffine3)>,
}

impl Poses {
    pub(crate) fn new(
        poses: &Bound<'_, PyAny>,
        scene: &Scene,
        unposed: &trilane::Scene,
        leading: &mut Leading,
    ) -> PyResult<Self> {
        let poses = Numbers::new("poses", poses)?;
        let (parts, objects) = (scene.poses.len(), scene.names.len());
        let (views, each) = match poses.matrix_axes() {
            Some([]) if parts == 1 => (None, 1),
            Some(&[each]) if each == parts || each == objects => (None, each),
            Some(&[views, each]) if each == parts || each == objects => (Some(views), each),
            _ => {
                let shapes = |each| format!("({each}, 4, 4) or (N, {each}, 4, 4)");
                return Err(poses.wrong_shape(match parts == objects {
                    true => shapes(parts),
                    false => format!("{} by part, or {} by object", shapes(parts), shapes(objects)),
                }));
            }
        };
        leading.join("poses", views)?;

        let objects = scene.instances.iter().zip(&unposed.objects).map(|(instance, object)| {
            (if each == parts { instance.part } else { instance.id as usize }, object.transform)
        });
        Ok(Self { given: PerView::new(poses.matrices()?, each), objects: objects.collect() })
    }

    /// For each of these views, the transform of each object.
    pub(crate) fn transforms(&self, views: Range<usize>) -> Vec<DAffine3> {
        let poses = self.given.of(views);
        let views = poses.chunks(self.given.each.max(1));
        views.flat_map(|poses| self.objects.iter().map(|&(pose, own)| poses[pose] * own)).collect()
    }
}

/// `vertices=`, in the coordinates of each object's mesh.
pub(crate) struct Vertices<'py> {
    positions: Positions<'py>,
    each: usize,
}

enum Positions<'py> {
    Given(Numbers<'py, f32>),
    Converted(Vec<[f32; 3]>),
}

impl<'py> Vertices<'py> {
    pub(crate) fn new(
        vertices: &Bound<'py, PyAny>,
        unposed: &trilane::Scene,
        leading: &mut Leading,
    ) -> PyResult<Self> {
        let each = unposed.vertex_count() as usize;
        let is_in_place = unposed.objects.iter().all(|it| it.transform == DAffine3::IDENTITY);
        let positions = if is_in_place {
            Positions::Given(checked(vertices, each, leading)?)
        } else {
            Positions::Converted(into_meshes(checked(vertices, each, leading)?.values(), unposed))
        };
        Ok(Self { positions, each })
    }

    pub(crate) fn per_view(&self) -> PerView<'_, [f32; 3]> {
        match &self.positions {
            Positions::Given(numbers) => PerView::new(numbers.values().as_chunks().0, self.each),
            Positions::Converted(positions) => PerView::new(&positions[..], self.each),
        }
    }
}

/// Gives each object its own share of `positions`.
pub(crate) fn move_vertices(
    scene: &mut trilane::Scene,
    mut positions: &[[f32; 3]],
) -> trilane::Result<()> {
    scene.objects.iter_mut().try_for_each(|object| {
        let own = positions.split_off(..object.mesh.positions().len()).unwrap_or_default();
        Arc::make_mut(&mut object.mesh).set_positions(own)
    })
}

fn checked<'py, T: numpy::Element + bytemuck::Pod>(
    vertices: &Bound<'py, PyAny>,
    each: usize,
    leading: &mut Leading,
) -> PyResult<Numbers<'py, T>> {
    let numbers = Numbers::new("vertices", vertices)?;
    match *numbers.shape() {
        [count, 3] if count == each => {}
        [views, count, 3] if count == each => leading.join("vertices", Some(views))?,
        _ => return Err(numbers.wrong_shape(format_args!("({each}, 3) or (N, {each}, 3)"))),
    }
    Ok(numbers)
}

/// Undoes each object's place within its part, which the kernel will apply again. Dropping that
/// transform instead would lose the mesh's origin, and leave its normals turned the wrong way.
fn into_meshes(coordinates: &[f64], unposed: &trilane::Scene) -> Vec<[f32; 3]> {
    let mut points = coordinates.as_chunks::<3>().0;
    let mut positions = Vec::with_capacity(points.len());
    let mut objects = unposed.objects.iter().cycle();
    while let Some(object) = objects.next().filter(|_| !points.is_empty()) {
        let (own, rest) = points.split_at(object.mesh.positions().len());
        let back = object.transform.inverse();
        let position = |&point| back.transform_point3(DVec3::from(point)).as_vec3().to_array();
        positions.extend(own.iter().map(position));
        points = rest;
    }
    positions
}
