//! Sets a bare model's exposure by its own lights, whose numbers may be of any size.
//!
//! A small render measures the light that falls on what the camera sees, as an incident-light meter does, so a dark
//! model stays dark. Renders have the same bytes everywhere, and so every machine and shard finds the same exposure.

use super::probe;
use super::turntable::{Turntable, camera_of};
use super::views::Views;
use crate::Result;
use crate::accel::{self, Structure};
use crate::math::Isa;
use crate::picture::Picture;
use crate::render::{Channels, Renderer};
use crate::scene::{Background, Camera, Drawn, Material, Scene, Settings, Sky, SkyPreset, Surface, Survey, World};
use glam::{UVec2, Vec3};

/// The longer side of the meter's pictures.
const SIDE: f64 = 64.0;
const SAMPLES: u32 = 16;
const BOUNCES: u32 = 4;
const TURNTABLE_SIDES: u32 = 4;
const METERED_VIEWS: u32 = 8;
/// A darker surface says too little about the light on it.
const DARKEST_ALBEDO: f32 = 0.05;

/// What a white surface shows in the brightest of the model's own light.
const WHITE: f32 = 0.8;
/// The share of the lit pixels that may be brighter. Indoors no sky fills in the rest, so hot spots count for less.
const BRIGHTER_OUTDOORS: f32 = 0.02;
const BRIGHTER_INDOORS: f32 = 0.1;
/// A view is outdoors if this share of its paths reach the sky.
const OPEN: f32 = 0.25;
/// Glowing surfaces mostly have numbers that are meant to be shown as they are. So alone, they change the exposure
/// only if it is off by this factor.
const TOLERANCE: f32 = 4.0;
/// The least of its strength that the studio keeps. Without it, shadows and metals would be black.
const LEAST_FILL: f32 = 0.3;
const MOST_STOPS: f32 = 60.0;

/// Sets the exposure of a furnished bare model by its own lights, if it has any. Call it where
/// [`Loaded::needs_exposure`](crate::formats::Loaded::needs_exposure) is set, before making a [`Plan`](super::Plan).
///
/// The environment, the backdrop, unlit colours and `clamp` are scaled the other way, so that they look as they did.
/// The studio's light is dimmed to a fill, by how much of the model its own lights reach.
pub fn expose(scene: &mut Scene, turntable: Option<Turntable>, isa: Isa) -> Result<()> {
    let cameras = match turntable {
        Some(all) => {
            (0..TURNTABLE_SIDES).map(|side| Turntable { frames: TURNTABLE_SIDES, ..all }.camera(side)).collect()
        }
        None => vec![camera_of(scene)?],
    };
    expose_for(scene, &cameras, isa)
}

/// Like [`expose`], with one exposure for all the views of a data set.
pub fn expose_for_views(scene: &mut Scene, views: &Views, isa: Isa) -> Result<()> {
    let step = views.count().div_ceil(METERED_VIEWS) as usize;
    let cameras: Vec<Camera> = views.cameras().iter().copied().step_by(step).collect();
    expose_for(scene, &cameras, isa)
}

fn expose_for(scene: &mut Scene, cameras: &[Camera], isa: Isa) -> Result<()> {
    let Some(lights) = OwnLights::of(scene)? else { return Ok(()) };
    let reading = Reading::take(scene, cameras, isa)?;
    let Some(level) = reading.level() else { return Ok(()) };
    if !lights.call_for(WHITE / level, reading.is_outdoors) {
        return Ok(());
    }

    let settings = &mut scene.settings;
    let stops = libm::log2f(WHITE / level).clamp(-MOST_STOPS, MOST_STOPS);
    settings.tone.exposure = (10.0 * stops).round() / 10.0 + 0.0;
    let gain = settings.tone.gain();
    if let Background::Color(color) = &mut settings.background {
        *color /= gain;
    }
    if let Some(clamp) = &mut settings.clamp {
        *clamp /= gain;
    }
    for material in scene.materials.iter_mut().filter(|material| material.unlit) {
        material.color.value /= gain;
    }
    if let Some(environment) = &mut scene.environment {
        let is_studio =
            matches!(&environment.sky, Sky::Image(image) if SkyPreset::of(image) == Some(SkyPreset::Studio));
        let fill = if is_studio { reading.fill(gain) } else { 1.0 };
        environment.strength *= fill / gain;
    }
    Ok(())
}

/// The kinds of light that a model has.
struct OwnLights {
    /// Suns, points or spots.
    has_lights: bool,
    glows: bool,
}

impl OwnLights {
    /// `None` if they could not change the exposure, which for most models takes no time to tell.
    fn of(scene: &Scene) -> Result<Option<Self>> {
        let may_glow = |material: &Material| material.emits() || material.medium.is_some();
        let has_no_lights = scene.nodes.iter().all(|node| node.lights.is_empty());
        if has_no_lights && scene.fog.is_none() && !scene.materials.iter().any(may_glow) {
            return Ok(None);
        }
        let survey = Survey::new(scene)?;
        let drawn = Drawn::of(&survey);
        let has_lights = !drawn.lights.is_empty();
        let bounds = survey.bounds(Scene::ROOT);
        let depth = if bounds.is_empty() { 0.0 } else { bounds.size().length() as f32 };
        let of_surfaces = drawn.materials.iter().map(|&id| scene[id].emission.value);
        let of_media = drawn.media(scene).map(|medium| medium.emission * depth);
        let glow = of_surfaces.chain(of_media).map(Vec3::max_element).fold(0.0, f32::max);
        let from = camera_of(scene)?.from;
        let may_be_indoors = from.cmpge(bounds.min).all() && from.cmple(bounds.max).all();
        let may_matter = has_lights || glow > TOLERANCE * WHITE || (glow > 0.0 && may_be_indoors);
        Ok(may_matter.then_some(Self { has_lights, glows: glow > 0.0 }))
    }

