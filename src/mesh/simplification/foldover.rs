//! Whether moving a corner would harm its face: fold it over, make a sliver of it, or mirror its texture.

use crate::mesh::{HalfEdgeId, HalfEdgeMesh};
use glam::{DVec3, Vec2, Vec3};

/// The cosine of the most that a face may turn in one collapse.
const LEAST_STEP_COSINE: f64 = 0.25;
/// The cosine of the most that a face may turn in all, so that small steps do not add up to a flip.
const LEAST_TOTAL_COSINE: f64 = 0.05;
/// No collapse makes a triangle thinner than this, as its height over its length, unless it was so before.
const LEAST_ASPECT: f64 = 0.005;

struct FaceShape {
    /// Of any length.
    normal: DVec3,
    /// The square of its height over its longest side.
    aspect_squared: f64,
}

impl FaceShape {
    #[inline]
    fn of(a: DVec3, b: DVec3, c: DVec3) -> Self {
        let longest_squared = a.distance_squared(b).max(a.distance_squared(c)).max(b.distance_squared(c));
        let normal = (b - a).cross(c - a);
        Self { normal, aspect_squared: normal.length_squared() / (longest_squared * longest_squared) }
    }
}

/// Whether the cosine between two vectors of any length is below a positive bound.
#[inline]
fn is_cosine_below(from: DVec3, to: DVec3, bound: f64) -> bool {
    let dot = from.dot(to);
    dot < 0.0 || dot * dot < bound * bound * from.length_squared() * to.length_squared()
}

impl HalfEdgeMesh {
    /// Whether moving a corner would fold its face over or squeeze it to a sliver.
    #[inline]
    pub(super) fn would_fold_over(&self, corner: HalfEdgeId, position: DVec3, original_normal: Vec3) -> bool {
        let [a, b, c] = self.triangle(corner);
        let before = FaceShape::of(a, b, c);
        let after = FaceShape::of(position, b, c);
        let least_aspect_squared = (LEAST_ASPECT * LEAST_ASPECT).min(before.aspect_squared / 4.0);
        after.normal == DVec3::ZERO
            || after.aspect_squared < least_aspect_squared
            || is_cosine_below(before.normal, after.normal, LEAST_STEP_COSINE)
            || is_cosine_below(original_normal.as_dvec3(), after.normal, LEAST_TOTAL_COSINE)
    }

    /// Whether new texture coordinates at a corner would mirror the texture on its face.
    pub(super) fn would_mirror_texture(&self, corner: HalfEdgeId, uv: Vec2) -> bool {
        let [a, b, c] = self.wedges(corner).map(|wedge| self.attributes.uvs[wedge]);
        let signed_area = |apex: Vec2| (b - apex).as_dvec2().perp_dot((c - apex).as_dvec2());
        signed_area(a) * signed_area(uv) < 0.0
    }
}
