//! The leaves of the light tree: emitting triangles, point lights and spot lights.

use super::bounds::LightBounds;
use super::triangle::SeenTriangles;
use crate::math::lanes::{Bits, Floats, LANES, Mask, only, saturate};
use crate::math::record::{Flag, record};
use crate::math::{Aabb, Vectors, as_key};
use crate::render::lights::sample::{LightSample, range_window};
use crate::render::mesh_point::MeshPoint;
use crate::scene::{Falloff, Light, Material, MaterialId, MeshId, PunctualLight, Scene, handedness};
use fearless_simd::prelude::*;
use glam::{Affine3A, DAffine3, DVec3, Vec2, Vec3, Vec3A};

/// A shadow ray ends this far before its lamp, as a share of the numbers that place the lamp.
const CLEARANCE: f32 = 16.0 * f32::EPSILON;

record! {
    #[repr(align(64))]
    pub(super) struct Emitter / EmitterLanes {
        /// A triangle's corners, or the parts of a [`Spot`].
        shape: [Vec3; 3],
        /// A triangle's radiance, or a point's intensity.
        color: Vec3,
        /// See [`emitting_side`].
        side: f32,
        is_point: Flag,
        /// Whether a texture or a cut-out makes the radiance vary.
        is_textured: Flag,
        /// Whether a spot fades by [`Falloff::Squared`].
        fades_squared: Flag,
    }
}

/// What a point light keeps in place of a triangle's corners.
struct Spot<V> {
    position: V,
    axis: V,
    /// The cosines of the inner and the outer angle of its cone, as `x` and `y`, and one over its range, as `z`.
    cone: V,
}

impl<V> Spot<V> {
    #[inline(always)]
    fn from_shape([position, axis, cone]: [V; 3]) -> Self {
        Self { position, axis, cone }
    }

    fn into_shape(self) -> [V; 3] {
        [self.position, self.axis, self.cone]
    }
}

/// The triangle that an emitter was made from.
#[derive(Clone, Copy)]
pub(super) struct EmittingTriangle {
    pub mesh: MeshId,
    pub material: MaterialId,
    pub triangle: u32,
}

/// The side of a triangle that shines, as 1 or -1 along the normal of its corners in the world; 0 for both.
#[inline(always)]
pub(crate) fn emitting_side(material: &Material, handedness: f32) -> f32 {
    if material.emits_both_ways || material.unlit { 0.0 } else { handedness }
}

impl Emitter {
    pub fn triangle(scene: &Scene, source: EmittingTriangle, transform: &DAffine3) -> Self {
        let mesh = &scene[source.mesh].mesh;
        let material = &scene[source.material];
        let place = |corner: Vec3| transform.transform_point3(corner.as_dvec3() + mesh.origin).as_vec3();
        Self {
            shape: mesh.corners(source.triangle as usize).map(place),
            color: material.emission.value,
            side: emitting_side(material, handedness(&transform.matrix3)),
            is_textured: (material.is_cut_out() || material.emission.texture.is_some()).into(),
            ..Default::default()
        }
    }

    /// `None` for a sun.
    pub fn point(light: &Light, transform: &DAffine3) -> Option<Self> {
        let PunctualLight { position, intensity, range, cone } = light.as_punctual()?;
        let cosine = |degrees: f32| libm::cosf(degrees.to_radians());
        // With these cosines, a cone takes in every direction.
        let cosines = cone.map_or(Vec2::new(-1.0, -2.0), |cone| Vec2::new(cosine(cone.inner), cosine(cone.outer)));
        let axis = cone.map_or(DVec3::ZERO, |cone| cone.direction);
        let spot = Spot {
            position: transform.transform_point3(position).as_vec3(),
            axis: transform.transform_vector3(axis).normalize_or_zero().as_vec3(),
            cone: cosines.extend(range.map_or(0.0, f32::recip)),
        };
        Some(Self {
            shape: spot.into_shape(),
            color: intensity,
            is_point: true.into(),
            fades_squared: cone.is_some_and(|cone| cone.falloff == Falloff::Squared).into(),
            ..Default::default()
        })
    }

    /// Equal for triangles that lie in one place and shine the same way, however their corners are listed.
    pub fn duplicate_key(&self) -> ([[u32; 3]; 3], i8) {
        let mut corners = self.shape.map(|corner| as_key(corner.to_array()));
        let inversions = [(0, 1), (0, 2), (1, 2)].iter().filter(|&&(a, b)| corners[a] > corners[b]).count();
        corners.sort_unstable();
        let side = if inversions % 2 == 0 { self.side } else { -self.side };
        (corners, side as i8)
    }

