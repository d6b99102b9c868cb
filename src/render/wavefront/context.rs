//! All that paths read, and none of what they write.

use super::path::PathStateLanes;
use crate::math::Vectors;
use crate::math::lanes::Ints;
use crate::render::camera::RayGenerator;
use crate::render::prepared::PreparedScene;
use crate::render::sampling::power_heuristic;
use crate::scene::{Background, Settings};
use fearless_simd::prelude::*;
use glam::Vec3;

/// `clamp` leaves alone the light that has scattered fewer times than this.
const FIRST_CLAMPED_BOUNCE: u32 = 2;

/// A scene, and one view of it.
pub(crate) struct RenderContext<'a> {
    pub scene: &'a PreparedScene<'a>,
    pub settings: Settings,
    pub camera: RayGenerator,
}

impl RenderContext<'_> {
    /// What camera rays see where there is nothing.
    #[inline(always)]
    pub fn background<S: Simd>(&self, direction: Vectors<S>) -> Vectors<S> {
        let simd = direction.x.simd;
        match self.settings.background {
            Background::Environment => self.scene.lights.sky.eval(simd, direction).radiance,
            Background::Color(color) => Vectors::splat(simd, color),
            Background::Transparent => Vectors::splat(simd, Vec3::ZERO),
        }
    }

    /// Whether camera rays that meet nothing have an alpha of 0.
    pub fn tracks_coverage(&self) -> bool {
        self.settings.background != Background::Environment
    }

    /// What scattered paths get from the sky as they leave the scene, weighed against sampling it.
    #[inline(always)]
    pub fn sky_radiance<S: Simd>(&self, paths: &PathStateLanes<S>, direction: Vectors<S>) -> Vectors<S> {
        let sky = self.scene.lights.sky.eval(direction.x.simd, direction);
        paths.throughput * sky.radiance * power_heuristic(paths.pdf, sky.pdf)
    }

    /// Applies [`Settings::clamp`] to light that reaches the camera after some bounces.
    #[inline(always)]
    pub fn clamp<S: Simd>(&self, radiance: Vectors<S>, bounces: Ints<S>) -> Vectors<S> {
        let Some(limit) = self.settings.clamp else { return radiance };
        let clamped = radiance * (limit / radiance.max_element()).min(1.0);
        Vectors::select(bounces.simd_ge(FIRST_CLAMPED_BOUNCE), clamped, radiance)
    }
}
