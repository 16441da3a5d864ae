//! Numbers, angles and matrices out of JSON. `key` names the value in errors.

use std::f64::consts::PI;

use trilane::glam::{DAffine3, DMat4};

use crate::error::{Result, bail};
use crate::json::Value;

/// nerfstudio takes a number in quotes too, and some converters rely on it. JavaScript and pandas
/// write null for one that is not finite.
fn any_number(value: &Value, key: &str) -> Result<f64> {
    match (value, value.as_str().and_then(|text| text.trim().parse().ok())) {
        (&Value::Number(number), _) | (_, Some(number)) => Ok(number),
        (Value::Null, _) => Ok(f64::NAN),
        _ => bail!("`{key}`: expected a number, found {value}"),
    }
}

pub(super) fn number(value: &Value, key: &str) -> Result<f64> {
    match any_number(value, key)? {
        number if number.is_finite() => Ok(number),
        _ => bail!("`{key}`: expected a number, found {value}"),
    }
}

pub(super) fn numbers<const N: usize>(value: &Value, key: &str) -> Result<[f64; N]> {
    list(value, key, number)
}

fn list<const N: usize>(
    value: &Value,
    key: &str,
    read: fn(&Value, &str) -> Result<f64>,
) -> Result<[f64; N]> {
    let Some(list) = value.as_list().filter(|list| list.len() == N) else {
        bail!("`{key}`: expected a list of {N} numbers, found {value}");
    };
    let mut numbers = [0.0; N];
    for (number, value) in numbers.iter_mut().zip(list) {
        *number = read(value, key)?;
    }
    Ok(numbers)
}

pub(super) fn pixels(value: &Value, key: &str) -> Result<u32> {
    match number(value, key)? {
        side if f64::from(side as u32) == side => Ok(side as u32),
        side => bail!("`{key}` is {side:?}, but must be a whole number of pixels"),
    }
}

#[derive(Clone, Copy)]
pub(super) enum Angle {
    Degrees,
    Radians,
}

impl Angle {
    /// The focal length at which `side` pixels span the angle of view `value`.
    pub(super) fn focal_length(self, value: &Value, key: &str, side: u32) -> Result<f64> {
        let given = number(value, key)?;
        let (angle, range) = match self {
            Self::Degrees => (given.to_radians(), "degrees, between 0 and 180"),
            Self::Radians => (given, "radians, between 0 and pi"),
        };
        if angle <= 0.0 || angle >= PI {
            bail!("`{key}` is {given}, but must be in {range}");
        }
        Ok(f64::from(side) / 2.0 / libm::tan(angle / 2.0))
    }
}

/// Three or four rows of four, or sixteen numbers by rows. It need not be finite.
pub(super) fn matrix(value: &Value, key: &str) -> Result<DAffine3> {
    const ROUNDING: f64 = 1e-3;
    let mut rows = DMat4::IDENTITY.to_cols_array_2d();
    match value.as_list().unwrap_or_default() {
        given @ ([_, _, _] | [_, _, _, _]) => {
            for (row, value) in rows.iter_mut().zip(given) {
                *row = list(value, key, any_number)?;
            }
        }
        given if given.len() == 16 => {
            rows.as_flattened_mut().copy_from_slice(&list::<16>(value, key, any_number)?);
        }
        _ => bail!("`{key}` must have 3 or 4 rows of 4 numbers"),
    }
    let matrix = DMat4::from_cols_array_2d(&rows).transpose();
    if !matrix.is_finite() {
        return Ok(DAffine3::NAN);
    }
    if rows[3][..3].iter().any(|value| value.abs() > ROUNDING) {
        bail!("the last row of `{key}` must be 0 0 0 1: is the matrix transposed?");
    }
    // A whole matrix may have been scaled. Some writers leave the last row all zeros.
    let weight =
        if (rows[3][3] - 1.0).abs().min(rows[3][3].abs()) > ROUNDING { rows[3][3] } else { 1.0 };
    Ok(DAffine3::from_mat4(matrix / weight))
}
