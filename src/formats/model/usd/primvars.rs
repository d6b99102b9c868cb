//! Values that vary over a mesh.

use super::values::{Numbers, Reader, about, damaged, word};
use crate::Result;
use glam::DVec4;
use openusd::usd::Prim;

/// A corner's place in the lists of each interpolation, or the lengths of those lists.
#[derive(Clone, Copy)]
pub struct Places {
    pub face: usize,
    pub point: usize,
    pub corner: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Interpolation {
    Constant,
    Uniform,
    Vertex,
    FaceVarying,
}

impl Interpolation {
    fn pick(self, places: Places, constant: usize) -> usize {
        match self {
            Self::Constant => constant,
            Self::Uniform => places.face,
            Self::Vertex => places.point,
            Self::FaceVarying => places.corner,
        }
    }
}

/// It has a value for every corner of the mesh that it was read for.
pub struct Primvar {
    values: Numbers,
    /// Empty if the values are not indexed.
    indices: Vec<u32>,
    interpolation: Interpolation,
}

impl Primvar {
    /// Reads an attribute of a mesh. One that does not fit the mesh is left out with a warning, as USD's viewer does.
    pub fn read(reader: &Reader, prim: &Prim, name: &str, counts: Places) -> Result<Option<Self>> {
        let Some(primvar) = Self::read_unchecked(reader, prim, name)? else { return Ok(None) };
        let Self { values, indices, interpolation } = &primvar;
        let length = if indices.is_empty() { values.len() } else { indices.len() };
        if length < interpolation.pick(counts, 1) || indices.iter().any(|&index| index as usize >= values.len()) {
            reader.warn(about(prim, format!("`{name}` has too few values, and is left out")));
            return Ok(None);
        }
        Ok(Some(primvar))
    }

    /// The value of a constant primvar, which is the kind that prims inherit.
    pub fn read_constant(reader: &Reader, prim: &Prim, name: &str) -> Result<Option<DVec4>> {
        let is_constant = interpolation(prim, name)? == Interpolation::Constant;
        let none = Places { face: 0, point: 0, corner: 0 };
        let primvar = if is_constant { Self::read(reader, prim, name, none)? } else { None };
        Ok(primvar.map(|primvar| primvar.at(none)))
    }

    fn read_unchecked(reader: &Reader, prim: &Prim, name: &str) -> Result<Option<Self>> {
        let Some(values) = reader.numbers(prim, name)?.filter(|values| values.len() > 0) else { return Ok(None) };
        // Some exporters mark a corner that has no value with -1, which becomes 0.
        let indices = reader.numbers(prim, &format!("{name}:indices"))?.map(|indices| indices.values);
        let indices = indices.into_iter().flatten().map(|index| index as u32).collect();
        Ok(Some(Self { values, indices, interpolation: interpolation(prim, name)? }))
    }

    pub fn constant(value: DVec4) -> Self {
        Self { values: Numbers::one(value), indices: Vec::new(), interpolation: Interpolation::Constant }
    }

    pub fn varies(&self) -> bool {
        self.interpolation != Interpolation::Constant
    }

    pub fn at(&self, places: Places) -> DVec4 {
        let place = self.interpolation.pick(places, 0);
        self.values.tuple(self.indices.get(place).map_or(place, |&index| index as usize))
    }
}

fn interpolation(prim: &Prim, name: &str) -> Result<Interpolation> {
    Ok(match word(prim.attribute(name).get_metadata("interpolation").map_err(damaged)?).as_str() {
        "uniform" => Interpolation::Uniform,
        "vertex" | "varying" => Interpolation::Vertex,
        "faceVarying" => Interpolation::FaceVarying,
        "" if name == "normals" => Interpolation::Vertex,
        _ => Interpolation::Constant,
    })
}
