//! The indexed triangle mesh, in which all geometry is stored.

use crate::math::{Aabb, DAabb};
use crate::{Error, Result, limits};
use glam::{DVec3, Vec2, Vec3, Vec3A, Vec4};

/// Triangles that share vertices by index.
///
/// Each attribute is either empty or has one value per position, so a seam in an attribute repeats the position.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// Added to every position to give the file's own coordinates. It keeps far-off models precise in `f32`.
    pub origin: DVec3,
    /// Vertex positions, relative to `origin`.
    pub positions: Vec<Vec3>,
    /// Vertex indices, counter-clockwise as seen from the front.
    pub triangles: Vec<[u32; 3]>,
    /// Unit shading normals. Where they are zero or absent, a face is flat.
    pub normals: Vec<Vec3>,
    /// Texture coordinates, with (0, 0) at the bottom left of an image.
    pub uvs: Vec<Vec2>,
    /// A second set, for the textures that ask for it.
    pub second_uvs: Vec<Vec2>,
    /// The direction of increasing `u`; `normal x tangent * w` is that of increasing `v`.
    /// Without them, normal maps use each face's own directions.
    pub tangents: Vec<Vec4>,
    /// Linear vertex colours, and alpha.
    pub colors: Vec<Vec4>,
    /// Each triangle's material slot. If empty, all use slot 0.
    pub slots: Vec<u32>,
}

impl Mesh {
    /// A mesh with no attributes.
    pub fn new(positions: Vec<Vec3>, triangles: Vec<[u32; 3]>) -> Self {
        Self { positions, triangles, ..Self::default() }
    }

    /// A triangle's positions, relative to `origin`. A vertex that does not exist is at NaN.
    ///
    /// # Panics
    ///
    /// If there is no such triangle, as the index of a `Vec` does.
    #[inline]
    pub fn corners(&self, triangle: usize) -> [Vec3; 3] {
        self.triangles[triangle].map(|vertex| self.positions.get(vertex as usize).copied().unwrap_or(Vec3::NAN))
    }

    /// A triangle's material slot.
    #[inline]
    pub fn slot(&self, triangle: usize) -> usize {
        self.slots.get(triangle).map_or(0, |&slot| slot as usize)
    }

    /// The box around all positions, in the file's coordinates.
    pub fn bounds(&self) -> DAabb {
        let local = Aabb::around(self.positions.iter().map(|&position| Vec3A::from(position)));
        DAabb { min: self.origin + local.min.as_dvec3(), max: self.origin + local.max.as_dvec3() }
    }

    /// Gives each triangle vertices of its own, with the same three texture coordinates. Its indices must be in range.
    pub(crate) fn give_each_triangle(&mut self, uvs: [Vec2; 3]) {
        fn by_corner<T: Copy>(values: &mut Vec<T>, corners: &[u32]) {
            *values = corners.iter().filter_map(|&vertex| values.get(vertex as usize).copied()).collect();
        }
        let corners = self.triangles.as_flattened_mut();
        by_corner(&mut self.positions, corners);
        by_corner(&mut self.normals, corners);
        by_corner(&mut self.second_uvs, corners);
        by_corner(&mut self.tangents, corners);
        by_corner(&mut self.colors, corners);
        corners.iter_mut().zip(0..).for_each(|(vertex, corner)| *vertex = corner);
        self.uvs = uvs.repeat(self.triangles.len());
    }

    /// Checks that indices are in range, attributes have the right lengths and all numbers are finite.
    pub fn validate(&self) -> Result<()> {
        limits::TRIANGLES.check(self.triangles.len() as u64)?;
        match self.layout_fault().or_else(|| self.value_fault()) {
            Some(fault) => Err(Error::invalid(format!("the mesh has {fault}"))),
            None => Ok(()),
        }
    }

    fn layout_fault(&self) -> Option<&'static str> {
        if !self.has_valid_attribute_lengths() {
            Some("an attribute that does not have one value per position")
        } else if !self.slots.is_empty() && self.slots.len() != self.triangles.len() {
            Some("material slots that are not one per triangle")
        } else if !self.has_valid_indices() {
            Some("a triangle whose vertex does not exist")
        } else {
            None
        }
    }

    fn value_fault(&self) -> Option<&'static str> {
        if !self.origin.is_finite() || !all(&self.positions, Vec3::is_finite) {
            Some("a position that is NaN or infinite")
        } else if !all(&self.normals, |normal| normal.length_squared().is_finite()) {
            Some("a normal whose length is NaN or infinite")
        } else if !all(&self.uvs, Vec2::is_finite) || !all(&self.second_uvs, Vec2::is_finite) {
            Some("texture coordinates that are NaN or infinite")
        } else if !all(&self.tangents, Vec4::is_finite) {
            Some("a tangent that is NaN or infinite")
        } else if !all(&self.colors, Vec4::is_finite) {
            Some("a vertex colour that is NaN or infinite")
        } else {
            None
        }
    }

    /// Whether every triangle's vertices exist.
    pub(super) fn has_valid_indices(&self) -> bool {
        let highest = self.triangles.as_flattened().iter().copied().max();
        highest.is_none_or(|vertex| (vertex as usize) < self.positions.len())
    }

    pub(super) fn has_valid_attribute_lengths(&self) -> bool {
        let do_uvs_fit = self.fits(&self.uvs) && self.fits(&self.second_uvs);
        do_uvs_fit && self.fits(&self.normals) && self.fits(&self.tangents) && self.fits(&self.colors)
    }

    /// Whether an attribute is absent or has one value per position.
    pub(super) fn fits<T>(&self, attribute: &[T]) -> bool {
        attribute.is_empty() || attribute.len() == self.positions.len()
    }
}

/// Unlike `Iterator::all` it has no early exit, so the loop can be vectorised.
fn all<T: Copy>(values: &[T], is_good: impl Fn(T) -> bool) -> bool {
    values.iter().fold(true, |so_far, &value| so_far & is_good(value))
}

/// Whether a triangle's three corners all differ.
#[inline]
pub(super) fn are_distinct<T: PartialEq>([a, b, c]: [T; 3]) -> bool {
    a != b && b != c && c != a
}
