//! The camera, light and ground that a scene gets when it brings none.

use super::framing::{Framing, tidy};
use crate::scene::compile::survey::Survey;
use crate::scene::description::camera::Camera;
use crate::scene::description::graph::{Node, Scene, SceneMesh};
use crate::scene::description::light::{Environment, Sky};
use crate::scene::description::material::{Material, Surface};
use crate::scene::description::settings::{Background, Settings};
use crate::scene::description::shapes::Shape;
use crate::scene::description::sky_presets::SkyPreset;
use crate::scene::description::validation::about;
use crate::scene::description::view::View;
use crate::scene::measurement::drawn::Drawn;
use crate::scene::measurement::subject::Subject;
use crate::{Error, Result};
use glam::{DAffine3, DVec3, Vec3};
use std::cell::LazyCell;

/// The radiance of a bare model's backdrop, against which both white and black stand out.
const BACKDROP: Vec3 = Vec3::new(0.42, 0.45, 0.5);
/// The colour that the ground reflects onto a model.
const GROUND_COLOR: f32 = 0.4;
/// Half the ground's width, in diagonals of the model: far enough for shadows to have faded.
const GROUND_REACH: f64 = 12.0;

/// Fills in what a scene lacks, so that a bare model looks like a product shot.
#[derive(Clone, Debug, Default)]
pub struct Studio {
    /// Frames the scene from this side, in place of its own camera.
    pub view: Option<View>,
    /// Lights the scene, in place of its own environment. A built-in sky turns with the camera.
    pub environment: Option<Environment>,
    /// Replaces every material of a bare model, and all but the lamps, shadow catchers and invisible boundaries of a
    /// scene. It is scaled to the subject by [`Material::for_size`].
    pub material: Option<Material>,
    /// Frames the scene so that it stays in the picture all the way round a turntable.
    pub turns: bool,
}

impl Studio {
    /// The settings that a bare model starts with. The studio's light is quiet enough for fewer samples than usual.
    pub fn settings() -> Settings {
        Settings { samples: 48, background: Background::Color(BACKDROP), fade_shadows: true, ..Settings::default() }
    }

    /// Gives a scene a camera, the studio light if it has no other, and a ground if it is a bare model.
    ///
    /// Set `scene.settings.size` first, since framing depends on it.
    ///
    /// The scene is checked as by [`Scene::validate`]. If it lacks nothing, its meshes' arrays and the shape of its
    /// graph are not needed, and are left for [`Survey::new`] to check.
    pub fn furnish(&self, scene: &mut Scene, is_bare_model: bool) -> Result<()> {
        self.furnish_with(scene, is_bare_model, is_bare_model)
    }

    /// Like [`Self::furnish`], where a bare model may go without its ground.
    pub(crate) fn furnish_with(&self, scene: &mut Scene, is_bare_model: bool, needs_ground: bool) -> Result<()> {
        self.validate()?;
        scene.check_values()?;
        if let Some(material) = &self.material {
            let paint = sized_for(scene, material)?;
            if is_bare_model && scene.materials.iter().all(|own| own.surface != Surface::Invisible) {
                scene[Scene::ROOT].material = Some(scene.add_material(paint));
            } else {
                repaint(scene, &paint);
            }
        }
        let is_complete = scene.camera.is_some() && scene.environment.is_some() && !is_bare_model;
        if is_complete && self.view.is_none() && self.environment.is_none() {
            return Ok(());
        }

        let survey = Survey::with_checked_values(scene)?;
        let environment = self.new_environment(&survey, is_bare_model);
        let mut subject = LazyCell::new(|| Subject::of(&survey));
        let framing = Framing { view: self.view, turns: self.turns, ..Framing::default() };
        let kept_camera = scene.camera.filter(|_| self.view.is_none());
        // A scene in left-handed space stays so from any side.
        let is_mirrored = scene.camera.is_some_and(|camera| camera.is_mirrored);
        let framed = || Camera { is_mirrored, ..framing.camera_for(&mut subject, scene.settings.size) };
        let camera = kept_camera.unwrap_or_else(framed);
        let ground = if needs_ground { ground(&subject, &camera) } else { None };
        drop(subject);

        scene.camera = Some(camera);
        if kept_camera.is_none() {
            scene.camera_keys.clear();
        }
        if let Some(environment) = environment {
            scene.environment = Some(turn_to(&camera, environment));
        }
        if let Some(transform) = ground {
            add_ground(scene, transform)?;
        }
        Ok(())
    }

    fn validate(&self) -> Result<()> {
        if self.view.is_some_and(|view| !view.is_finite()) {
            return Err(Error::invalid("the studio's `view` has an angle that is NaN or infinite"));
        }
        if let Some(environment) = &self.environment {
            environment.validate().map_err(|error| about("the studio's environment", error))?;
        }
        if let Some(material) = &self.material {
            material.validate().map_err(|error| about("the studio's material", error))?;
            if material.parts().next().is_some() {
                return Err(Error::invalid("the studio's material cannot be a mix or have a `back`"));
            }
        }
        Ok(())
    }

