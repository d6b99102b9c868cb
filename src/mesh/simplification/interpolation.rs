//! The attributes that a vertex takes on when a collapse moves it.

use super::collapse::EdgeCollapse;
use crate::mesh::{HalfEdgeId, HalfEdgeMesh, Mesh};
use glam::{DVec3, Vec2, Vec3, Vec4};
use std::ops::{Add, Mul, Sub};

/// New values for a wedge. It keeps its own where there is none.
#[derive(Clone, Copy, Default)]
pub(super) struct WedgeValues {
    pub uv: Option<Vec2>,
    pub second_uv: Option<Vec2>,
    pub color: Option<Vec4>,
}

/// A point in the plane of a face.
#[derive(Clone, Copy)]
pub(super) struct FacePoint {
    pub corner: HalfEdgeId,
    /// The weights of that corner and of the next two.
    pub barycentrics: Vec3,
}

impl FacePoint {
    /// Negative if it is outside the face.
    pub fn least_weight(&self) -> f32 {
        self.barycentrics.min_element()
    }
}

impl HalfEdgeMesh {
    /// The foot of a point on the plane of a corner's face. A face with no area counts as far away.
    pub(super) fn project_onto_face(&self, corner: HalfEdgeId, point: DVec3) -> FacePoint {
        const FAR_AWAY: Vec3 = Vec3::new(1.0, f32::MIN, f32::MIN);
        let [a, b, c] = self.triangle(corner);
        let normal = (b - a).cross(c - a);
        let signed_area = |from: DVec3, to: DVec3| (from - point).cross(to - point).dot(normal);
        let areas = DVec3::new(signed_area(b, c), signed_area(c, a), signed_area(a, b));
        let weights = (areas / normal.length_squared()).as_vec3();
        FacePoint { corner, barycentrics: if weights.is_finite() { weights } else { FAR_AWAY } }
    }

    /// The texture coordinates and colour that lie under a point, on the faces around a collapse.
    pub(super) fn values_under(&self, collapse: &EdgeCollapse, point: DVec3) -> WedgeValues {
        let Mesh { uvs, second_uvs, colors, .. } = &self.attributes;
        if uvs.is_empty() && second_uvs.is_empty() && colors.is_empty() {
            return WedgeValues::default();
        }
        let feet = collapse.corners().map(|corner| self.project_onto_face(corner, point));
        let most_inside = feet.max_by(|a, b| a.least_weight().total_cmp(&b.least_weight()));
        let Some(foot) = most_inside else { return WedgeValues::default() };
        let clamped = foot.barycentrics.max(Vec3::ZERO);
        let weights = clamped / clamped.element_sum();
        let wedges = self.wedges(foot.corner);
        // Values near the largest `f32` can overflow.
        WedgeValues {
            uv: interpolate(uvs, wedges, weights).filter(|uv| uv.is_finite()),
            second_uv: interpolate(second_uvs, wedges, weights).filter(|uv| uv.is_finite()),
            color: interpolate(colors, wedges, weights).filter(|color| color.is_finite()),
        }
    }

    pub(super) fn set_values(&mut self, wedge: u32, values: WedgeValues) {
        if let Some(uv) = values.uv {
            self.attributes.uvs[wedge as usize] = uv;
        }
        if let Some(uv) = values.second_uv {
            self.attributes.second_uvs[wedge as usize] = uv;
        }
        if let Some(color) = values.color {
            self.attributes.colors[wedge as usize] = color;
        }
    }
}

/// `None` if the mesh lacks the attribute.
fn interpolate<T>(attribute: &[T], wedges: [usize; 3], weights: Vec3) -> Option<T>
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
{
    if attribute.is_empty() {
        return None;
    }
    let [a, b, c] = wedges.map(|wedge| attribute[wedge]);
    Some(a + (b - a) * weights.y + (c - a) * weights.z)
}
