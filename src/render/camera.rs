//! From pixels to rays.

use super::sampling::{Dimension, Sampler, polar};
use crate::accel::Ray;
use crate::math::lanes::{Floats, LANES, ln, safe_sqrt, sin_cos};
use crate::math::{Aabb, Isa, Matrices, Track, Vectors, with_simd};
use crate::scene::{Camera, PixelFilter, Projection};
use fearless_simd::prelude::*;
use glam::{DVec3, Mat3, UVec2, Vec2, Vec3};
use std::f32::consts::TAU;

const GAUSSIAN_SIGMA: f32 = 0.5;
/// The share of a Gaussian that lies within four standard deviations, where it is cut off.
const GAUSSIAN_SHARE: f32 = 0.999_664_5;

/// A camera with a picture of some size behind it, in the accelerator's space.
#[derive(Clone)]
pub(crate) struct RayGenerator {
    origin: Vec3,
    /// Right, up and forward.
    axes: Mat3,
    /// Of the picture, in pixels.
    size: Vec2,
    /// Where the axis meets the picture.
    center: Vec2,
    /// The size of a pixel: at a distance of 1 in perspective, and everywhere if orthographic.
    pitch: f32,
    is_orthographic: bool,
    is_panoramic: bool,
    /// What moves it while the shutter is open, in its own space.
    track: Option<Track>,
    aperture: f32,
    focus: f32,
    near: f32,
    far: f32,
    filter: PixelFilter,
}

/// Sixteen rays from a camera.
pub(super) struct CameraRays<S: Simd> {
    pub origin: Vectors<S>,
    /// Of unit length.
    pub direction: Vectors<S>,
}

impl RayGenerator {
    /// The camera must be valid. `origin` is what the world is shifted by.
    pub fn new(camera: &Camera, origin: DVec3, size: UVec2, filter: PixelFilter) -> Self {
        let viewport = camera.viewport(size);
        Self {
            origin: (camera.from - origin).as_vec3(),
            axes: camera.axes().as_mat3(),
            size: size.as_vec2(),
            center: viewport.center.as_vec2(),
            pitch: viewport.units_per_pixel() as f32,
            is_orthographic: !viewport.is_perspective,
            is_panoramic: camera.projection == Projection::Panoramic,
            track: None,
            aperture: camera.aperture as f32,
            focus: camera.focus.unwrap_or(camera.from.distance(camera.at)) as f32,
            near: camera.near as f32,
            far: camera.far as f32,
            filter,
        }
    }

    #[must_use]
    pub fn moved_by(self, track: Option<Track>) -> Self {
        Self { track, ..self }
    }

    pub fn moves(&self) -> bool {
        self.track.is_some()
    }

    /// The picture's width and height.
    pub fn size(&self) -> Vec2 {
        self.size
    }

    pub fn position(&self) -> Vec3 {
        self.origin
    }

    /// The box of its positions while the shutter is open.
    pub fn sweep(&self) -> Aabb {
        let moves = self.track.iter().flat_map(Track::steps).map(|step| self.axes * step.translation.as_vec3());
        Aabb::around(moves.chain([Vec3::ZERO]).map(|moved| (self.origin + moved).into()))
    }

    /// The angle that a pixel spans; 0 without perspective.
    pub fn pixel_angle(&self) -> f32 {
        if self.is_orthographic { 0.0 } else { self.pitch }
    }

    /// The width that a pixel has, as far away as a point is.
    #[inline]
    pub fn footprint(&self, point: Vec3) -> f32 {
        if self.is_orthographic { self.pitch } else { self.pitch * point.distance(self.origin) }
    }

    /// How far from the camera's plane, or from a panoramic camera itself, a ray of unit length has gone.
    pub fn depth(&self, direction: Vec3, t: f32) -> f32 {
        if self.is_panoramic { t } else { t * direction.dot(self.forward()) }
    }

    pub fn forward(&self) -> Vec3 {
        self.axes.z_axis
    }

    /// The middle of the near plane, which stands for where rays start, unless they are parallel or it moves.
    pub fn common_start(&self) -> Option<Vec3> {
        let near = if self.is_panoramic { 0.0 } else { self.near };
        (!self.is_orthographic && !self.moves()).then_some(self.origin + self.forward() * near)
    }

    /// The direction in which the middle of the lens looks at a point, of any length.
    pub fn line_of_sight(&self, point: Vec3) -> Vec3 {
        if self.is_orthographic { self.forward() } else { point - self.origin }
    }

    /// How far rays of unit length go to the near plane, and to the far one.
    #[inline(always)]
    pub fn clip<S: Simd>(&self, direction: Vectors<S>) -> [Floats<S>; 2] {
        let simd = direction.x.simd;
        let cosine = direction.dot(Vectors::splat(simd, self.forward())).max(1e-30);
        let per_depth = if self.is_panoramic { Floats::splat(simd, 1.0) } else { 1.0 / cosine };
        [per_depth * self.near, per_depth * self.far]
    }

