//! A scene made ready for rays.

use super::focus::Focus;
use super::geometry::Geometry;
use super::survey::Survey;
use crate::Result;
use crate::accel::{Accelerator, Hit, Query, Ray};
use crate::math::{Isa, parallel};
use crate::scene::description::camera::Camera;
use crate::scene::description::graph::Scene;
use glam::DVec3;
use self_cell::self_cell;

/// Enough work to be worth handing to another thread.
const RAYS_PER_TASK: usize = 4096;

self_cell!(
    struct SurveyedScene {
        owner: Scene,
        #[covariant]
        dependent: Survey,
    }
);

/// A scene with an acceleration structure over all that it draws.
pub struct World<'a> {
    /// Of the scene that was given.
    survey: Survey<'a>,
    focus: Option<Focus>,
    /// What is built instead of that scene, if it has vast meshes.
    graded: Option<SurveyedScene>,
    accelerator: Accelerator,
}

impl<'a> World<'a> {
    /// Checks a scene as [`Scene::validate`] does, and builds the structure that its settings ask for, on all cores.
    ///
    /// The build does not depend on the camera, and has the scene's own triangles. To render, prefer
    /// [`Self::for_camera`].
    pub fn new(scene: &'a Scene, isa: Isa) -> Result<Self> {
        Self::with_focus(Survey::new(scene)?, None, isa)
    }

    /// Like [`Self::new`], and the same for ordinary scenes. For those in which `f32` would lose shadows that the
    /// camera sees, [`Survey::origin`] is moved to the view, and triangles that are vast beside it are cut.
    pub fn for_camera(scene: &'a Scene, camera: &Camera, isa: Isa) -> Result<Self> {
        let survey = Survey::new(scene)?;
        camera.validate()?;
        let focus = Focus::of(&survey, camera);
        Self::with_focus(survey, focus, isa)
    }

    fn with_focus(mut survey: Survey<'a>, focus: Option<Focus>, isa: Isa) -> Result<Self> {
        let mut graded = None;
        if let Some(focus) = focus {
            survey.move_origin(focus.origin);
            if let Some(scene) = focus.graded_scene(&survey) {
                let mut surveyed = SurveyedScene::try_new(scene, |scene| Survey::new(scene))?;
                surveyed.with_dependent_mut(|_, survey| survey.move_origin(focus.origin));
                graded = Some(surveyed);
            }
        }
        let built = graded.as_ref().map_or(&survey, SurveyedScene::borrow_dependent);
        let accelerator = Geometry::new(built)?.build(&survey.scene().settings.accel, isa)?;
        Ok(Self { survey, focus, graded, accelerator })
    }

    /// Whether [`Self::for_camera`] would give this very build for a camera, which must be valid.
    pub fn suits(&self, camera: &Camera) -> bool {
        Focus::of(&self.survey, camera) == self.focus
    }

    /// The scene that was built, whose triangles hits refer to. Its nodes, paths and materials are those that were
    /// given.
    pub fn scene(&self) -> &Scene {
        self.survey().scene()
    }

    /// Tells what a hit's path number stands for.
    pub fn survey(&self) -> &Survey<'_> {
        self.graded.as_ref().map_or(&self.survey, SurveyedScene::borrow_dependent)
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
