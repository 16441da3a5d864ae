//! The keywords that say how surfaces are lit: the command's look options.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use trilane::glam::DVec3;
use trilane::{Cull, Materials, Shading, Shadows};
use trilane_jobs::Look;

use crate::arrays::{count, vector};
use crate::error::{choice, require, value_error};

pub(crate) const CULLS: &[(&str, Cull)] =
    &[("back", Cull::Back), ("front", Cull::Front), ("none", Cull::None)];
const MATERIALS: &[(&str, Materials)] = &[("use", Materials::Use), ("ignore", Materials::Ignore)];
const SHADINGS: &[(&str, Shading)] = &[("flat", Shading::Flat), ("smooth", Shading::Smooth)];
const SHADOWS: &[(&str, Shadows)] =
    &[("off", Shadows::Off), ("face", Shadows::Face), ("pixel", Shadows::Pixel)];

/// The look of the keywords that a function has no parameter for. None leaves a default.
pub(crate) fn parse(keywords: Option<&Bound<'_, PyDict>>) -> PyResult<Look> {
    let mut look = Look::default();
    for (key, value) in keywords.into_iter().flatten() {
        let (key, value) = (key.extract::<&str>()?, Some(&value).filter(|value| !value.is_none()));
        match key {
            "cull" => look.cull = value.map(|it| word(key, it, CULLS)).transpose()?,
            "materials" => look.materials = value.map(|it| word(key, it, MATERIALS)).transpose()?,
            "shading" => look.shading = value.map(|it| word(key, it, SHADINGS)).transpose()?,
            "shadows" => look.shadows = value.map(|it| word(key, it, SHADOWS)).transpose()?,
            "shadow_map" => look.shadow_map = value.map(|it| count(key, it)).transpose()?,
            "light" => look.light = value.map(|it| direction("light", it)).transpose()?,
            "ambient" => look.ambient = value.map(ambient).transpose()?,
            "supersample" => look.supersample = value.map(|it| count(key, it)).transpose()?,
            _ => return Err(PyTypeError::new_err(format!("unexpected keyword argument {key:?}"))),
        }
    }
    let has_shadows = look.shadows.is_some_and(|shadows| shadows != Shadows::Off);
    require!(has_shadows || look.shadow_map.is_none(), "shadow_map needs shadows");
    Ok(look)
}

fn word<T: Copy>(name: &str, value: &Bound<'_, PyAny>, choices: &[(&str, T)]) -> PyResult<T> {
    choice(name, value.str()?.to_str()?, choices)
}

pub(crate) fn direction(name: &'static str, value: &Bound<'_, PyAny>) -> PyResult<DVec3> {
    let direction = vector(name, value)?;
    require!(direction.try_normalize().is_some(), "{name} must be a direction, and not zero");
    Ok(direction)
}

fn ambient(value: &Bound<'_, PyAny>) -> PyResult<f32> {
    let share = value.extract().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| value_error!("ambient must be from 0 to 1, not {value:?}"))
}
