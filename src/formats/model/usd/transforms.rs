//! A prim's transform, from its xform ops.

use super::values::{Numbers, Reader, about};
use crate::Result;
use crate::scene::{keeping_sides, turn};
use glam::{DAffine3, DMat3, DMat4, DVec3};
use openusd::sdf::Value;
use openusd::usd::Prim;

#[derive(Default)]
pub struct LocalTransform {
    pub matrix: DAffine3,
    /// Whether it leads to the world, whatever the prims above do.
    pub resets_stack: bool,
}

pub fn local_transform(reader: &Reader, prim: &Prim) -> Result<LocalTransform> {
    let mut local = LocalTransform::default();
    let Some(Value::TokenVec(order)) = reader.value(prim, "xformOpOrder")? else { return Ok(local) };
    for op in &order {
        if *op == "!resetXformStack!" {
            local = LocalTransform { matrix: DAffine3::IDENTITY, resets_stack: true };
            continue;
        }
        let name = op.strip_prefix("!invert!").unwrap_or(op);
        let Some(value) = reader.numbers(prim, name)?.filter(|value| value.len() > 0) else { continue };
        let kind = name.split(':').nth(1).unwrap_or_default();
        match op_matrix(kind, &value) {
            Some(matrix) => local.matrix *= if name == op.as_str() { matrix } else { matrix.inverse() },
            None => reader.warn(about(prim, format!("`{name}` is not a transform, and is left out"))),
        }
    }
    Ok(local)
}

fn op_matrix(kind: &str, value: &Numbers) -> Option<DAffine3> {
    let vector = value.vector(0);
    // `translateX` and its like change one axis only.
    let along = |axes: &str, neutral: f64| match axes.as_bytes() {
        [] => Some(vector),
        &[letter] => Some(DVec3::select(DVec3::AXES[axis(letter)?].cmpeq(DVec3::ONE), vector, DVec3::splat(neutral))),
        _ => None,
    };
    if let Some(axes) = kind.strip_prefix("translate") {
        return along(axes, 0.0).map(DAffine3::from_translation);
    }
    if let Some(axes) = kind.strip_prefix("scale") {
        return along(axes, 1.0).map(keeping_sides).map(DAffine3::from_scale);
    }
    if let Some(axes) = kind.strip_prefix("rotate") {
        let mut rotation = DMat3::IDENTITY;
        for letter in axes.bytes() {
            let axis = axis(letter)?;
            rotation = turn(DVec3::AXES[axis], vector[axis]) * rotation;
        }
        return Some(DAffine3::from_mat3(rotation));
    }
    match kind {
        "orient" => Some(DAffine3::from_quat(value.rotation(0))),
        // USD multiplies rows by its matrices, so its rows are our columns.
        "transform" => Some(DAffine3::from_mat4(DMat4::from_cols_array(value.values.first_chunk()?))),
        _ => None,
    }
}

fn axis(letter: u8) -> Option<usize> {
    b"XYZ".iter().position(|&name| name == letter)
}
