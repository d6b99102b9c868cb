//! From the parameters of a `Shape` to its geometry, which takes far less memory than they do.

mod curves;
mod kinds;
mod meshes;
mod nurbs;
mod quadrics;
mod subdivision;

pub use kinds::Geometry;
pub use quadrics::Quadric;

use super::declaration::Declaration;
use crate::formats::import::sources::Sources;
use crate::mesh::Mesh;
use crate::{Error, Result};

impl Geometry {
    /// `None` if there is nothing to draw.
    pub fn new(shape: &Declaration, sources: &mut Sources) -> Result<Option<Self>> {
        let given = &shape.parameters;
        let mut warn = |message: &str| sources.warn(shape.source, message);
        let triangles = |mesh: Mesh| Self::Triangles(Box::new(mesh));
        Ok(Some(match shape.kind.as_str() {
            // Exporters write these for objects with no faces, and pbrt goes on without them.
            "trianglemesh" | "bilinearmesh" | "loopsubdiv" if meshes::is_empty(given) => {
                warn("a mesh with no points `P` or no `indices` is left out");
                return Ok(None);
            }
            "trianglemesh" => triangles(meshes::triangle_mesh(given, &mut warn)?),
            "bilinearmesh" => meshes::bilinear_mesh(given, &mut warn)?,
            "heightfield" => triangles(meshes::height_field(given)?),
            "loopsubdiv" => triangles(subdivision::loop_surface(given, &mut warn)?),
            "nurbs" => triangles(nurbs::surface(given)?),
            "curve" => curves::curve(given, &mut warn)?,
            "plymesh" => {
                let name = given.text("filename").ok_or_else(|| Error::malformed("a `plymesh` needs a `filename`"))?;
                Self::File(name.to_owned())
            }
            "sphere" | "disk" | "cylinder" | "cone" | "paraboloid" | "hyperboloid" => {
                return Ok(Quadric::new(&shape.kind, given).map(|quadric| Self::Quadric(Box::new(quadric))));
            }
            _ => {
                shape.report_unsupported("shape", "it is left out", sources);
                return Ok(None);
            }
        }))
    }

    /// Those that it holds in memory.
    pub fn triangle_count(&self) -> usize {
        match self {
            Self::Triangles(mesh) | Self::Patches { mesh, .. } => mesh.triangles.len(),
            _ => 0,
        }
    }

    /// Takes the curves of another, if both are curves of one style.
    pub fn take_curves(&mut self, other: &mut Self) -> bool {
        match (self, other) {
            (Self::Curves(own), Self::Curves(other)) if own.style == other.style => {
                own.points.append(&mut other.points);
                own.counts.append(&mut other.counts);
                true
            }
            _ => false,
        }
    }
}
