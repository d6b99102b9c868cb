//! The leaves of the light tree: emitting triangles and spheres, point lights and spot lights.

use super::bounds::LightBounds;
use super::sphere::{SeenSpheres, SphereLamp};
use super::triangle::SeenTriangles;
use crate::math::lanes::{Bits, Floats, Ints, LANES, atan2, only, safe_sqrt, saturate};
use crate::math::record::{Flag, Record, record};
use crate::math::{Aabb, Vectors, as_key};
use crate::render::lights::sample::{LightSample, range_window};
use crate::render::mesh_point::{MeshPoint, sphere_uv};
use crate::scene::{Beam, Falloff, Light, Material, MaterialId, MeshId, PunctualLight, Scene, handedness, thickened};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{Affine3A, DAffine3, DMat3, DVec3, Vec2, Vec3, Vec3A, Vec4};

/// A shadow ray ends this far before its lamp, as a share of the numbers that place the lamp.
const CLEARANCE: f32 = 16.0 * f32::EPSILON;

record! {
    #[repr(align(64))]
    pub(super) struct Emitter / EmitterLanes {
        /// A triangle's corners; the parts of a [`Spot`]; or the two corners of a sphere's box, and its area.
        shape: [Vec3; 3],
        /// A surface's radiance, or a point's intensity.
        color: Vec3,
        /// See [`emitting_side`].
        side: f32,
        /// An [`EmitterKind`].
        kind: u32,
        /// Whether a texture or a cut-out makes the radiance vary.
        is_textured: Flag,
        /// If it has an [`EmitterFrame`], one more than its index in the group; else 0.
        frame: u32,
    }
}

#[derive(Clone, Copy)]
pub(super) enum EmitterKind {
    Triangle,
    Sphere,
    /// This and all that follow are points.
    Spot,
    /// It fades by [`Falloff::Squared`].
    SquaredSpot,
    /// It fades by [`Falloff::Linear`].
    LinearSpot,
}

/// What a sphere, or a point with a profile, has no room for in its record.
#[derive(Clone, Copy)]
pub(super) struct EmitterFrame {
    /// From the space of the unit sphere, or from that in which the profile has its nadir at `z` and starts at `x`.
    pub to_group: Affine3A,
    /// Its index in the scene.
    pub profile: u32,
}

