//! What needs a look at a shape's faces, even if they are in a file: its area, its orientation and its displacement.

use super::converter::Converter;
use super::records::{Signal, Usage};
use crate::Result;
use crate::formats::import::pbrt::declaration::Declaration;
use crate::formats::import::pbrt::description::Shape;
use crate::formats::import::pbrt::geometry::Geometry;
use crate::formats::import::value::Table;
use crate::formats::model;
use crate::mesh::Mesh;
use crate::scene::is_mirrored;
use glam::{DAffine3, DVec3};
use std::borrow::Cow;

/// A displaced mesh is cut into no more triangles than this.
const MOST_DISPLACED_TRIANGLES: f64 = 4e6;

impl Converter<'_, '_> {
    /// Empty for curves.
    fn faces<'s>(&self, shape: &'s Shape) -> Result<Cow<'s, Mesh>> {
        Ok(Cow::Owned(match &shape.geometry {
            Geometry::Triangles(mesh) | Geometry::Patches { mesh, .. } => return Ok(Cow::Borrowed(mesh)),
            Geometry::Curves(_) => Mesh::default(),
            Geometry::Quadric(quadric) => {
                let mut mesh = quadric.mesh();
                let matrix = quadric.matrix.as_affine3a();
                mesh.positions.iter_mut().for_each(|position| *position = matrix.transform_point3(*position));
                mesh
            }
            Geometry::File(name) => {
                let sources = &self.builder.sources;
                let model = model::load(&sources.resolve(name), sources.files);
                let meshes = model.map_err(|error| sources.blame(shape.source, error))?.meshes;
                let mut mesh = meshes.into_iter().next().map_or_default(|first| first.mesh);
                mesh.wind_by_normals();
                mesh
            }
        }))
    }

    /// The area over which pbrt spreads a lamp's `power`. That is of each triangle or patch alone, for which their mean
    /// stands in, and of a quadric before it is transformed.
    pub(super) fn lamp_area(&self, shape: &Shape) -> Result<f64> {
        if let Geometry::Quadric(quadric) = &shape.geometry
            && let Some(area) = quadric.area()
        {
            return Ok(area);
        }
        let mesh = self.faces(shape)?;
        let count = if let Geometry::Patches { count, .. } = shape.geometry { count } else { mesh.triangles.len() };
        let area: f64 =
            triangles(&mesh, shape.transform.start).map(|[a, b, c]| (b - a).cross(c - a).length() / 2.0).sum();
        Ok(area / count as f64)
    }

    /// Whether the fronts of its faces look at what it encloses. `None` if it is flat.
    pub(super) fn faces_inwards(&self, shape: &Shape) -> Result<Option<bool>> {
        let is_reversed = shape.appearance.is_reversed;
        if matches!(&shape.geometry, Geometry::Quadric(quadric) if quadric.is_whole_sphere()) {
            return Ok(Some(is_reversed));
        }
        let mesh = self.faces(shape)?;
        let sum: DVec3 = mesh.positions.iter().map(|position| position.as_dvec3()).sum();
        let about_middle = DAffine3::from_translation(-sum / mesh.positions.len() as f64);
        let mut volume = 0.0;
        let mut area = 0.0;
        for [a, b, c] in triangles(&mesh, about_middle) {
            volume += a.dot(b.cross(c)) / 6.0;
            area += (b - a).cross(c - a).length() / 2.0;
        }
        Ok((volume.abs() > 1e-5 * area * area.sqrt()).then_some((volume < 0.0) != is_reversed))
    }

    /// pbrt splits each edge until it is shorter than `edgelength`. We cut all alike, until a typical one is.
    pub(super) fn set_displacement(
        &mut self,
        table: &mut Table,
        shape: &Shape,
        to_world: DAffine3,
        is_flipped: bool,
    ) -> Result<()> {
        let edge_length = shape.parameters.number_or("edgelength", 1.0);
        if !shape.parameters.has("displacement") {
            return Ok(());
        }
        let owner =
            Declaration { parameters: shape.parameters.clone(), moment: shape.moment, ..Declaration::default() };
        // The texture is read in the mesh's own space.
        self.placement.set(DAffine3::IDENTITY);
        let heights = self.signal(&owner, "displacement", Usage::Number, 0.0)?;
        let mesh = self.faces(shape)?;
        if heights.as_constant().is_some() || mesh.uvs.is_empty() || mesh.triangles.is_empty() {
            self.warn(
                shape.source,
                "a `displacement` is ignored if it is even, or its mesh has no texture coordinates",
            );
            return Ok(());
        }
        let count = mesh.triangles.len() as f64;
        let longest =
            |[a, b, c]: [DVec3; 3]| a.distance_squared(b).max(b.distance_squared(c)).max(c.distance_squared(a));
        let typical = (triangles(&mesh, to_world).map(longest).sum::<f64>() / count).sqrt();
        let wanted = libm::log2(typical / edge_length).ceil() as u32;
        let most = (libm::log2(MOST_DISPLACED_TRIANGLES / count) / 2.0) as u32;
        if wanted > most {
            self.warn(shape.source, "a displaced mesh has longer edges than its `edgelength`, to save memory");
        }
        table.set("subdivide", wanted.min(most));
        table.set("subdivision", "linear");
        table.set("displacement", self.part(Signal { factor: DVec3::ONE, ..heights }));
        table.set("displacement_scale", if is_flipped { -heights.factor.x } else { heights.factor.x });
        table.set("displacement_middle", 0.0);
        table.set("normals", "smooth");
        Ok(())
    }
}

/// Whether `v` grows clockwise from `u` on most of a shape, as seen from its front. Files are not read for this.
pub fn has_mirrored_uvs(shape: &Shape) -> bool {
    let is_mirrored_itself = match &shape.geometry {
        Geometry::Triangles(mesh) | Geometry::Patches { mesh, .. } if !mesh.uvs.is_empty() => {
            let corners = mesh.triangles.iter().map(|triangle| triangle.map(|vertex| mesh.uvs[vertex as usize]));
            corners.map(|[a, b, c]| f64::from((b - a).perp_dot(c - a))).sum::<f64>() < 0.0
        }
        _ => false,
    };
    is_mirrored_itself ^ shape.appearance.is_reversed ^ is_mirrored(&shape.transform.start.matrix3)
}

/// Whether any face has, in single precision, once it is transformed.
pub fn has_area(mesh: &Mesh, matrix: DAffine3) -> bool {
    let narrowed = |corners: [DVec3; 3]| corners.map(|corner| corner.as_vec3().as_dvec3());
    triangles(mesh, matrix).map(narrowed).any(|[a, b, c]| (b - a).cross(c - a) != DVec3::ZERO)
}

fn triangles(mesh: &Mesh, matrix: DAffine3) -> impl Iterator<Item = [DVec3; 3]> {
    (0..mesh.triangles.len())
        .map(move |index| mesh.corners(index).map(|corner| matrix.transform_point3(corner.as_dvec3())))
}
