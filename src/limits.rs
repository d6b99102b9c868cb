//! Sizes past which input is refused. Each is well above real use.

use crate::{Error, ErrorKind, Result};
use glam::UVec2;

/// The most that there may be of something.
#[derive(Clone, Copy, Debug)]
pub struct Limit {
    /// The largest count that is accepted.
    pub most: u64,
    /// What is counted, in the plural.
    pub what: &'static str,
}

impl Limit {
    /// Refuses a count over the limit.
    pub fn check(self, count: u64) -> Result<()> {
        if count <= self.most { Ok(()) } else { Err(self.exceeded()) }
    }

    /// The refusal, for callers that stop counting once they are over.
    pub(crate) fn exceeded(self) -> Error {
        Error::of_kind(ErrorKind::Limit, format!("over the limit of {} {}", self.most, self.what))
    }
}

/// Refuses a picture over [`PICTURE_SIDE`] or [`PICTURE_PIXELS`].
pub(crate) fn check_picture_size(size: UVec2) -> Result<()> {
    PICTURE_SIDE.check(size.max_element().into())?;
    PICTURE_PIXELS.check(size.as_u64vec2().element_product())
}

/// The width or height of a rendered picture.
pub const PICTURE_SIDE: Limit = Limit { most: 65_535, what: "pixels along a side of the picture" };
/// The area of a rendered picture: 16,384 by 16,384.
pub const PICTURE_PIXELS: Limit = Limit { most: 1 << 28, what: "pixels in the picture" };
/// Samples per pixel.
pub const SAMPLES: Limit = Limit { most: 1 << 30, what: "samples per pixel" };
/// Frames in a turntable, or views in a data set, whose files are all named and checked before the first is rendered.
pub const FRAMES: Limit = Limit { most: 100_000, what: "frames in a turntable, or views" };
/// The objects whose ids a data set names. Any further ones have ids all the same.
pub const NAMED_OBJECTS: Limit = Limit { most: 1 << 18, what: "objects that are named beside a data set" };
/// Scattering events along a path.
pub const BOUNCES: Limit = Limit { most: 100_000, what: "bounces" };
/// The area of an image that is read: 32,768 by 16,384.
pub const TEXTURE_PIXELS: Limit = Limit { most: 1 << 29, what: "pixels in an image" };
/// Nesting of the scene graph below its root.
pub const GRAPH_DEPTH: Limit = Limit { most: 1000, what: "levels in the scene graph" };
/// Ways down the scene graph from its root.
pub const PATHS: Limit = Limit { most: 1 << 63, what: "paths (2^63) through the scene graph" };
/// Stored triangles, in a mesh and in a scene. Instances share theirs.
pub const TRIANGLES: Limit = Limit { most: 250_000_000, what: "triangles" };
/// Vertices or indices that a model file lists.
pub const VERTICES: Limit = Limit { most: 1_000_000_000, what: "vertices" };
/// Stored copies made by repeating or scattering nodes.
pub const COPIES: Limit = Limit { most: 50_000_000, what: "copies" };
/// Suns of different directions, since each is sampled on its own.
pub const SUNS: Limit = Limit { most: 10_000, what: "suns" };
/// The size of a scene, so that squared distances fit in `f32`.
pub const EXTENT: Limit = Limit { most: 10u64.pow(18), what: "units across the scene" };
/// The triangles that one node is scattered over.
pub const SURFACE_TRIANGLES: Limit = Limit { most: 50_000_000, what: "triangles in a surface to scatter over" };
/// The nodes and copies that hold those triangles.
pub const SURFACE_NODES: Limit = Limit { most: 1_000_000, what: "nodes in a surface to scatter over" };
/// The text of a scene file, which takes about forty times as much memory to parse: a million inline nodes or so.
pub const SCENE_FILE_BYTES: Limit = Limit { most: 128 << 20, what: "bytes in a scene file" };
/// Triangles in the view of a vector drawing, hidden or not. Programs that show SVG give up long before.
pub const DRAWN_TRIANGLES: Limit = Limit { most: 2_000_000, what: "triangles in the view of a drawing" };
/// Cuts made to put a drawing's faces in order.
pub const DRAWING_CUTS: Limit = Limit { most: 8_000_000, what: "cuts between the faces of a drawing" };
/// Work spent on finding what a drawing shows: one step for a triangle in or near the view, a few for a node.
pub const DRAWING_STEPS: Limit = Limit { most: 500_000_000, what: "steps to find what is in the view of a drawing" };
/// The box around a grid's voxels, set or not: 8,192 along each side.
pub const GRID_VOXELS: Limit = Limit { most: 1 << 39, what: "voxels in the box around a grid" };
/// The values that a grid stores.
pub const GRID_VALUES: Limit = Limit { most: 4_000_000_000, what: "values in a grid" };
/// The intensities that a photometric file lists.
pub const PROFILE_VALUES: Limit = Limit { most: 4_000_000, what: "intensities in a light's profile" };
/// Stored spheres and points of curves, after smooth curves are cut into straight pieces.
pub const EXACT_POINTS: Limit = Limit { most: 100_000_000, what: "spheres and points of curves" };
/// What one texture is made of, with a shared part counted at each use.
pub const TEXTURE_PARTS: Limit = Limit { most: 256, what: "parts in a texture" };
/// Mixes within mixes, and backs of those.
pub const MATERIAL_DEPTH: Limit = Limit { most: 64, what: "levels of materials within materials" };
/// The key frames of one node, or of the camera.
pub const KEYS: Limit = Limit { most: 1_000_000, what: "key frames" };
/// The colours of one ramp, which every material that shares it checks.
pub const RAMP_COLORS: Limit = Limit { most: 1024, what: "colours in a ramp" };
/// The files in a zip, with those of the zips within it that are opened.
pub const ZIP_ENTRIES: Limit = Limit { most: 1_000_000, what: "files in a zip archive" };
/// What one compressed file, or one mesh in it, expands to. All that is read from a zip counts together.
pub const UNPACKED_BYTES: Limit = Limit { most: 4 << 30, what: "bytes in a file once it is unpacked" };
/// Files that include each other, in pbrt's and Mitsuba's scenes.
pub const INCLUDE_DEPTH: Limit = Limit { most: 64, what: "levels of files within files" };
/// The times that those files are included again, which a few small ones could multiply without end.
pub const REPEATED_INCLUDES: Limit = Limit { most: 200_000, what: "inclusions of files that were included before" };
/// The text that is read again because of that.
pub const REPEATED_BYTES: Limit = Limit { most: 1 << 30, what: "bytes of files that were included before" };
/// Elements within elements in the XML of Mitsuba and 3MF.
pub const XML_DEPTH: Limit = Limit { most: 100, what: "levels of elements" };
/// The prims of a USD stage, with those of an instance counted once. A few references can multiply them without end.
pub const USD_PRIMS: Limit = Limit { most: 2_000_000, what: "prims in a USD stage" };
/// Brackets within brackets in USD's text.
pub const USD_DEPTH: Limit = Limit { most: 1000, what: "levels of brackets" };
