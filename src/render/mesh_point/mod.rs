//! One point of a mesh, and what its attributes and textures say there. All is in the mesh's own space.

mod exact;
mod relief;

pub(crate) use exact::sphere_uv;
pub(crate) use relief::{Tilt, TiltLanes};

use crate::mesh::Mesh;
use crate::scene::{Alpha, ExactShape, Material, SceneMesh, Surface, TexturePoint, TextureSite, Uvs};
use exact::ExactPoint;
use glam::{Vec2, Vec3, Vec3A, Vec4};
use std::ops::{Add, Mul, Sub};

#[derive(Clone, Copy)]
pub(crate) struct MeshPoint<'a> {
    mesh: &'a Mesh,
    /// What takes the place of the mesh. The first vertex is then the index of its sphere or piece.
    exact: Option<&'a ExactShape>,
    vertices: [usize; 3],
    /// The barycentric weights of the second and third corners.
    u: f32,
    v: f32,
}

impl<'a> MeshPoint<'a> {
    /// On a triangle.
    #[inline(always)]
    pub fn new(mesh: &'a Mesh, triangle: u32, u: f32, v: f32) -> Self {
        let [a, b, c] = mesh.triangles[triangle as usize];
        Self { mesh, exact: None, vertices: [a as usize, b as usize, c as usize], u, v }
    }

    /// On whatever a hit with these numbers is on.
    #[inline(always)]
    pub fn of(stored: &'a SceneMesh, index: u32, u: f32, v: f32) -> Self {
        match stored.exact.as_deref() {
            None => Self::new(&stored.mesh, index, u, v),
            exact => Self { mesh: &stored.mesh, exact, vertices: [index as usize; 3], u, v },
        }
    }

    #[inline(always)]
    fn as_exact(&self) -> Option<ExactPoint<'a>> {
        Some(ExactPoint { shape: self.exact?, index: self.vertices[0], u: self.u, v: self.v })
    }

    #[inline(always)]
    pub fn is_on_curve(&self) -> bool {
        self.exact.is_some_and(|shape| shape.style().is_some())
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

    /// Those of its triangle. On a sphere or a curve they are those of one that touches it, with the point first.
    #[inline(always)]
    pub fn corners(&self) -> [Vec3A; 3] {
        match self.as_exact() {
            Some(point) => point.tangent_triangle(),
            None => self.at_corners(&self.mesh.positions),
        }
    }

    /// From the mesh's `origin`.
    pub fn position(&self) -> Vec3A {
        let corners = self.corners();
        if self.exact.is_some() { corners[0] } else { self.interpolate(corners) }
    }

    /// From the first corner to the other two.
    pub fn edges(&self) -> [Vec3A; 2] {
        let [a, b, c] = self.corners();
        [b - a, c - a]
    }

    /// The interpolated normal, or else the face's own.
    pub fn shading_normal(&self) -> Vec3A {
        let flat = || {
            let [first, second] = self.edges();
            first.normalize_or_zero().cross(second.normalize_or_zero()).normalize_or_zero()
        };
        if self.mesh.normals.is_empty() {
            return flat();
        }
        self.interpolate::<Vec3A>(self.at_corners(&self.mesh.normals)).try_normalize().unwrap_or_else(flat)
    }

    #[inline(always)]
    pub fn uv(&self) -> MeshSite<'a> {
        let Mesh { uvs, second_uvs, .. } = self.mesh;
        let first = if uvs.is_empty() {
            self.as_exact().map_or(Vec2::ZERO, |point| point.uv())
        } else {
            self.interpolate(self.at_corners(uvs))
        };
        let second = if second_uvs.is_empty() { first } else { self.interpolate(self.at_corners(second_uvs)) };
        MeshSite { uvs: Uvs { first, second }, point: *self }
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
        if !material.vertex_colors {
            return None;
        }
        if self.mesh.colors.is_empty() {
            return self.exact?.colors().get(self.vertices[0]).copied();
        }
        Some(self.interpolate(self.at_corners(&self.mesh.colors)))
    }

    /// The chance that a ray is stopped here.
    #[inline]
    pub fn opacity(&self, material: &Material) -> f32 {
        let opacity = || material.opacity.at(self.uv()) * self.vertex_color(material).map_or(1.0, |tint| tint.w);
        match material.alpha {
            _ if matches!(material.surface, Surface::Invisible) => 0.0,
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
}

/// A [`MeshPoint`] as textures read it.
#[derive(Clone, Copy)]
pub(crate) struct MeshSite<'a> {
    uvs: Uvs,
    point: MeshPoint<'a>,
}

impl TextureSite for MeshSite<'_> {
    #[inline(always)]
    fn uvs(self) -> Uvs {
        self.uvs
    }

    fn point(self) -> TexturePoint {
        let position = self.point.position() + self.point.mesh.origin.as_vec3a();
        TexturePoint { uvs: self.uvs, position: position.into(), normal: self.point.shading_normal().into() }
    }
}
