//! The directions across a surface, and the normals under normal maps and height maps.

use super::MeshPoint;
use crate::math::record::record;
use crate::scene::{Anisotropy, Mapping, Relief, Texture, TextureSite, UvSet};
use glam::{Mat2, Vec2, Vec3, Vec3A, Vec4};

/// The step over which a pattern's slope is taken, as a share of the numbers that place the point.
const SLOPE_STEP: f32 = 1.0 / 4096.0;
/// The least that is in barycentric weights, which have only so many digits.
const LEAST_STEP: f32 = 1.0 / 262_144.0;

record! {
    /// A shading normal, and how some relief tilts it. All is zero where there is none.
    pub(crate) struct Tilt / TiltLanes {
        normal: Vec3,
        /// Of any length, and not yet square to the normal.
        tangent: Vec3,
        /// The tilted normal: along the tangent, along the normal's cross product with that, and along the normal.
        local: Vec3,
    }
}

impl Tilt {
    fn new(normal: Vec3A, tangent: Vec3A, local: Vec3) -> Self {
        Self { normal: normal.into(), tangent: tangent.into(), local, ..Self::default() }
    }

    pub fn none(normal: Vec3A) -> Self {
        Self::new(normal, Vec3A::ZERO, Vec3::Z)
    }
}

impl MeshPoint<'_> {
    /// What a normal map or a height map does to the shading normal. Curves have none.
    pub fn tilt(&self, relief: &Relief) -> Tilt {
        let normal = self.shading_normal();
        let (Relief::Normals { map, strength } | Relief::Bump { map, strength }) = relief;
        let is_bump = matches!(relief, Relief::Bump { .. });
        if is_bump && map.bitmap().is_none() {
            return Tilt::none((normal - self.height_gradient(map, normal) * *strength).normalize_or(normal));
        }
        if map.mapping != Mapping::Uv {
            let tilt = map.projected_tilt(&self.uv().point()).reject_from_normalized(normal);
            return Tilt::new(normal, tilt, Vec3::new(tilt.length() * *strength, 0.0, 1.0));
        }
        let Some(tangent) = self.tangent(normal, map.uv_set) else { return Tilt::none(normal) };

        let local = match map.bitmap().filter(|_| is_bump) {
            Some(bitmap) => (-slope(map, bitmap.size().as_vec2(), self.uv().uvs().get(map.uv_set))).extend(1.0),
            None => map.data(self.uv()).truncate() * 2.0 - 1.0,
        };
        // The map's own axes may be turned or mirrored against the mesh's. Only heights steepen where it is squeezed.
        let to_mesh = if is_bump { map.transform.matrix2.transpose() } else { map.axes() };
        let turned = (to_mesh * local.truncate()).normalize_or_zero();
        let tilt = turned * local.truncate().length() * *strength;
        Tilt::new(normal, Vec3A::from_vec4(tangent), Vec3::new(tilt.x, tilt.y * tangent.w.signum(), local.z))
    }

    /// The way along the surface in which some heights rise most, as long as their slope (Mikkelsen 2010).
    fn height_gradient(&self, heights: &Texture, normal: Vec3A) -> Vec3A {
        let position = self.position();
        let [across, up] = match self.exact {
            Some(_) => [Vec2::X, Vec2::Y * (0.5 - self.v).signum()].map(|way| way * SLOPE_STEP),
            None => {
                let [first, second] = self.edges().map(Vec3A::length);
                let step = SLOPE_STEP * position.abs().max_element().max(first.min(1.0));
                [Vec2::X * (step / first).max(LEAST_STEP), Vec2::Y * (step / second).max(LEAST_STEP)]
            }
        }
        .map(|step| Self { u: self.u + step.x, v: self.v + step.y, ..*self });
        let rise = |to: &Self| heights.number(to.uv()) - heights.number(self.uv());
        let [first, second] = [across, up].map(|to| to.position() - position);
        let gradient =
            (second.cross(normal) * rise(&across) + normal.cross(first) * rise(&up)) / first.dot(second.cross(normal));
        if gradient.is_finite() { gradient } else { Vec3A::ZERO }
    }

    /// The way along which a surface is rougher. Without texture coordinates, it is measured from the way round Y.
    pub fn rough_direction(&self, anisotropy: &Anisotropy) -> Vec3A {
        let normal = self.shading_normal();
        let map = anisotropy.directions.as_ref();
        let [tangent, bitangent] =
            self.tangents(normal, map.map_or(UvSet::First, |map| map.uv_set)).unwrap_or_else(|| {
                let round = |vector: Vec3A| Vec3A::Y.cross(vector).reject_from_normalized(normal).try_normalize();
                let tangent = round(self.position()).or_else(|| round(normal)).unwrap_or(Vec3A::X);
                [tangent, normal.cross(tangent)]
            });
        let mut direction = Vec2::from_angle(anisotropy.rotation.to_radians());
        if let Some(map) = map {
            let mapped = (map.data(self.uv()).truncate().truncate() * 2.0 - 1.0).normalize_or(Vec2::X);
            direction = map.axes() * direction.rotate(mapped);
        }
        tangent * direction.x + bitangent * direction.y
    }

    /// Unit vectors across the normal, towards increasing `u` and `v`.
    fn tangents(&self, normal: Vec3A, uv_set: UvSet) -> Option<[Vec3A; 2]> {
        let tangent_and_sign = self.tangent(normal, uv_set)?;
        let tangent = Vec3A::from_vec4(tangent_and_sign).reject_from_normalized(normal).try_normalize()?;
        Some([tangent, normal.cross(tangent) * tangent_and_sign.w.signum()])
    }

    /// Towards increasing `u`, of any length. `w` has the sign of the bitangent.
    fn tangent(&self, normal: Vec3A, uv_set: UvSet) -> Option<Vec4> {
        match self.exact {
            Some(_) => Some(self.edges()[0].extend(1.0)),
            None => self.stored_tangent().or_else(|| self.derived_tangent(normal, uv_set)),
        }
    }

    fn stored_tangent(&self) -> Option<Vec4> {
        if self.mesh.tangents.is_empty() {
            return None;
        }
        let tangent: Vec4 = self.interpolate(self.at_corners(&self.mesh.tangents));
        // A mesh that has tangents may still have zeros on some of its faces.
        (tangent.truncate() != Vec3::ZERO).then_some(tangent)
    }

    /// From the triangle's texture coordinates.
    fn derived_tangent(&self, normal: Vec3A, uv_set: UvSet) -> Option<Vec4> {
        let uvs = uv_set.of(self.mesh);
        if uvs.is_empty() {
            return None;
        }
        let [first, second] = self.edges();
        let [a, b, c]: [Vec2; 3] = self.at_corners(uvs);
        let winding = Mat2::from_cols(b - a, c - a).determinant().signum();
        let tangent = (first * (c - a).y - second * (b - a).y) * winding;
        (tangent != Vec3A::ZERO).then(|| tangent.extend(winding * first.cross(second).dot(normal)))
    }
}

/// A height map's rise per texel, along the image's own axes.
fn slope(map: &Texture, texels: Vec2, uv: Vec2) -> Vec2 {
    let to_mesh = map.transform.matrix2.inverse();
    let rise = |step: Vec2| map.number(uv + to_mesh * step) - map.number(uv - to_mesh * step);
    let half_texel = 0.5 / texels;
    Vec2::new(rise(half_texel * Vec2::X), rise(half_texel * Vec2::Y))
}