    fn call_for(&self, gain: f32, is_outdoors: bool) -> bool {
        // The sky lights such a model well enough, and more exposure would burn out what glows.
        if gain > 1.0 && is_outdoors && self.glows {
            return false;
        }
        self.has_lights || !(1.0 / TOLERANCE..=TOLERANCE).contains(&gain)
    }
}

/// What the meter has seen.
struct Reading {
    /// For each pixel of the model, the radiance of a white surface there under the model's own lights. Sorted.
    illumination: Vec<f32>,
    is_outdoors: bool,
}

impl Reading {
    /// The scene is changed for the meter, which saves a copy of its meshes, and is then put back as it was.
    fn take(scene: &mut Scene, cameras: &[Camera], isa: Isa) -> Result<Self> {
        let settings = scene.settings;
        let environment = scene.environment.take();
        let matte_materials = scene.materials.iter().map(matte).collect();
        let materials = std::mem::replace(&mut scene.materials, matte_materials);
        scene.settings = meter_settings(&settings);

        let reading = Self::of_changed_scene(scene, cameras, isa);
        scene.settings = settings;
        scene.environment = environment;
        scene.materials = materials;
        reading
    }

    fn of_changed_scene(scene: &Scene, cameras: &[Camera], isa: Isa) -> Result<Self> {
        let world = World::for_camera(scene, &cameras[0], isa)?;
        let mut renderer = Renderer::new(&world)?;
        let mut illumination = Vec::new();
        let mut paths = Vec::new();
        for camera in cameras {
            renderer.set_view(camera, &Settings { bounces: 0, ..scene.settings })?;
            let emitted = renderer.render(Channels::default()).develop();
            renderer.set_view(camera, &scene.settings)?;
            let lit = renderer.render(Channels { layers: true, ..Channels::default() }).develop();
            add_illumination(&lit, &emitted, &mut illumination);
            paths.extend(probe::paths(&renderer, scene.settings.size)?);
        }
        illumination.sort_by(f32::total_cmp);
        paths.retain(|path| !probe::starts_on_catcher(scene, path));
        let escaped = paths.iter().filter(|path| path.escape.is_some()).count();
        Ok(Self { illumination, is_outdoors: escaped as f32 >= OPEN * paths.len() as f32 })
    }

    /// The illumination of the well-lit parts; `None` if nothing is lit.
    fn level(&self) -> Option<f32> {
        let lit = &self.illumination[self.illumination.partition_point(|&value| value <= 0.0)..];
        let brighter = if self.is_outdoors { BRIGHTER_OUTDOORS } else { BRIGHTER_INDOORS };
        lit.iter().rev().nth((brighter * lit.len() as f32) as usize).copied()
    }

    /// The share of its strength that the studio keeps under a gain: all of it if the lights reach almost nothing.
    fn fill(&self, gain: f32) -> f32 {
        let sum: f32 = self.illumination.iter().map(|value| (value * gain).min(WHITE)).sum();
        (1.0 - 2.0 * sum / self.illumination.len() as f32).max(LEAST_FILL)
    }
}

/// Only the picture's shape counts, so that a draft, another seed and more samples all get the same exposure.
fn meter_settings(settings: &Settings) -> Settings {
    let shape = settings.size.as_dvec2() / f64::from(settings.size.max_element());
    Settings {
        size: (shape * SIDE).round().as_uvec2().max(UVec2::ONE),
        samples: SAMPLES,
        bounces: BOUNCES,
        background: Background::Color(Vec3::ZERO),
        accel: accel::Options { structure: Structure::Lbvh, ..accel::Options::default() },
        ..Settings::default()
    }
}

/// A material without highlights, which tell where the lights are and not how strong.
fn matte(material: &Material) -> Material {
    let mut matte = material.clone();
    // Its glow follows the exposure, so it must not set it.
    if matte.unlit {
        matte.color.value = Vec3::ZERO;
    }
    match &mut matte.surface {
        Surface::Metal { .. }
        | Surface::Conductor(_)
        | Surface::CoatedDiffuse(_)
        | Surface::Subsurface(_)
        | Surface::Hair(_) => matte.surface = Surface::Diffuse,
        Surface::Pbr(pbr) => {
            pbr.metallic = 0.0.into();
            pbr.roughness = 1.0.into();
            pbr.coat = 0.0.into();
            pbr.sheen = Vec3::ZERO.into();
        }
        _ => {}
    }
    matte
}

/// `lit` has layers, and `emitted` is the same view without bounces.
fn add_illumination(lit: &Picture, emitted: &Picture, illumination: &mut Vec<f32>) {
    let layer = |name: &str| &lit.layers.iter().find(|layer| layer.name == name).expect("a film's layer").values;
    let [red, green, blue, depth] = ["albedo.R", "albedo.G", "albedo.B", "depth.Z"].map(layer);
    for pixel in 0..lit.pixels.len() {
        let reflected = (lit.pixels[pixel] - emitted.pixels[pixel]).truncate().max_element();
        let albedo = Vec3::new(red[pixel], green[pixel], blue[pixel]).max_element();
        if depth[pixel].is_finite() && reflected.is_finite() {
            illumination.push(reflected / albedo.max(DARKEST_ALBEDO));
        }
    }
}
