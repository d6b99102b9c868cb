//! A scene made ready for rays.

use super::geometry::Geometry;
use super::survey::Survey;
use crate::Result;
use crate::accel::{Accelerator, Hit, Query, Ray};
use crate::math::{Isa, parallel};
use crate::scene::description::graph::Scene;
use glam::DVec3;

/// Enough work to be worth handing to another thread.
const RAYS_PER_TASK: usize = 4096;

/// A scene with an acceleration structure over all that it draws.
pub struct World<'a> {
    survey: Survey<'a>,
    accelerator: Accelerator,
}

impl<'a> World<'a> {
    /// Checks a scene as [`Scene::validate`] does, and builds the structure that its settings ask for, on all cores.
    pub fn new(scene: &'a Scene, isa: Isa) -> Result<Self> {
        let survey = Survey::new(scene)?;
        let accelerator = Geometry::new(&survey)?.build(&scene.settings.accel, isa)?;
        Ok(Self { survey, accelerator })
    }

    /// The scene.
    pub fn scene(&self) -> &'a Scene {
        self.survey.scene()
    }

    /// Tells what a hit's path number stands for.
    pub fn survey(&self) -> &Survey<'a> {
        &self.survey
    }

    /// The structure. Its space is the scene's, less [`Survey::origin`].
    pub fn accelerator(&self) -> &Accelerator {
        &self.accelerator
    }

    /// Answers rays that are given in the scene's own coordinates, on all cores. Cut-outs are solid to them.
    pub fn cast(&self, query: Query, rays: &[Ray]) -> Vec<Hit> {
        let mut hits = bytemuck::zeroed_vec(rays.len());
        self.cast_into(query, rays, &mut hits);
        hits
    }

    /// Like [`Self::cast`], into a slice that can be used again. It answers as many rays as `hits` has places for.
    pub fn cast_into(&self, query: Query, rays: &[Ray], hits: &mut [Hit]) {
        let count = rays.len().min(hits.len());
        let rays = &rays[..count];
        let hits = &mut hits[..count];
        let origin = self.survey.origin();
        if origin == DVec3::ZERO {
            self.accelerator.cast_into(query, rays, hits);
        } else {
            let shift = |ray: &Ray| Ray { origin: (ray.origin.as_dvec3() - origin).as_vec3(), ..*ray };
            self.accelerator.cast_into(query, &parallel::map_slice(rays, RAYS_PER_TASK, shift), hits);
        }
    }
}
