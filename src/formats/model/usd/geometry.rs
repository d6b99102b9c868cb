//! What a stage draws, as plain values, and the meshes that are built from them.

use super::primvars::{Places, Primvar};
use crate::Result;
use crate::formats::model::corners::{BuiltMesh, Corner, PolygonBuilder};
use crate::formats::model::vertices::unit_normal;
use crate::scene::{ExactShape, MaterialId, SceneMesh, Shape};
use glam::{DVec3, DVec4, Vec4Swizzles};
use std::sync::Arc;

/// A cage with no normals is shaded smoothly across edges that bend by fewer degrees, so a box stays a box.
const CAGE_CREASE_ANGLE: f32 = 80.0;

pub struct Geometry {
    pub name: String,
    pub form: Form,
    /// One for each slot.
    pub materials: Vec<Option<MaterialId>>,
}

pub enum Form {
    Polygons(Box<Polygons>),
    Shape(Shape),
}

/// Its counts add up to the length of `indices`, and those are in range.
pub struct Polygons {
    pub points: Vec<DVec3>,
    pub counts: Vec<u32>,
    pub indices: Vec<u32>,
    /// The slot of each face, and none for a hole.
    pub face_slots: Vec<Option<u32>>,
    pub slots: Vec<SlotPrimvars>,
    pub normals: Option<Primvar>,
    pub is_left_handed: bool,
    /// Whether it stands for a subdivision surface.
    pub is_cage: bool,
}

/// What the material of one slot reads.
#[derive(Default)]
pub struct SlotPrimvars {
    pub uvs: [Option<Arc<Primvar>>; 2],
    pub color: Option<Arc<Primvar>>,
    pub opacity: Option<Arc<Primvar>>,
}

impl Geometry {
    /// About as many triangles as it will have, for the limit on them.
    pub fn most_triangles(&self) -> u64 {
        let segments = u64::from(Shape::SEGMENTS);
        match &self.form {
            Form::Polygons(polygons) => polygons.counts.iter().map(|count| u64::from(count.saturating_sub(2))).sum(),
            Form::Shape(Shape::Cylinder { bevel, .. }) => segments * if *bevel > 0.0 { segments } else { 4 },
            Form::Shape(_) => 12,
        }
    }

    /// Also returns how many faces were left out for not being finite.
    pub fn build(self) -> Result<(SceneMesh, usize)> {
        let Self { name, form, materials } = self;
        let (stored, non_finite_faces): (SceneMesh, _) = match form {
            Form::Shape(Shape::Sphere { radius }) => (ExactShape::sphere(radius)?.into(), 0),
            Form::Shape(shape) => (shape.mesh(Shape::SEGMENTS)?.into(), 0),
            Form::Polygons(polygons) => {
                let BuiltMesh { mesh, non_finite_faces } = polygons.build();
                (mesh.into(), non_finite_faces)
            }
        };
        Ok((SceneMesh { name, materials, ..stored }, non_finite_faces))
    }
}

impl Polygons {
    fn build(&self) -> BuiltMesh {
        let mut builder = PolygonBuilder::new(&self.points);
        let mut end = 0;
        for (face, (&count, &slot)) in self.counts.iter().zip(&self.face_slots).enumerate() {
            let corners = end..end + count as usize;
            end = corners.end;
            if let Some(slot) = slot {
                builder.add(corners.map(|corner| self.corner(face, corner, slot)), slot);
            }
        }
        let mut built = builder.finish();
        if self.is_left_handed {
            built.mesh.triangles.iter_mut().for_each(|triangle| triangle.swap(1, 2));
        }
        if self.is_cage && self.normals.is_none() {
            built.mesh.crease_normals(CAGE_CREASE_ANGLE);
        }
        built
    }

    fn corner(&self, face: usize, corner: usize, slot: u32) -> Corner {
        let point = self.indices[corner];
        let places = Places { face, point: point as usize, corner };
        let value = |primvar: Option<&Primvar>, default| primvar.map_or(default, |primvar| primvar.at(places));
        let SlotPrimvars { uvs, color, opacity } = &self.slots[slot as usize];
        Corner {
            point,
            normal: unit_normal(value(self.normals.as_ref(), DVec4::ZERO).truncate()),
            uvs: uvs.each_ref().map(|uvs| value(uvs.as_deref(), DVec4::ZERO).xy().as_vec2()),
            color: value(color.as_deref(), DVec4::ONE).with_w(value(opacity.as_deref(), DVec4::ONE).x).as_vec4(),
        }
    }
}