impl EmitterFrame {
    /// Stores it, and returns what its emitter knows it by.
    fn add_to(self, frames: &mut Vec<Self>) -> u32 {
        frames.push(self);
        frames.len() as u32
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

/// The triangle or sphere that an emitter was made from.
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
    #[inline(always)]
    pub fn is(&self, kind: EmitterKind) -> bool {
        self.kind == kind as u32
    }

    #[inline(always)]
    fn is_point(&self) -> bool {
        self.kind >= EmitterKind::Spot as u32
    }

    pub fn surface(
        scene: &Scene,
        source: EmittingTriangle,
        transform: &DAffine3,
        frames: &mut Vec<EmitterFrame>,
    ) -> Self {
        let stored = &scene[source.mesh];
        let mesh = &stored.mesh;
        let material = &scene[source.material];
        let place = |corner: Vec3| transform.transform_point3(corner.as_dvec3() + mesh.origin).as_vec3();
        let lamp = Self {
            color: material.emission.value,
            side: emitting_side(material, handedness(&transform.matrix3)),
            is_textured: (material.is_cut_out() || material.emission.texture.is_some()).into(),
            ..Default::default()
        };
        match &stored.exact {
            Some(spheres) => {
                let transform = *transform * DAffine3::from_translation(mesh.origin);
                lamp.as_sphere(spheres.ends(source.triangle as usize)[0], &transform, frames)
            }
            None => Self { shape: mesh.corners(source.triangle as usize).map(place), ..lamp },
        }
    }

    fn as_sphere(self, sphere: Vec4, transform: &DAffine3, frames: &mut Vec<EmitterFrame>) -> Self {
        let own = DAffine3::from_mat3_translation(DMat3::IDENTITY * f64::from(sphere.w), sphere.truncate().as_dvec3());
        let to_group = (thickened(transform) * own).as_affine3a();
        let reach = Vec3A::from_array([0, 1, 2].map(|axis| to_group.matrix3.row(axis).length()));
        let [x, y, z] = [0, 1, 2].map(|axis| to_group.matrix3.col(axis).length());
        let rough_area = 4.0 / 3.0 * std::f32::consts::PI * (x * y + y * z + z * x);
        Self {
            shape: [to_group.translation - reach, to_group.translation + reach, Vec3A::splat(rough_area)]
                .map(Vec3::from),
            side: self.side.abs(),
            kind: EmitterKind::Sphere as u32,
            frame: EmitterFrame { to_group, profile: 0 }.add_to(frames),
            ..self
        }
    }

    /// `None` for a sun.
    pub fn point(light: &Light, transform: &DAffine3, frames: &mut Vec<EmitterFrame>) -> Option<Self> {
        let PunctualLight { position, intensity, range, cone, beam } = light.as_punctual()?;
        let cosine = |degrees: f32| libm::cosf(degrees.to_radians());
        // With these cosines, a cone takes in every direction.
        let cosines = cone.map_or(Vec2::new(-1.0, -2.0), |cone| Vec2::new(cosine(cone.inner), cosine(cone.outer)));
        let axis = cone.map_or(DVec3::ZERO, |cone| cone.direction);
        let spot = Spot {
            position: transform.transform_point3(position).as_vec3(),
            axis: transform.transform_vector3(axis).normalize_or_zero().as_vec3(),
            cone: cosines.extend(range.map_or(0.0, f32::recip)),
        };
        let frame = beam.map_or(0, |Beam { profile, direction, across }| {
            let [z, y] = [direction, across.cross(direction)].map(DVec3::normalize);
            let to_group = *transform * DAffine3::from_mat3(DMat3::from_cols(z.cross(y), y, z));
            EmitterFrame { to_group: to_group.as_affine3a(), profile }.add_to(frames)
        });
        let kind = match cone.map(|cone| cone.falloff).unwrap_or_default() {
            Falloff::Smooth => EmitterKind::Spot,
            Falloff::Squared => EmitterKind::SquaredSpot,
            Falloff::Linear => EmitterKind::LinearSpot,
        };
        Some(Self { shape: spot.into_shape(), color: intensity, kind: kind as u32, frame, ..Default::default() })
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
        let shape = if self.is_point() {
            let spot = Spot::from_shape(self.shape);
            let position = transform.transform_point3(spot.position);
            let axis = transform.transform_vector3(spot.axis).normalize_or_zero();
            Spot { position, axis, ..spot }.into_shape()
        } else {
            self.shape.map(|corner| transform.transform_point3(corner))
        };
        let handedness = if self.is(EmitterKind::Sphere) { 1.0 } else { transform.matrix3.determinant().signum() };
        Self { shape, side: self.side * handedness, ..*self }
    }

    /// `texture_mean` is the share of the emitter's colour that its texture or its profile lets out.
    pub fn bounds(&self, texture_mean: f32) -> LightBounds {
        let brightness = self.color.element_sum() / 3.0 * texture_mean;
        let shape = self.shape.map(Vec3A::from);
        if self.is_point() {
            return LightBounds::omnidirectional(Aabb::around([Spot::from_shape(shape).position]), 4.0 * brightness);
        }
        let [a, b, c] = shape;
        if self.is(EmitterKind::Sphere) {
            return LightBounds::omnidirectional(Aabb::around([a, b]), brightness * c.x);
        }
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
        frame_of_lane: &dyn Fn(usize) -> EmitterFrame,
        from: Vectors<S>,
        u: [Floats<S>; 2],
    ) -> LightSample<S> {
        let is_point = self.kind.simd_ge(EmitterKind::Spot as u32);
        let is_sphere = self.kind.simd_eq(EmitterKind::Sphere as u32);
        let triangles = SeenTriangles::new(from, self.shape);
        let [b1, b2] = triangles.sample(u);
        // A point light is at the first corner.
        let b1 = only(!is_point, b1);
        let b2 = only(!is_point, b2);

        let mut color = self.color;
        let mut place = LampPlace::on_triangles(&triangles, [b1, b2]);
        if is_sphere.any_true() {
            place.move_to_spheres(from.x.simd, self, frame_of_lane, from, u);
        }
        for lane in Bits(self.is_textured.to_bitmask()).map(|lane| lane % LANES) {
            let Some(source) = source_of_lane(lane) else { continue };
            let point = MeshPoint::of(&scene[source.mesh], source.triangle, place.uv[0][lane], place.uv[1][lane]);
            let material = &scene[source.material];
            color.set_lane(lane, material.emission.at(point.uv()) * point.opacity(material));
        }

        let LampPlace { to_light, normal, sphere_pdf, magnitude, .. } = place;
        let distance = to_light.length();
        let wi = to_light * (1.0 / distance);
        let cos_light = -wi.dot(normal);
        let mut pdf = is_sphere.select(sphere_pdf, triangles.pdf(distance, cos_light));
        let mut scale = only((cos_light * self.side).simd_ge(0.0), 1.0 / pdf);
        let clearance = (magnitude + from.abs().max_element()) * CLEARANCE;
        let mut offset = normal * clearance.copysign(cos_light);
        let mut inverse_range = Floats::splat(pdf.simd, 0.0);

        if is_point.any_true() {
            let spot = Spot::from_shape(self.shape);
            inverse_range = only(is_point, spot.cone.z);
            let mut falloff = spot.falloff(wi, self.kind) * range_window(inverse_range, distance);
            for lane in Bits((is_point & self.frame.simd_ne(0)).to_bitmask()).map(|lane| lane % LANES) {
                falloff[lane] *= profile_at(scene, &frame_of_lane(lane), -wi.lane(lane));
            }
            scale = is_point.select(falloff / (distance * distance), scale);
            pdf = is_point.select(Floats::splat(pdf.simd, f32::INFINITY), pdf);
            // A point light may sit on a surface.
            let short_of_it = wi * ((distance + from.abs().max_element()) * -CLEARANCE);
            offset = Vectors::select(is_point, short_of_it, offset);
        }
        LightSample { wi, target: Some(from + to_light + offset), weight: color * scale, pdf, inverse_range }
    }
}

/// The share of its peak that a point with a profile sends in a direction.
#[inline(never)]
fn profile_at(scene: &Scene, frame: &EmitterFrame, direction: Vec3) -> f32 {
    let local = Vec3::from_array(
        [0, 1, 2].map(|axis| frame.to_group.matrix3.col(axis).normalize_or_zero().dot(direction.into())),
    );
    let vertical = libm::atan2f(local.truncate().length(), local.z).to_degrees();
    let horizontal = libm::atan2f(-local.y, -local.x).to_degrees() + 180.0;
    scene.profiles[frame.profile as usize].at(vertical, horizontal)
}

/// A place on each of sixteen lamps.
struct LampPlace<S: Simd> {
    /// From the point that is lit.
    to_light: Vectors<S>,
    normal: Vectors<S>,
    /// As a hit there would have them.
    uv: [Floats<S>; 2],
    sphere_pdf: Floats<S>,
    /// The size of the terms that it is the sum of.
    magnitude: Floats<S>,
}

impl<S: Simd> LampPlace<S> {
    #[inline(always)]
    fn on_triangles(triangles: &SeenTriangles<S>, uv: [Floats<S>; 2]) -> Self {
        let magnitude = triangles.magnitude();
        Self { to_light: triangles.to_point(uv), normal: triangles.normal, uv, sphere_pdf: magnitude, magnitude }
    }

