//! Meshes of triangles or bilinear patches, and height fields.

use super::kinds::Geometry;
use crate::formats::import::group::append;
use crate::formats::import::pbrt::parameters::{ParameterType, Parameters};
use crate::formats::import::quadrics::{SurfacePoint, tessellate};
use crate::mesh::Mesh;
use crate::{Error, Result};
use glam::{DVec2, DVec3, UVec2, Vec3, Vec3Swizzles};

/// The cells along each side of a twisted patch, in a mesh of few.
const MOST_CELLS: usize = 16;
/// A mesh of many patches gets about this many cells in all, or one for each.
const CELL_BUDGET: usize = 1 << 14;

/// A mesh of one triangle or patch needs no indices.
pub fn is_empty(given: &Parameters) -> bool {
    let points = given.triples("P").len();
    points == 0 || !matches!(points, 3 | 4) && !given.has("indices")
}

pub fn triangle_mesh(given: &Parameters, warn: &mut dyn FnMut(&str)) -> Result<Mesh> {
    let mut mesh = vertices(given, warn)?;
    mesh.triangles = faces(given, mesh.positions.len(), warn)?;
    mesh.wind_by_normals();
    Ok(mesh)
}

/// A mesh with no faces yet.
fn vertices(given: &Parameters, warn: &mut dyn FnMut(&str)) -> Result<Mesh> {
    // Only Ptex reads these.
    given.ignore(&["faceIndices"]);
    let narrow = |&triple: &[f64; 3]| DVec3::from(triple).as_vec3();
    let mut mesh = Mesh::new(given.triples("P").iter().map(narrow).collect(), Vec::new());
    let count = mesh.positions.len();
    match given.triples("N") {
        [] => {}
        normals if normals.len() == count => {
            mesh.normals = normals.iter().map(|normal| narrow(normal).normalize_or_zero()).collect();
        }
        _ => warn("normals that are not one for each point are ignored"),
    }
    if let Some(uvs) = given.find(given.name_or("uv", "st"), &[ParameterType::Pair, ParameterType::Number]) {
        match uvs.numbers.as_chunks().0.get(..count) {
            Some(pairs) => mesh.uvs = pairs.iter().map(|&pair| DVec2::from(pair).as_vec2()).collect(),
            None => warn("texture coordinates that are fewer than the points are ignored"),
        }
    }
    Ok(mesh)
}

/// Faces of `N` corners.
fn faces<const N: usize>(given: &Parameters, points: usize, warn: &mut dyn FnMut(&str)) -> Result<Vec<[u32; N]>> {
    let indices = given.numbers("indices");
    if indices.is_empty() {
        let only = vec![std::array::from_fn(|corner| corner as u32)];
        return if points == N { Ok(only) } else { Err(Error::malformed("a mesh needs `indices`")) };
    }
    let is_point = |index: f64| f64::from(index as u32) == index && (index as usize) < points;
    if let Some(index) = indices.iter().find(|&&index| !is_point(index)) {
        return Err(Error::malformed(format!("the index {index} names none of the mesh's {points} points")));
    }
    let (faces, rest) = indices.as_chunks::<N>();
    if !rest.is_empty() {
        warn("indices after the last whole face are ignored");
    }
    Ok(faces.iter().map(|face| face.map(|index| index as u32)).collect())
}

pub fn bilinear_mesh(given: &Parameters, warn: &mut dyn FnMut(&str)) -> Result<Geometry> {
    // It only guides the sampling of a lamp.
    given.ignore(&["emissionfilename"]);
    let corners = vertices(given, warn)?;
    let patches = faces::<4>(given, corners.positions.len(), warn)?;
    let cells = (CELL_BUDGET / patches.len().max(1)).isqrt().clamp(1, MOST_CELLS);
    let mut mesh = Mesh::default();
    for &patch in &patches {
        append(&mut mesh, bilinear_patch(&corners, patch, cells as u32));
    }
    Ok(Geometry::Patches { mesh: Box::new(mesh), count: patches.len() })
}

/// The corners of a `patch` come row by row.
fn bilinear_patch(corners: &Mesh, patch: [u32; 4], cells: u32) -> Mesh {
    let of_corners = |values: &[Vec3]| patch.map(|corner| values[corner as usize].as_dvec3());
    let points @ [p00, p10, p01, p11] = of_corners(&corners.positions);
    let normals = (!corners.normals.is_empty()).then(|| of_corners(&corners.normals));
    let is_parallelogram = (p00 + p11).distance(p10 + p01) <= 1e-5 * p00.distance(p11);
    let mut mesh = tessellate(UVec2::splat(if is_parallelogram { 1 } else { cells }), &|uv| {
        let dpdu = (p10 - p00).lerp(p11 - p01, uv.y);
        let dpdv = (p01 - p00).lerp(p11 - p10, uv.x);
        let normal = normals.map_or(dpdu.cross(dpdv), |normals| bilerp(normals, uv));
        SurfacePoint { position: bilerp(points, uv), normal }
    });
    if !corners.uvs.is_empty() {
        let uvs = patch.map(|corner| corners.uvs[corner as usize].as_dvec2().extend(0.0));
        mesh.uvs.iter_mut().for_each(|uv| *uv = bilerp(uvs, uv.as_dvec2()).xy().as_vec2());
    }
    mesh
}

fn bilerp([v00, v10, v01, v11]: [DVec3; 4], uv: DVec2) -> DVec3 {
    v00.lerp(v10, uv.x).lerp(v01.lerp(v11, uv.x), uv.y)
}

/// pbrt-v3's flat-shaded grid over the unit square.
pub fn height_field(given: &Parameters) -> Result<Mesh> {
    let size = DVec2::new(given.number_or("nu", 0.0), given.number_or("nv", 0.0)).as_uvec2();
    let heights = given.numbers("Pz");
    if size.min_element() < 2 || size.as_u64vec2().element_product() != heights.len() as u64 {
        return Err(Error::malformed("a `heightfield` needs `nu` times `nv` heights `Pz`, with 2 or more each way"));
    }
    let mut mesh = tessellate(size - 1, &|uv| SurfacePoint { position: uv.extend(0.0), normal: DVec3::Z });
    mesh.positions.iter_mut().zip(heights).for_each(|(position, &height)| position.z = height as f32);
    mesh.normals.clear();
    Ok(mesh)
}
