//! The steps of a `<transform>`.

use super::element::{Element, expected, number, numbers_in, one_or_three};
use crate::scene::turn;
use crate::{Error, Result};
use glam::{DAffine3, DMat3, DMat4, DVec3};

/// An axis whose squared length is this close to 1 is a unit vector that was rounded.
const ROUNDING: f64 = 1e-3;

pub fn step(element: Element, is_legacy: bool) -> Result<DAffine3> {
    match element.tag() {
        "translate" => Ok(DAffine3::from_translation(element.vector(0.0)?)),
        "scale" => Ok(DAffine3::from_scale(element.vector(1.0)?)),
        "rotate" => rotation(element, is_legacy),
        "lookat" | "lookAt" => look_at(element),
        "matrix" => matrix(&element.text("value")?),
        other => Err(Error::malformed(format!("a transform cannot hold `<{other}>`"))),
    }
}

fn rotation(element: Element, is_legacy: bool) -> Result<DAffine3> {
    let degrees = number(&element.text("angle")?)?;
    let axis = element.vector(0.0)?;
    let unit_axis = axis.try_normalize().ok_or_else(|| Error::malformed("a rotation needs an axis"))?;
    if is_legacy || (axis.length_squared() - 1.0).abs() < ROUNDING {
        return Ok(DAffine3::from_mat3(turn(unit_axis, degrees)));
    }
    // Later versions put the axis into Rodrigues' formula as it is, so one of another length also stretches.
    let (sin, cos) = libm::sincos(degrees.to_radians());
    let [x, y, z] = DVec3::AXES.map(|from| cos * from + sin * axis.cross(from) + (1.0 - cos) * axis.dot(from) * axis);
    Ok(DAffine3::from_cols(x, y, z, DVec3::ZERO))
}

/// It takes +Z towards the target, +Y up and +X to the left.
fn look_at(element: Element) -> Result<DAffine3> {
    let origin = one_or_three(&element.text("origin")?)?;
    let target = one_or_three(&element.text("target")?)?;
    let up =
        element.optional("up")?.filter(|text| !text.is_empty()).map_or(Ok(DVec3::ZERO), |text| one_or_three(&text))?;
    let forward =
        (target - origin).try_normalize().ok_or_else(|| Error::malformed("`origin` and `target` are one point"))?;
    let up = if up == DVec3::ZERO { frame_about(forward).x_axis } else { up };
    let left = up.cross(forward).try_normalize().ok_or_else(|| Error::malformed("`up` lies along the view"))?;
    Ok(DAffine3::from_cols(left, forward.cross(left), forward, origin))
}

fn matrix(text: &str) -> Result<DAffine3> {
    match numbers_in(text, &mut [0.0; 16])? {
        rows if rows.len() == 9 => Ok(DAffine3::from_mat3(DMat3::from_cols_slice(rows).transpose())),
        rows if rows.len() == 16 => Ok(DAffine3::from_mat4(DMat4::from_cols_slice(rows).transpose())),
        _ => Err(expected("9 or 16 numbers", text)),
    }
}

/// The rotation that takes +Z to a unit vector, as Mitsuba picks it (Duff et al. 2017).
pub fn frame_about(axis: DVec3) -> DMat3 {
    let (x_axis, y_axis) = axis.any_orthonormal_pair();
    DMat3::from_cols(x_axis, y_axis, axis)
}

/// The factor by which it scales all lengths, if there is one.
pub fn uniform_scale(matrix: DMat3) -> Option<f64> {
    let squared = matrix.x_axis.length_squared();
    let is_uniform = (matrix.transpose() * matrix).abs_diff_eq(DMat3::IDENTITY * squared, 1e-4 * squared);
    is_uniform.then(|| squared.sqrt())
}