    /// A ray for a sample of each pixel. The filter is sampled, so every ray has a weight of 1.
    #[inline(always)]
    pub(super) fn sample<S: Simd>(
        &self,
        pixel: [Floats<S>; 2],
        sampler: &Sampler<S>,
        times: Floats<S>,
    ) -> CameraRays<S> {
        let offset = self.sample_filter(sampler.get_2d(Dimension::Pixel));
        let mut rays = self.pinhole(pixel, offset);
        if self.aperture > 0.0 {
            let [u_radius, u_angle] = sampler.get_2d(Dimension::Lens);
            let [x, y] = polar(u_radius.sqrt() * self.aperture, u_angle);
            let zero = Floats::splat(x.simd, 0.0);
            rays.origin = rays.origin + Vectors::new(x, y, zero);
            rays.direction = rays.direction - Vectors::new(x / self.focus, y / self.focus, zero);
        }
        if let Some(track) = &self.track {
            for lane in 0..LANES {
                let moved = track.at(times[lane]).as_affine3a();
                rays.origin.set_lane(lane, moved.transform_point3(rays.origin.lane(lane)));
                rays.direction.set_lane(lane, moved.transform_vector3(rays.direction.lane(lane)));
            }
        }
        self.to_world(rays)
    }

    /// The ray through the centre of each pixel and of the lens.
    pub fn central_rays(&self, pixels: &[UVec2]) -> Vec<Ray> {
        with_simd!(Isa::Baseline, simd => self.central_rays_with(simd, pixels))
    }

    fn central_rays_with<S: Simd>(&self, simd: S, pixels: &[UVec2]) -> Vec<Ray> {
        let mut all = Vec::with_capacity(pixels.len());
        for pixels in pixels.chunks(LANES) {
            let along = |axis: usize| Floats::from_fn(simd, |lane| pixels[lane % pixels.len()][axis] as f32);
            let rays = self.through_centers([along(0), along(1)]);
            let [tmin, tmax] = self.clip(rays.direction);
            for lane in 0..pixels.len() {
                let ray = Ray::new(rays.origin.lane(lane), rays.direction.lane(lane));
                all.push(Ray { tmin: tmin[lane], tmax: tmax[lane], ..ray });
            }
        }
        all
    }

    /// [`Self::central_rays`] on lanes. The camera is where it is posed.
    #[inline(always)]
    pub(super) fn through_centers<S: Simd>(&self, pixel: [Floats<S>; 2]) -> CameraRays<S> {
        self.to_world(self.pinhole(pixel, [Floats::splat(pixel[0].simd, 0.0); 2]))
    }

    /// How far right of a pixel's centre a sample lies, and how far below it.
    #[inline(always)]
    fn sample_filter<S: Simd>(&self, u: [Floats<S>; 2]) -> [Floats<S>; 2] {
        match self.filter {
            PixelFilter::Box => [u[0] - 0.5, u[1] - 0.5],
            PixelFilter::Tent => [sample_tent(u[0]), sample_tent(u[1])],
            PixelFilter::Gaussian => polar(safe_sqrt(-2.0 * ln(1.0 - u[0] * GAUSSIAN_SHARE)) * GAUSSIAN_SIGMA, u[1]),
        }
    }

    /// The rays through the centre of the lens, in the camera's space, where each direction has a `z` of 1
    /// unless it is panoramic.
    #[inline(always)]
    fn pinhole<S: Simd>(&self, [column, row]: [Floats<S>; 2], [right, down]: [Floats<S>; 2]) -> CameraRays<S> {
        let x = (column + (0.5 - self.center.x) + right) * self.pitch;
        let y = (row + (0.5 - self.center.y) + down) * -self.pitch;
        let zero = Floats::splat(x.simd, 0.0);
        let one = Floats::splat(x.simd, 1.0);
        if self.is_orthographic {
            CameraRays { origin: Vectors::new(x, y, zero), direction: Vectors::new(zero, zero, one) }
        } else if self.is_panoramic {
            // Whatever its shape, the picture is one turn wide and half a turn high.
            let (sin_x, cos_x) = sin_cos(x / (self.size.x * self.pitch));
            let (sin_y, cos_y) = sin_cos(y / TAU);
            CameraRays { origin: Vectors::grey(zero), direction: Vectors::new(sin_x * cos_y, sin_y, cos_x * cos_y) }
        } else {
            CameraRays { origin: Vectors::grey(zero), direction: Vectors::new(x, y, one) }
        }
    }

    #[inline(always)]
    fn to_world<S: Simd>(&self, rays: CameraRays<S>) -> CameraRays<S> {
        let simd = rays.origin.x.simd;
        let axes = Matrices::splat(simd, &self.axes);
        CameraRays {
            origin: Vectors::splat(simd, self.origin) + axes.transform(rays.origin),
            direction: axes.transform(rays.direction).normalize(),
        }
    }
}

/// From -1 to 1.
#[inline(always)]
fn sample_tent<S: Simd>(u: Floats<S>) -> Floats<S> {
    let signed = 2.0 * u - 1.0;
    (1.0 - safe_sqrt(1.0 - signed.abs())).copysign(signed)
}