    /// `None` if the scene keeps its own light.
    fn new_environment(&self, survey: &Survey, is_bare_model: bool) -> Option<Environment> {
        if self.environment.is_some() {
            return self.environment.clone();
        }
        let scene = survey.scene();
        let is_dark = scene.environment.is_none() && (is_bare_model || !Drawn::of(survey).emits(scene));
        is_dark.then(|| SkyPreset::Studio.sky().into())
    }
}

/// Turns a built-in sky so that its lights stand where they should for a camera.
fn turn_to(camera: &Camera, environment: Environment) -> Environment {
    let right = camera.axes().x_axis;
    let is_preset = matches!(&environment.sky, Sky::Image(image) if SkyPreset::of(image).is_some());
    let azimuth = if is_preset { libm::atan2(-right.z, right.x).to_degrees().round() as f32 } else { 0.0 };
    Environment { rotate: environment.rotate + azimuth, ..environment }
}

/// The subject is measured only for a material that has lengths.
fn sized_for(scene: &Scene, material: &Material) -> Result<Material> {
    if !matches!(material.surface, Surface::Subsurface(_)) {
        return Ok(material.clone());
    }
    let bounds = Subject::of(&Survey::with_checked_values(scene)?).bounds;
    Ok(material.clone().for_size(bounds.size().length()))
}

fn repaint(scene: &mut Scene, paint: &Material) {
    for material in &mut scene.materials {
        if !material.emits() && !matches!(material.surface, Surface::ShadowCatcher | Surface::Invisible) {
            material.clone_from(paint);
        }
        // A lamp's parts are painted too, and the paint may not be fit to be one.
        material.back = None;
        if matches!(material.surface, Surface::Mix(_)) {
            material.surface = Surface::Diffuse;
        }
    }
    let id = scene.add_material(paint.clone());
    for SceneMesh { mesh, materials, .. } in &mut scene.meshes {
        // Slots far past the list share one place in it, so that a stray number cannot make it billions long.
        let last_slot = u32::try_from(materials.len().max(mesh.slots.len())).unwrap_or(u32::MAX);
        let mut highest = 0;
        for slot in &mut mesh.slots {
            *slot = last_slot.min(*slot);
            highest = highest.max(*slot as usize);
        }
        materials.resize(materials.len().max(highest + 1), None);
        for material in materials {
            material.get_or_insert(id);
        }
    }
}

/// The transform of a plane from -1 to 1 that lies under the subject, unless it would hide it from the camera.
fn ground(subject: &Subject, camera: &Camera) -> Option<DAffine3> {
    let bounds = subject.bounds;
    let size = bounds.size().length();
    // A hair lower than the model, whose own underside would otherwise fight with it.
    let center = bounds.center().with_y(subject.floor - size * 2e-4).map(|value| tidy(value, size));
    let scale = DVec3::splat(tidy(size * GROUND_REACH, size * 1e3));
    let is_seen_from_above = !bounds.is_empty() && size.is_normal() && camera.from.y > center.y;
    is_seen_from_above.then(|| DAffine3::from_translation(center) * DAffine3::from_scale(scale))
}

fn add_ground(scene: &mut Scene, transform: DAffine3) -> Result<()> {
    let name = "ground".to_owned();
    let mesh = scene.add_mesh(Shape::Plane { width: 2.0, depth: 2.0 }.mesh(Shape::SEGMENTS)?);
    let catcher = Material { name: name.clone(), ..Material::new(Surface::ShadowCatcher, Vec3::splat(GROUND_COLOR)) };
    let material = scene.add_material(catcher);
    scene.lower_root();
    scene.place(Node { name, transform, mesh: Some(mesh), material: Some(material), ..Node::default() });
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::{CameraKey, ExactShape, Medium};
    use std::sync::Arc;

    #[test]
    fn a_cloud_keeps_its_boundary_and_sets_the_size_and_the_view() {
        let mut scene = Scene::default();
        let medium = Some(Arc::new(Medium::default()));
        let cloud = scene.add_material(Material { medium, ..Material::new(Surface::Invisible, Vec3::ONE) });
        let mesh = Some(scene.add_mesh(ExactShape::sphere(5.0).unwrap()));
        scene.place(Node { mesh, material: Some(cloud), ..Node::default() });
        scene.camera_keys = vec![CameraKey { time: 0.0, camera: Camera::looking(DVec3::Z, DVec3::ZERO) }];
        scene.pose(0.0);

        let wax: Material = "wax".parse().unwrap();
        let studio = Studio { material: Some(wax.clone()), view: Some(View::THREE_QUARTER), ..Studio::default() };
        studio.furnish(&mut scene, false).unwrap();
        assert_eq!(scene[cloud].surface, Surface::Invisible);
        assert_eq!(scene.materials.last(), Some(&wax.for_size(300.0_f64.sqrt())));
        assert!(scene.camera_keys.is_empty());
        assert!((23.0..26.0).contains(&scene.camera.unwrap().from.length()));
    }
}
