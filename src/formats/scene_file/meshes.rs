//! The `[meshes]` tables.

use super::points::{PointLists, PointShape, PointShapeKind, PointSource};
use super::table::{Keys, table};
use super::textures::TextureUse;
use super::values::{Angle, Choice, File, NonNegative, Number, OneOrEach, Positive, Whole};
use crate::formats::curve_file::CURVE_RADIUS;
use crate::scene::{CurveBasis, CurveStyle, Shape};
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
    /// As the file has them; if it has none, averaged over the faces that share each vertex
    FileOrSmooth,
    /// Averaged over the faces around each position
    Smooth,
    /// Each face's own
    Flat,
}

#[derive(Clone, Copy, Default, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Front {
    /// The side from which its corners run counter-clockwise
    #[default]
    Winding,
    /// The side that its normals point to, if it has any
    Normals,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Subdivision {
    /// Loop's scheme, which rounds the mesh
    Loop,
    /// Cuts each triangle in four, and keeps the shape
    Linear,
}

#[derive(Clone, Copy, PartialEq, Deserialize, JsonSchema)]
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
    /// A ball at each of some points
    Spheres,
    /// Tubes or ribbons along lists of points
    Curves,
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
        /// A model file.
        /// Spheres and curves: a .hair file, or text with "x y z" or "x y z radius" on each line.
        file: File,
        /// File: the axis that points up in it. Default: "y".
        up: Choice<Up>,
        /// File: the name of one of a glTF file's material variants.
        variant: String,
        /// File: which of the meshes in a .serialized file, counted from 0. Default: all of them.
        part: Whole<0>,
        /// File: false leaves the materials of an OBJ file unread. Default: true.
        materials: bool,
        /// File: [u, v] for each of the three corners of every triangle, if the file has no texture coordinates.
        default_uvs: [[Number; 2]; 3],
        /// Which side of each face is its front. Default: "winding".
        front: Choice<Front>,
        /// Swaps the front and the back of every face. Default: false.
        flip: bool,
        /// Where shading normals come from. Default: "file".
        normals: Choice<Normals>,
        /// Makes smooth normals, but keeps edges sharp where faces meet at more than this many degrees.
        crease_angle: Angle,
        /// Rounds of subdivision, before normals are made. Each makes four times the triangles. Default: 0.
        subdivide: Whole<0>,
        /// How it is subdivided. Default: "loop", and "linear" for a plane or box that has a `displacement`.
        subdivision: Choice<Subdivision>,
        /// A texture that moves each vertex along its normal, after subdivision.
        displacement: TextureUse,
        /// The height from black to white, in the mesh's units. Default: 0.1.
        displacement_scale: Number,
        /// The value that moves nothing. Default: 0.5.
        displacement_middle: Number,
        /// A built-in shape.
        shape: Choice<ShapeType>,
        /// Sphere and cylinder: the radius, 1 by default. Torus: that of the tube's middle, 0.75 by default.
        /// Spheres and curves: that of points with none, 1 and 0.01 by default.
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
        /// Faces around a full circle. Default: 96. A sphere is exact, unless this or another key asks for triangles.
        segments: Whole<3>,
        /// Spheres: [x, y, z] or [x, y, z, radius] for each. Curves: a list of those for each.
        points: PointLists,
        /// Curves: how they follow their points. Default: "linear".
        basis: Choice<CurveBasis>,
        /// Curves: what they are across. Default: "tube".
        style: Choice<CurveStyle>,
        /// Curves: [x, y, z] for each of `points`, in lists alike. It makes flat ribbons that face that way.
        ribbon_normals: PointLists,
    }
}

impl MeshTable {
    fn check(&self, keys: &mut Keys) {
        const COMMON: &[&str] =
            &["shape", "normals", "crease_angle", "subdivide", "subdivision", "displacement", "front", "flip"];
        const DISPLACEMENT: &[&str] = &["displacement_scale", "displacement_middle"];
        // An unknown shape has been reported, and says nothing of which keys apply.
        if keys.has("shape") && self.shape.is_none() {
            return;
        }
        if !keys.has("shape") && !keys.has("file") {
            return keys.report("file", "a mesh needs `file` or `shape`");
        }
        let mut allow = |owner: &str, own: &[&str]| keys.allow_only(owner, &Self::keys(), &[COMMON, DISPLACEMENT, own]);
        match self.shape {
            None => allow("a mesh from a file", &["file", "up", "variant", "part", "materials", "default_uvs"]),
            Some(ShapeType::Sphere) => allow("a sphere", &["radius", "segments"]),
            Some(ShapeType::Box) => allow("a box", &["size", "bevel", "segments"]),
            Some(ShapeType::Plane) => allow("a plane", &["size"]),
            Some(ShapeType::Cylinder) => allow("a cylinder", &["radius", "top_radius", "height", "bevel", "segments"]),
            Some(ShapeType::Torus) => allow("a torus", &["radius", "tube_radius", "segments"]),
            Some(ShapeType::Spheres | ShapeType::Curves) => return self.check_points(keys),
        }
        if !keys.has("displacement") {
            keys.forbid("a mesh with no `displacement`", DISPLACEMENT);
        }
        if self.normals.is_some_and(|normals| normals != Normals::Smooth) {
            keys.forbid("normals that are not \"smooth\"", &["crease_angle"]);
        }
    }

