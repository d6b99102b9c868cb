//! One point of a mesh, and what its attributes and textures say there. All is in the mesh's own space.

use crate::mesh::Mesh;
use crate::scene::{Alpha, Material, Relief, Surface, Texture, UvSet, Uvs};
use glam::{Mat2, Vec2, Vec3, Vec3A, Vec4};
use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy)]
pub(crate) struct MeshPoint<'a> {
    mesh: &'a Mesh,
    vertices: [usize; 3],
    /// The barycentric weights of the second and third corners.
    u: f32,
    v: f32,
}

impl<'a> MeshPoint<'a> {
    #[inline(always)]
    pub fn new(mesh: &'a Mesh, triangle: u32, u: f32, v: f32) -> Self {
        let [a, b, c] = mesh.triangles[triangle as usize];
        Self { mesh, vertices: [a as usize, b as usize, c as usize], u, v }
    }

    /// An attribute's values at the triangle's corners.
    #[inline(always)]
    fn at_corners<T: Copy, W: From<T>>(&self, values: &[T]) -> [W; 3] {
        let [a, b, c] = self.vertices;
        [values[a].into(), values[b].into(), values[c].into()]
    }

    #[inline(always)]
    fn interpolate<W: Copy + Add<Output = W> + Sub<Output = W> + Mul<f32, Output = W>>(&self, [a, b, c]: [W; 3]) -> W {
        a + (b - a) * self.u + (c - a) * self.v
    }

    #[inline(always)]
    pub fn corners(&self) -> [Vec3A; 3] {
        self.at_corners(&self.mesh.positions)
    }

    /// From the first corner to the other two.
    fn edges(&self) -> [Vec3A; 2] {
        let [a, b, c] = self.corners();
        [b - a, c - a]
    }

    /// The interpolated normal, not normalised; zero on a flat face.
    fn normal(&self) -> Vec3A {
        if self.mesh.normals.is_empty() { Vec3A::ZERO } else { self.interpolate(self.at_corners(&self.mesh.normals)) }
    }

    #[inline(always)]
    pub fn uv(&self) -> Uvs {
        let Mesh { uvs, second_uvs, .. } = self.mesh;
        let first = if uvs.is_empty() { Vec2::ZERO } else { self.interpolate(self.at_corners(uvs)) };
        let second = if second_uvs.is_empty() { first } else { self.interpolate(self.at_corners(second_uvs)) };
        Uvs { first, second }
    }

    /// The radiance of a lamp, or the colour of an unlit surface.
    #[inline(always)]
    pub fn emission(&self, material: &Material) -> Vec3 {
        if material.unlit { self.color(material) } else { material.emission.at(self.uv()) }
    }

    #[inline(always)]
    pub fn color(&self, material: &Material) -> Vec3 {
        material.color.at(self.uv()) * self.vertex_color(material).map_or(Vec3::ONE, Vec4::truncate)
    }

    /// `None` if the mesh has none, or the material does not use them.
    #[inline(always)]
    pub fn vertex_color(&self, material: &Material) -> Option<Vec4> {
        if !material.vertex_colors || self.mesh.colors.is_empty() {
            return None;
        }
        Some(self.interpolate(self.at_corners(&self.mesh.colors)))
    }

    /// The chance that a ray is stopped here.
    #[inline]
    pub fn opacity(&self, material: &Material) -> f32 {
        let Surface::Pbr(pbr) = &material.surface else { return 1.0 };
        let opacity = || pbr.opacity.at(self.uv()) * self.vertex_color(material).map_or(1.0, |tint| tint.w);
        match pbr.alpha {
            Alpha::Opaque => 1.0,
            Alpha::Mask(threshold) => f32::from(opacity() >= threshold),
            Alpha::Blend => opacity().clamp(0.0, 1.0),
        }
    }