    /// Out of an instance, into the space around it.
    #[inline(always)]
    pub fn transformed(&self, transform: &Affine3A) -> Self {
        let shape = if self.is_point.is_set() {
            let spot = Spot::from_shape(self.shape);
            let position = transform.transform_point3(spot.position);
            let axis = transform.transform_vector3(spot.axis).normalize_or_zero();
            Spot { position, axis, ..spot }.into_shape()
        } else {
            self.shape.map(|corner| transform.transform_point3(corner))
        };
        Self { shape, side: self.side * transform.matrix3.determinant().signum(), ..*self }
    }

    /// `texture_mean` is the share of the emitter's colour that its texture lets out.
    pub fn bounds(&self, texture_mean: f32) -> LightBounds {
        let brightness = self.color.element_sum() / 3.0 * texture_mean;
        let shape = self.shape.map(Vec3A::from);
        if self.is_point.is_set() {
            return LightBounds::omnidirectional(Aabb::around([Spot::from_shape(shape).position]), 4.0 * brightness);
        }
        let [a, b, c] = shape;
        let cross = (b - a).as_dvec3().cross((c - a).as_dvec3());
        let power = brightness * (cross.length() / 2.0) as f32;
        if self.side == 0.0 {
            return LightBounds::omnidirectional(Aabb::around(shape), 2.0 * power);
        }
        LightBounds::one_sided(Aabb::around(shape), power, cross.normalize_or_zero().as_vec3a() * self.side, a)
    }
}

impl<S: Simd> EmitterLanes<S> {
    /// Draws a place on each lane's emitter, as seen `from` a point. The pdf is that within the emitter.
    #[inline(always)]
    pub fn sample(
        &self,
        scene: &Scene,
        source_of_lane: impl Fn(usize) -> Option<EmittingTriangle>,
        from: Vectors<S>,
        u: [Floats<S>; 2],
    ) -> LightSample<S> {
        let triangles = SeenTriangles::new(from, self.shape);
        let [b1, b2] = triangles.sample(u);
        // A point light is at the first corner.
        let b1 = only(!self.is_point, b1);
        let b2 = only(!self.is_point, b2);

        let mut color = self.color;
        for lane in Bits(self.is_textured.to_bitmask()).map(|lane| lane % LANES) {
            let Some(source) = source_of_lane(lane) else { continue };
            let point = MeshPoint::new(&scene[source.mesh].mesh, source.triangle, b1[lane], b2[lane]);
            let material = &scene[source.material];
            color.set_lane(lane, material.emission.at(point.uv()) * point.opacity(material));
        }

        let to_light = triangles.to_point([b1, b2]);
        let distance = to_light.length();
        let wi = to_light * (1.0 / distance);
        let cos_light = -wi.dot(triangles.normal);
        let mut pdf = triangles.pdf(distance, cos_light);
        let mut scale = only((cos_light * self.side).simd_ge(0.0), 1.0 / pdf);
        let clearance = (triangles.magnitude() + from.abs().max_element()) * CLEARANCE;
        let mut offset = triangles.normal * clearance.copysign(cos_light);
        let mut inverse_range = Floats::splat(pdf.simd, 0.0);

        if self.is_point.any_true() {
            let spot = Spot::from_shape(self.shape);
            inverse_range = only(self.is_point, spot.cone.z);
            let falloff = spot.falloff(wi, self.fades_squared) * range_window(inverse_range, distance);
            scale = self.is_point.select(falloff / (distance * distance), scale);
            pdf = self.is_point.select(Floats::splat(pdf.simd, f32::INFINITY), pdf);
            // A point light may sit on a surface.
            let short_of_it = wi * ((distance + from.abs().max_element()) * -CLEARANCE);
            offset = Vectors::select(self.is_point, short_of_it, offset);
        }
        LightSample { wi, target: Some(from + to_light + offset), weight: color * scale, pdf, inverse_range }
    }
}

impl<S: Simd> Spot<Vectors<S>> {
    /// From 1 within the inner angle to 0 beyond the outer.
    #[inline(always)]
    fn falloff(&self, wi: Vectors<S>, is_squared: Mask<S>) -> Floats<S> {
        let Vectors { x: cos_inner, y: cos_outer, .. } = self.cone;
        let t = saturate((-wi.dot(self.axis) - cos_outer) / (cos_inner - cos_outer).max(1e-6));
        is_squared.select(t * t, t * t * (3.0 - 2.0 * t))
    }
}
