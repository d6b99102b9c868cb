//! The transforms of nodes and instances.

use crate::scene::keeping_sides;
use glam::{DAffine3, DMat4, DQuat, DVec3, DVec4};
use serde_json::Value;

/// From a node to its parent. Members of the wrong type count as absent, since the crate will refuse them.
pub fn node_transform(node: &Value) -> DAffine3 {
    if let Some(matrix) = numbers(&node["matrix"]) {
        return DAffine3::from_mat4(DMat4::from_cols_array(&matrix));
    }
    let vector = |name: &str| numbers(&node[name]).map(DVec3::from_array);
    trs_transform(vector("translation"), numbers(&node["rotation"]).map(DVec4::from_array), vector("scale"))
}

/// The transform of a translation, a quaternion and a scale, each of which may be absent.
pub fn trs_transform(translation: Option<DVec3>, rotation: Option<DVec4>, scale: Option<DVec3>) -> DAffine3 {
    let rotation = rotation.and_then(DVec4::try_normalize).map_or(DQuat::IDENTITY, DQuat::from_vec4);
    let scale = keeping_sides(scale.unwrap_or(DVec3::ONE));
    DAffine3::from_scale_rotation_translation(scale, rotation, translation.unwrap_or_default())
}

fn numbers<const N: usize>(list: &Value) -> Option<[f64; N]> {
    let numbers: Vec<f64> = list.as_array()?.iter().filter_map(Value::as_f64).collect();
    numbers.try_into().ok()
}
