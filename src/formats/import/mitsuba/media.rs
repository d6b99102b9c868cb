//! Media. Mitsuba names the medium on each side of a surface. We fill solids, and all else with fog.

use super::document::Class;
use super::importer::{Boundaries, Importer};
use super::plugin::Plugin;
use super::records::{Medium, Passage, Role, Surface};
use crate::Result;
use crate::formats::import::builder::Setting;
use crate::formats::import::measured_media;
use crate::formats::import::value::table;
use glam::{DAffine3, DVec3};

/// Mitsuba 0.6 multiplies measured coefficients, which are per millimetre, by this.
const PRESET_SCALE: f64 = 100.0;
const MOST_ANISOTROPY: f64 = 0.999;

pub struct Coefficients {
    pub sigma_t: DVec3,
    pub albedo: DVec3,
}

impl<'a> Importer<'a, '_> {
    pub fn set_medium(&mut self, surface: &mut Surface, shape: Plugin<'a>, to_world: DAffine3) -> Result<()> {
        if let Some(exterior) = self.if_rendered(shape.named_child("exterior", Class::Medium)) {
            exterior.ignore_rest();
            self.made.boundaries.exteriors.push(exterior);
        }
        let Some(interior) = self.if_rendered(shape.named_child("interior", Class::Medium)) else { return Ok(()) };
        let medium = self.medium(interior)?;
        if surface.passage == Passage::Wall && surface.table.get("emission").is_none() {
            self.warn(shape, "a thin or blended surface cannot hold a medium: a `null` BSDF takes its place");
            *surface = Surface::new(table! { "type" => "invisible" }, Passage::Null);
        }
        if matches!(surface.passage, Passage::Solid | Passage::Null) {
            self.made.boundaries.interiors.insert(interior.id);
            surface.table.set("medium", medium.placed(to_world.inverse()));
        } else {
            self.warn(shape, "only a shape with a `null` BSDF or of solid glass can hold a medium: it is left out");
        }
        Ok(())
    }

    /// The sensor's medium fills the scene, unless it is that of a shape, which the sensor is then in.
    pub fn set_fog(&mut self, sensor: Option<Plugin>) -> Result<()> {
        let Boundaries { mut interiors, exteriors } = std::mem::take(&mut self.made.boundaries);
        if let Some(fog) = self.if_rendered(sensor.and_then(|sensor| sensor.child(Class::Medium)))
            && interiors.insert(fog.id)
        {
            let table = self.medium(fog)?.placed(DAffine3::IDENTITY);
            self.builder.set(Setting::Fog, table, fog.source());
        }
        for exterior in exteriors.into_iter().filter(|exterior| !interiors.contains(&exterior.id)) {
            self.warn(
                exterior,
                "an `exterior` medium that is neither the sensor's nor a shape's `interior` is left out",
            );
        }
        Ok(())
    }

    fn if_rendered<'p>(&mut self, medium: Option<Plugin<'p>>) -> Option<Plugin<'p>> {
        let medium = medium?;
        if !self.integrator.renders_media {
            self.warn(
                medium,
                "media are left out, as they are in Mitsuba with this integrator; `volpath` renders them",
            );
            medium.ignore_rest();
        }
        self.integrator.renders_media.then_some(medium)
    }

    fn medium(&mut self, plugin: Plugin) -> Result<Medium> {
        if let Some(medium) = self.made.media.get(&plugin.id) {
            return Ok(medium.clone());
        }
        if !matches!(plugin.kind(), "homogeneous" | "heterogeneous") {
            self.replace(plugin, "a plain one takes its place");
        }
        let mut medium = if plugin.is_legacy() && !plugin.has("density") {
            let Coefficients { sigma_t, albedo } = self.legacy_coefficients(plugin)?;
            Medium { table: table! { "density" => sigma_t, "color" => albedo.min(DVec3::ONE) }, to_world: None }
        } else {
            self.medium_of_volumes(plugin)?
        };
        if let Some(phase) = plugin.child(Class::Phase) {
            medium.table.set("anisotropy", self.mean_cosine(phase)?.clamp(-MOST_ANISOTROPY, MOST_ANISOTROPY));
        }
        self.made.media.insert(plugin.id, medium.clone());
        Ok(medium)
    }

    fn medium_of_volumes(&mut self, plugin: Plugin) -> Result<Medium> {
        let mut density = self.density_volume(plugin, if plugin.is_legacy() { "density" } else { "sigma_t" })?;
        let albedo = self.volume(plugin, "albedo", 0.75)?;
        if plugin.kind() == "heterogeneous" && !plugin.is_legacy() && density.grid.is_none() && albedo.grid.is_none() {
            density.grid = Some(self.filled_box(plugin.named_child("sigma_t", Class::Volume))?);
        }
        let scale = plugin.number("scale", 1.0)?.max(0.0);
        let mut table = table! { "density" => density.factor * scale, "color" => albedo.factor.min(DVec3::ONE) };
        let mut to_world: Option<DAffine3> = None;
        for (key, grid) in [("density_grid", density.grid), ("color_grid", albedo.grid)] {
            let Some(grid) = grid else { continue };
            table.set(key, grid.file);
            let first = *to_world.get_or_insert(grid.to_world);
            if !(first.inverse() * grid.to_world).abs_diff_eq(DAffine3::IDENTITY, 1e-3) {
                self.warn(
                    plugin,
                    "the grids of a medium cannot be placed apart: the density's transform is used for both",
                );
            }
        }
        Ok(Medium { table, to_world })
    }

    /// Those of a homogeneous medium or a subsurface model of Mitsuba 0.6. What it leaves out comes from a preset.
    pub fn legacy_coefficients(&mut self, plugin: Plugin) -> Result<Coefficients> {
        let name = plugin.text("material")?.unwrap_or("Skin1");
        let preset = measured_media::named(name).or_else(|| {
            self.warn(plugin, format!("the medium `{name}` is unknown: `Skin1` takes its place"));
            measured_media::named("Skin1")
        });
        let preset = preset.map_or([DVec3::ZERO; 2], |preset| [preset.sigma_s, preset.sigma_a]);
        let [mut sigma_s, mut sigma_a] = preset.map(|sigma| sigma * PRESET_SCALE);
        let mut given = |name: &str, default: DVec3| -> Result<DVec3> {
            Ok(self.constant(plugin, name, Role::Surface)?.unwrap_or(default))
        };
        if plugin.has("sigma_t") || plugin.has("albedo") {
            let sigma_t = given("sigma_t", sigma_s + sigma_a)?;
            sigma_s = sigma_t * given("albedo", share(sigma_s, sigma_s + sigma_a))?.min(DVec3::ONE);
            sigma_a = sigma_t - sigma_s;
        } else {
            sigma_s = given("sigma_s", sigma_s)?;
            sigma_a = given("sigma_a", sigma_a)?;
        }
        // A medium's own `g` only reduces its scattering.
        sigma_s *= 1.0 - plugin.vector("g")?.unwrap_or_default().min(DVec3::ONE);
        let sigma_t = sigma_s + sigma_a;
        Ok(Coefficients { sigma_t: sigma_t * plugin.number("scale", 1.0)?.max(0.0), albedo: share(sigma_s, sigma_t) })
    }

    fn mean_cosine(&mut self, phase: Plugin) -> Result<f64> {
        match phase.kind() {
            "isotropic" => Ok(0.0),
            "hg" => phase.number("g", 0.8),
            _ if let Some(nested) = phase.child(Class::Phase) => {
                self.replace(phase, "the first one in it takes its place");
                self.mean_cosine(nested)
            }
            _ => {
                self.replace(phase, "an isotropic one takes its place");
                Ok(0.0)
            }
        }
    }
}

fn share(part: DVec3, whole: DVec3) -> DVec3 {
    part / whole.max(DVec3::splat(f64::MIN_POSITIVE))
}