    /// From here to the curved surface that the vertex normals describe, on the side that `is_front` names
    /// (Hanika 2021). A ray that leaves from there clears the neighbouring facets.
    pub fn terminator_offset(&self, is_front: bool) -> Vec3A {
        if self.mesh.normals.is_empty() {
            return Vec3A::ZERO;
        }
        let corners = self.corners();
        let position = self.interpolate(corners);
        let [first, second] = self.edges();
        let side = if is_front { first.cross(second) } else { second.cross(first) };
        let normals: [Vec3A; 3] = self.at_corners(&self.mesh.normals);
        let to_tangent_plane = |corner: usize| {
            let normal = normals[corner] * normals[corner].dot(side).signum();
            normal * normal.dot(corners[corner] - position).max(0.0)
        };
        self.interpolate([0, 1, 2].map(to_tangent_plane))
    }

    /// The shading normal under a normal map or a height map.
    pub fn relief_normal(&self, relief: &Relief) -> Vec3A {
        let [first, second] = self.edges();
        let flat = || first.normalize_or_zero().cross(second.normalize_or_zero()).normalize_or_zero();
        let normal = self.normal().try_normalize().unwrap_or_else(flat);
        let (Relief::Normals { map, strength } | Relief::Bump { map, strength }) = relief;
        let Some([tangent, bitangent]) = self.tangents(normal, map.uv_set) else { return normal };

        let local = match relief {
            Relief::Normals { .. } => map.data(self.uv()).truncate() * 2.0 - 1.0,
            Relief::Bump { .. } => (-slope(map, self.uv().get(map.uv_set))).extend(1.0),
        };
        // The map's own axes may be turned or mirrored against the mesh's. Only heights steepen where it is squeezed.
        let to_mesh = match relief {
            Relief::Normals { .. } => map.axes(),
            Relief::Bump { .. } => map.transform.matrix2.transpose(),
        };
        let turned = (to_mesh * local.truncate()).normalize_or_zero();
        let tilt = turned * local.truncate().length() * *strength;
        (tangent * tilt.x + bitangent * tilt.y + normal * local.z).normalize_or(normal)
    }

    /// Unit vectors across the normal, towards increasing `u` and `v`.
    fn tangents(&self, normal: Vec3A, uv_set: UvSet) -> Option<[Vec3A; 2]> {
        let tangent_and_sign = self.stored_tangent().or_else(|| self.derived_tangent(normal, uv_set))?;
        let tangent = Vec3A::from_vec4(tangent_and_sign).reject_from_normalized(normal).try_normalize()?;
        Some([tangent, normal.cross(tangent) * tangent_and_sign.w.signum()])
    }

    fn stored_tangent(&self) -> Option<Vec4> {
        if self.mesh.tangents.is_empty() {
            return None;
        }
        let tangent: Vec4 = self.interpolate(self.at_corners(&self.mesh.tangents));
        // A mesh that has tangents may still have zeros on some of its faces.
        (tangent.truncate() != Vec3::ZERO).then_some(tangent)
    }

    /// From the triangle's texture coordinates. As in a stored one, `w` has the sign of the bitangent.
    fn derived_tangent(&self, normal: Vec3A, uv_set: UvSet) -> Option<Vec4> {
        let uvs = uv_set.of(self.mesh);
        if uvs.is_empty() {
            return None;
        }
        let [first, second] = self.edges();
        let [a, b, c]: [Vec2; 3] = self.at_corners(uvs);
        let winding = Mat2::from_cols(b - a, c - a).determinant().signum();
        let tangent = (first * (c - a).y - second * (b - a).y) * winding;
        Some(tangent.extend(winding * first.cross(second).dot(normal)))
    }
}

/// A height map's rise per texel, along the image's own axes.
fn slope(map: &Texture, uv: Vec2) -> Vec2 {
    let to_mesh = map.transform.matrix2.inverse();
    let rise = |step: Vec2| (map.data(uv + to_mesh * step) - map.data(uv - to_mesh * step))[map.channel];
    let half_texel = 0.5 / map.bitmap.size().as_vec2();
    Vec2::new(rise(half_texel * Vec2::X), rise(half_texel * Vec2::Y))
}
