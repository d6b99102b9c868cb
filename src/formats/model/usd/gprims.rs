//! Spheres, cubes, cylinders, cones, capsules and planes. Each is a shape of unit size under a transform, so that
//! prims of all sizes share it.

use super::values::Reader;
use crate::Result;
use crate::scene::{Shape, turn};
use glam::{DAffine3, DMat3, DVec3};
use openusd::usd::Prim;

/// The shape of a prim of some type, and the transform from it to the prim. The defaults are those of USD's schemas.
pub fn read_gprim(reader: &Reader, prim: &Prim, type_name: &str) -> Result<Option<(Shape, DAffine3)>> {
    let length = |name, default| reader.number(prim, name, default).map(f64::abs);
    let radii = |default| -> Result<_> {
        let radius = length("radius", default)?;
        Ok([length("radiusBottom", radius)?, length("radiusTop", radius)?])
    };
    let (shape, scale) = match type_name {
        "Sphere" => (Shape::Sphere { radius: 1.0 }, DVec3::splat(length("radius", 1.0)?)),
        "Cube" => (Shape::Box { size: DVec3::ONE, bevel: 0.0 }, DVec3::splat(length("size", 2.0)?)),
        "Cone" => frustum([length("radius", 1.0)?, 0.0], length("height", 2.0)?),
        "Cylinder" | "Cylinder_1" => frustum(radii(1.0)?, length("height", 2.0)?),
        "Capsule" | "Capsule_1" => {
            let [bottom, top] = radii(0.5)?;
            let radius = bottom.max(top);
            let height = length("height", 1.0)? / radius + 2.0;
            (Shape::Cylinder { radius: 1.0, top_radius: 1.0, height, bevel: 1.0 }, DVec3::splat(radius))
        }
        "Plane" => {
            let scale = DVec3::new(length("width", 2.0)?, 1.0, length("length", 2.0)?);
            (Shape::Plane { width: 1.0, depth: 1.0 }, scale)
        }
        _ => return Ok(None),
    };
    if scale.x == 0.0 {
        return Ok(None);
    }
    // Our shapes stand along Y.
    let rotation = match (type_name, reader.word(prim, "axis")?.as_str()) {
        ("Sphere" | "Cube", _) | (_, "Y") => DMat3::IDENTITY,
        (_, "X") => DMat3::from_cols(DVec3::Z, DVec3::X, DVec3::Y),
        _ => turn(DVec3::X, 90.0),
    };
    Ok(Some((shape, DAffine3::from_mat3(rotation * DMat3::from_diagonal(scale)))))
}

fn frustum([bottom, top]: [f64; 2], height: f64) -> (Shape, DVec3) {
    let widest = bottom.max(top);
    let shape = Shape::Cylinder { radius: bottom / widest, top_radius: top / widest, height: 1.0, bevel: 0.0 };
    (shape, DVec3::new(widest, height, widest))
}
