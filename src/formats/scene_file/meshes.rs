//! The `[meshes]` tables.

use super::table::{Keys, table};
use super::values::{Angle, Choice, File, NonNegative, OneOrEach, Positive, Whole};
use crate::scene::Shape;
use glam::DVec3;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// The axis that points up in a model file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Up {
    /// As in the scene
    #[default]
    Y,
    /// As in most CAD programs: the model is turned to stand up
    Z,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Normals {
    /// As the file has them
    #[default]
    File,
    /// Averaged over the faces around each position
    Smooth,
    /// Each face's own
    Flat,
}

#[derive(Clone, Copy, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ShapeType {
    /// A ball around the origin
    Sphere,
    /// A box around the origin
    Box,
    /// A rectangle in the XZ plane that faces +Y
    Plane,
    /// A closed cylinder or cone along Y
    Cylinder,
    /// A ring around Y
    Torus,
}

/// The names by which a node can use a shape without a table.
pub const SHAPES: [(&str, ShapeType); 5] = [
    ("sphere", ShapeType::Sphere),
    ("box", ShapeType::Box),
    ("plane", ShapeType::Plane),
    ("cylinder", ShapeType::Cylinder),
    ("torus", ShapeType::Torus),
];

table! {
    /// A model `file` or a built-in `shape`. With no sizes given, a shape fills -1 to 1.
    MeshTable checked by check {
        /// An OBJ, glTF, GLB, PLY or STL file.
        file: File,
        /// File: the axis that points up in it. Default: "y".
        up: Choice<Up>,
        /// Where shading normals come from. Default: "file".
        normals: Choice<Normals>,
        /// Makes smooth normals, but keeps edges sharp where faces meet at more than this many degrees.
        crease_angle: Angle,
        /// Rounds of Loop subdivision, before normals are made. Each makes four times the triangles. Default: 0.
        subdivide: Whole<0>,
        /// A built-in shape.
        shape: Choice<ShapeType>,
        /// Sphere and cylinder: the radius, 1 by default. Torus: that of the tube's middle, 0.75 by default.
        radius: Positive,
        /// Cylinder: the radius at the top; 0 makes a cone. Default: `radius`.
        top_radius: NonNegative,
        /// Cylinder: the length along Y. Default: 2.
        height: Positive,
        /// Torus: the radius of the tube. Default: a third of `radius`.
        tube_radius: Positive,
        /// Box and plane: the length along every axis, or as [x, y, z], of which a plane ignores y. Default: 2.
        size: OneOrEach<NonNegative, 3>,
        /// Box and cylinder: the radius to which edges are rounded. Default: 0.
        bevel: NonNegative,
        /// Faces around a full circle. Default: 96.
        segments: Whole<3>,
    }
}

impl MeshTable {
    fn check(&self, keys: &mut Keys) {
        const COMMON: &[&str] = &["shape", "normals", "crease_angle", "subdivide"];
        // An unknown shape has been reported, and says nothing of which keys apply.
        if keys.has("shape") && self.shape.is_none() {
            return;
        }
        if !keys.has("shape") && !keys.has("file") {
            return keys.report("file", "a mesh needs `file` or `shape`");
        }
        let mut allow = |owner: &str, own: &[&str]| keys.allow_only(owner, &Self::keys(), &[COMMON, own]);
        match self.shape {
            None => allow("a mesh from a file", &["file", "up"]),
            Some(ShapeType::Sphere) => allow("a sphere", &["radius", "segments"]),
            Some(ShapeType::Box) => allow("a box", &["size", "bevel", "segments"]),
            Some(ShapeType::Plane) => allow("a plane", &["size"]),
            Some(ShapeType::Cylinder) => allow("a cylinder", &["radius", "top_radius", "height", "bevel", "segments"]),
            Some(ShapeType::Torus) => allow("a torus", &["radius", "tube_radius", "segments"]),
        }
        if self.normals.is_some_and(|normals| normals != Normals::Smooth) {
            keys.forbid("normals that are not \"smooth\"", &["crease_angle"]);
        }
    }

    pub fn shape(&self, kind: ShapeType) -> Shape {
        let radius = self.radius.unwrap_or(if matches!(kind, ShapeType::Torus) { 0.75 } else { 1.0 });
        let size = DVec3::from(self.size.unwrap_or([2.0; 3]));
        let bevel = self.bevel.unwrap_or(0.0);
        match kind {
            ShapeType::Sphere => Shape::Sphere { radius },
            ShapeType::Box => Shape::Box { size, bevel },
            ShapeType::Plane => Shape::Plane { width: size.x, depth: size.z },
            ShapeType::Cylinder => {
                let top_radius = self.top_radius.unwrap_or(radius);
                let height = self.height.unwrap_or(2.0);
                Shape::Cylinder { radius, top_radius, height, bevel }
            }
            ShapeType::Torus => Shape::Torus { radius, tube_radius: self.tube_radius.unwrap_or(radius / 3.0) },
        }
    }
}