    /// Draws the places of the emitters that are spheres.
    #[inline(never)]
    #[simd]
    fn move_to_spheres(
        &mut self,
        simd: S,
        emitters: &EmitterLanes<S>,
        frame_of_lane: &dyn Fn(usize) -> EmitterFrame,
        from: Vectors<S>,
        u: [Floats<S>; 2],
    ) {
        let is_sphere = emitters.kind.simd_eq(EmitterKind::Sphere as u32);
        let mut lamps = [SphereLamp::default(); LANES];
        for lane in Bits(is_sphere.to_bitmask()).map(|lane| lane % LANES) {
            lamps[lane] = frame_of_lane(lane).to_group.into();
        }
        let spheres = SeenSpheres::new(from, SphereLamp::gather(simd, |lane| &lamps[lane]));
        let place = spheres.sample(u);
        self.to_light = Vectors::select(is_sphere, spheres.to_point(place), self.to_light);
        self.normal = Vectors::select(is_sphere, spheres.normal(place), self.normal);
        self.magnitude = is_sphere.select(spheres.magnitude(), self.magnitude);
        self.sphere_pdf = spheres.pdf(place);
        for lane in Bits((is_sphere & emitters.is_textured).to_bitmask()).map(|lane| lane % LANES) {
            [self.uv[0][lane], self.uv[1][lane]] = sphere_uv(place.lane(lane).into()).to_array();
        }
    }
}

impl<S: Simd> Spot<Vectors<S>> {
    /// From 1 within the inner angle to 0 beyond the outer.
    #[inline(always)]
    fn falloff(&self, wi: Vectors<S>, kind: Ints<S>) -> Floats<S> {
        let Vectors { x: cos_inner, y: cos_outer, .. } = self.cone;
        let cosine = -wi.dot(self.axis);
        let t = saturate((cosine - cos_outer) / (cos_inner - cos_outer).max(1e-6));
        let by_cosine = kind.simd_eq(EmitterKind::SquaredSpot as u32).select(t * t, t * t * (3.0 - 2.0 * t));
        let is_linear = kind.simd_eq(EmitterKind::LinearSpot as u32);
        if !is_linear.any_true() {
            return by_cosine;
        }
        let outer = arc_cosine(cos_outer);
        let by_angle = saturate((outer - arc_cosine(cosine)) / (outer - arc_cosine(cos_inner)).max(1e-6));
        is_linear.select(by_angle, by_cosine)
    }
}

#[inline(never)]
#[simd]
fn arc_cosine<S: Simd>(cosine: Floats<S>) -> Floats<S> {
    atan2(safe_sqrt(1.0 - cosine * cosine), cosine)
}
