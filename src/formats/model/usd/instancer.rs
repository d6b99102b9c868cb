//! `PointInstancer`.

use super::values::{Reader, about, damaged};
use crate::Result;
use crate::scene::keeping_sides;
use glam::{DAffine3, DQuat, DVec3};
use openusd::sdf::{self, Value};
use openusd::usd::Prim;
use std::collections::HashSet;

/// Each prototype, with the transforms of its visible instances.
pub fn read_instances(reader: &Reader, prim: &Prim) -> Result<Vec<(sdf::Path, Vec<DAffine3>)>> {
    let prototypes = prim.relationship("prototypes").targets().map_err(damaged)?;
    let mut instances: Vec<_> = prototypes.into_iter().map(|path| (path, Vec::new())).collect();
    let choices = reader.indices(prim, "protoIndices")?;
    let list = |name| match reader.numbers(prim, name)?.filter(|list| list.len() > 0) {
        Some(list) if list.len() < choices.len() => Err(about(prim, format!("`{name}` has too few values"))),
        list => Ok(list),
    };
    let positions = list("positions")?;
    let orientations = list("orientationsf")?.or(list("orientations")?);
    let scales = list("scales")?;
    let ids = list("ids")?;
    let hidden = hidden_ids(reader, prim)?;

    for (index, &choice) in choices.iter().enumerate() {
        let Some((_, copies)) = instances.get_mut(choice as usize) else {
            return Err(about(prim, format!("an instance uses prototype {choice}, which there is not")));
        };
        if hidden.contains(&ids.as_ref().map_or(index as i64, |ids| ids.tuple(index).x as i64)) {
            continue;
        }
        let scale = scales.as_ref().map_or(DVec3::ONE, |all| keeping_sides(all.vector(index)));
        let rotation = orientations.as_ref().map_or(DQuat::IDENTITY, |all| all.rotation(index));
        let position = positions.as_ref().map_or(DVec3::ZERO, |all| all.vector(index));
        copies.push(DAffine3::from_scale_rotation_translation(scale, rotation, position));
    }
    instances.retain(|(_, copies)| !copies.is_empty());
    Ok(instances)
}

fn hidden_ids(reader: &Reader, prim: &Prim) -> Result<HashSet<i64>> {
    let invisible = reader.numbers(prim, "invisibleIds")?.into_iter().flat_map(|ids| ids.values);
    let mut hidden: HashSet<i64> = invisible.map(|id| id as i64).collect();
    if let Some(Value::Int64ListOp(inactive)) = prim.get_metadata("inactiveIds").map_err(damaged)? {
        hidden.extend(inactive.flatten());
    }
    Ok(hidden)
}
