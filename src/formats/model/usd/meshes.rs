//! Reads a `Mesh` prim, with its subsets and the primvars that their materials want.

use super::bindings::{Appearance, Bindings, DISPLAY_COLOR, DISPLAY_OPACITY};
use super::geometry::{Form, Geometry, Polygons, SlotPrimvars};
use super::primvars::{Places, Primvar};
use super::values::{Reader, about, damaged, name_of, type_name};
use crate::formats::model::errors::vertex_out_of_range;
use crate::scene::MaterialId;
use crate::{Result, limits};
use openusd::usd::Prim;
use std::collections::HashMap;
use std::sync::Arc;

/// What exporters call their texture coordinates, for materials that name none or one that the mesh lacks.
const USUAL_UVS: [&str; 6] =
    ["primvars:st", "primvars:st0", "primvars:st_0", "primvars:UVMap", "primvars:uv", "primvars:map1"];

pub fn read_mesh(
    reader: &Reader,
    prim: &Prim,
    appearance: Appearance,
    bindings: &mut Bindings,
) -> Result<Option<Geometry>> {
    let counts = reader.indices(prim, "faceVertexCounts")?;
    let indices = reader.indices(prim, "faceVertexIndices")?;
    let Some(points) = reader.numbers(prim, "points")?.filter(|_| !counts.is_empty()) else { return Ok(None) };
    limits::VERTICES.check(indices.len() as u64)?;
    let corners: u64 = counts.iter().copied().map(u64::from).sum();
    if corners > indices.len() as u64 {
        return Err(about(prim, format!("the faces have {corners} corners, but there are {} indices", indices.len())));
    }
    if let Some(&index) = indices.iter().find(|&&index| index as usize >= points.len()) {
        return Err(about(prim, vertex_out_of_range(index.into(), points.len() as u64)));
    }
    let lengths = Places { face: counts.len(), point: points.len(), corner: corners as usize };

    let mut appearances = vec![appearance];
    let mut face_slots = vec![Some(0); counts.len()];
    let mut assign = |faces: Vec<u32>, slot: Option<u32>| {
        for face in faces.into_iter().filter(|&face| (face as usize) < lengths.face) {
            face_slots[face as usize] = slot;
        }
    };
    for subset in prim.children().map_err(damaged)? {
        if !is_face_subset(reader, &subset)? {
            continue;
        }
        let own = bindings.appearance(&subset, appearance)?;
        if own != appearance {
            assign(reader.indices(&subset, "indices")?, Some(appearances.len() as u32));
            appearances.push(own);
        }
    }
    assign(reader.indices(prim, "holeIndices")?, None);

    let mut primvars = MeshPrimvars { reader, prim, lengths, by_name: HashMap::new() };
    let mut is_used = vec![false; appearances.len()];
    face_slots.iter().flatten().for_each(|&slot| is_used[slot as usize] = true);
    let slots = appearances.into_iter().zip(is_used).map(|(appearance, is_used)| {
        if is_used { primvars.slot(appearance, bindings) } else { Ok(Default::default()) }
    });
    let (materials, slots) = slots.collect::<Result<_>>()?;
    let normals = match Primvar::read(reader, prim, "primvars:normals", lengths)? {
        None => Primvar::read(reader, prim, "normals", lengths)?,
        normals => normals,
    };
    let polygons = Polygons {
        points: (0..points.len()).map(|point| points.vector(point)).collect(),
        counts,
        indices,
        face_slots,
        slots,
        normals,
        is_left_handed: reader.word(prim, "orientation")? == "leftHanded",
        is_cage: !matches!(reader.word(prim, "subdivisionScheme")?.as_str(), "none" | "bilinear"),
    };
    Ok(Some(Geometry { name: name_of(prim), form: Form::Polygons(Box::new(polygons)), materials }))
}

fn is_face_subset(reader: &Reader, prim: &Prim) -> Result<bool> {
    Ok(type_name(prim)? == "GeomSubset"
        && prim.is_active().map_err(damaged)?
        && matches!(reader.word(prim, "elementType")?.as_str(), "" | "face"))
}

/// Reads each primvar of a mesh once.
struct MeshPrimvars<'a> {
    reader: &'a Reader,
    prim: &'a Prim,
    lengths: Places,
    by_name: HashMap<String, Option<Arc<Primvar>>>,
}

impl MeshPrimvars<'_> {
    fn get(&mut self, name: &str) -> Result<Option<Arc<Primvar>>> {
        if !self.by_name.contains_key(name) {
            let primvar = Primvar::read(self.reader, self.prim, name, self.lengths)?;
            self.by_name.insert(name.to_owned(), primvar.map(Arc::new));
        }
        Ok(self.by_name[name].clone())
    }

    fn uvs(&mut self, name: Option<&str>) -> Result<Option<Arc<Primvar>>> {
        name.into_iter().chain(USUAL_UVS).find_map(|name| self.get(name).transpose()).transpose()
    }

    fn slot(&mut self, appearance: Appearance, bindings: &mut Bindings) -> Result<(Option<MaterialId>, SlotPrimvars)> {
        let constant = |value| Arc::new(Primvar::constant(value));
        let Some(id) = appearance.material else {
            let uvs = [self.uvs(None)?, None];
            let [color, opacity] = [self.get(DISPLAY_COLOR)?, self.get(DISPLAY_OPACITY)?];
            if ![&color, &opacity].into_iter().flatten().any(|primvar| primvar.varies()) {
                return Ok((bindings.display_material(appearance), SlotPrimvars { uvs, ..Default::default() }));
            }
            let color = color.unwrap_or_else(|| constant(appearance.color_or_grey()));
            let opacity = opacity.or(appearance.opacity().map(constant));
            let id = bindings.vertex_color_material(opacity.is_some());
            return Ok((Some(id), SlotPrimvars { uvs, color: Some(color), opacity }));
        };
        let needs = bindings.needs(id);
        let [first, second] = &needs.uv_names.0;
        let uvs = [self.uvs(first.as_deref())?, if second.is_some() { self.uvs(second.as_deref())? } else { None }];
        let mut color = None;
        if let Some((name, fallback)) = &needs.color {
            let inherited = appearance.color().filter(|_| name == DISPLAY_COLOR);
            color = Some(self.get(name)?.unwrap_or_else(|| constant(inherited.unwrap_or(*fallback))));
        }
        Ok((Some(id), SlotPrimvars { uvs, color, opacity: None }))
    }
}