    fn check_points(&self, keys: &mut Keys) {
        let is_curves = self.shape == Some(ShapeType::Curves);
        let (owner, own): (_, &[&str]) =
            if is_curves { ("curves", &["basis", "style", "ribbon_normals"]) } else { ("spheres", &[]) };
        if keys.has("file") {
            keys.allow_only(
                &format!("{owner} from a `file`"),
                &Self::keys(),
                &[&["shape", "file", "up", "radius"], own],
            );
        } else if keys.has("points") {
            keys.allow_only(&format!("{owner} with `points`"), &Self::keys(), &[&["shape", "points", "radius"], own]);
        } else {
            keys.report("shape", &format!("{owner} need `points` or `file`"));
        }
        if let Some(lists) = self.points.as_ref().filter(|lists| !lists.points.is_empty()) {
            match (is_curves, lists.counts.is_empty()) {
                (true, true) => keys.report("points", "`points` must have a list for each curve: [[[x, y, z], ...]]"),
                (false, false) => keys.report("points", "the `points` of spheres are one list: [[x, y, z], ...]"),
                _ => {}
            }
        }
        if is_curves && let Some(normals) = &self.ribbon_normals {
            if normals.points.iter().any(|normal| normal.radius.is_some()) {
                keys.report("ribbon_normals", "each of `ribbon_normals` is [x, y, z]");
            }
            if self.style == Some(CurveStyle::Tube) {
                keys.forbid("tubes", &["ribbon_normals"]);
            }
        }
    }

    /// The radius of a sphere that needs no triangles.
    pub fn exact_sphere(&self) -> Option<f64> {
        let is_cut = self.segments.is_some() || self.subdivide.is_some() || self.displacement.is_some();
        let has_own_normals = self.normals.is_some() || self.crease_angle.is_some() || self.flip == Some(true);
        let is_exact = self.shape == Some(ShapeType::Sphere) && !is_cut && !has_own_normals;
        is_exact.then(|| self.radius.unwrap_or(1.0))
    }

    /// `None` unless it is spheres or curves with usable `points` or a `file`.
    pub fn point_shape(&self) -> Option<PointShape> {
        let basis = self.basis.unwrap_or_default();
        let kind = match (self.shape?, &self.ribbon_normals) {
            (ShapeType::Spheres, _) => PointShapeKind::Spheres,
            (ShapeType::Curves, None) => PointShapeKind::Curves { basis, style: self.style.unwrap_or_default() },
            (ShapeType::Curves, Some(lists)) => {
                let normals = lists.points.iter().map(|normal| normal.position.as_vec3()).collect();
                PointShapeKind::OrientedRibbons { basis, normals }
            }
            _ => return None,
        };
        let is_spheres = matches!(kind, PointShapeKind::Spheres);
        let radius = self.radius.map_or(if is_spheres { 1.0 } else { CURVE_RADIUS }, |radius| radius as f32);
        let source = match &self.file {
            Some(file) => PointSource::File { path: file.value.clone(), radius },
            None => {
                let is_usable = |lists: &&PointLists| is_spheres || !lists.counts.is_empty() || lists.points.is_empty();
                PointSource::Inline(self.points.as_ref().filter(is_usable)?.with_radius(radius))
            }
        };
        Some(PointShape { source, kind })
    }

    /// `None` unless it is a built-in shape of triangles.
    pub fn shape(&self) -> Option<Shape> {
        let kind = self.shape?;
        let radius = self.radius.unwrap_or(if matches!(kind, ShapeType::Torus) { 0.75 } else { 1.0 });
        let size = DVec3::from(self.size.unwrap_or([2.0; 3]));
        let bevel = self.bevel.unwrap_or(0.0);
        Some(match kind {
            ShapeType::Sphere => Shape::Sphere { radius },
            ShapeType::Box => Shape::Box { size, bevel },
            ShapeType::Plane => Shape::Plane { width: size.x, depth: size.z },
            ShapeType::Cylinder => {
                let top_radius = self.top_radius.unwrap_or(radius);
                let height = self.height.unwrap_or(2.0);
                Shape::Cylinder { radius, top_radius, height, bevel }
            }
            ShapeType::Torus => Shape::Torus { radius, tube_radius: self.tube_radius.unwrap_or(radius / 3.0) },
            ShapeType::Spheres | ShapeType::Curves => return None,
        })
    }
}
