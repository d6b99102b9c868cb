//! Lamps, suns and shapes that glow.

use super::colors::luminance;
use super::converter::Converter;
use super::records::cut;
use super::survey;
use crate::Result;
use crate::formats::import::group::Group;
use crate::formats::import::pbrt::declaration::Declaration;
use crate::formats::import::pbrt::description::{Contents, Shape};
use crate::formats::import::pbrt::parameters::quoted;
use crate::formats::import::value::{Table, Value, table};
use crate::picture::Bitmap;
use glam::DVec3;
use std::f64::consts::PI;
use std::sync::Arc;

impl Converter<'_, '_> {
    pub(super) fn add_lights(&mut self, world: &mut Group) -> Result<()> {
        for light in self.scene.lights.iter().filter(|light| !super::sky::is_sky(light)) {
            if light.transform.moves() {
                self.warn(light.source, "a light that moves stays where it starts, as it does in pbrt");
            }
            let table = match light.kind.as_str() {
                "point" => self.point_light(light)?,
                "spot" => self.spot_light(light)?,
                "distant" => self.sun(light)?,
                "goniometric" | "projection" => self.patterned_light(light)?,
                _ => {
                    light.report_unsupported("light", "it is left out", &mut self.builder.sources);
                    continue;
                }
            };
            light.report_unused("light", &mut self.builder.sources);
            world.add_light(table, light.source);
        }
        Ok(())
    }

    /// The hue of all the scene's lights, if they have just one.
    pub(super) fn common_light_color(&mut self, contents: &Contents) -> Result<Option<DVec3>> {
        let mut lamps: Vec<_> =
            contents.all_shapes().filter_map(|shape| shape.appearance.area_light.as_deref()).collect();
        lamps.dedup_by_key(|lamp| lamp.moment);
        let mut common: Option<DVec3> = None;
        for light in self.scene.lights.iter().chain(lamps) {
            let given = &light.parameters;
            if given.has("filename") || given.has("mapname") {
                return Ok(None);
            }
            let name = if matches!(light.kind.as_str(), "point" | "spot") { "I" } else { "L" };
            let Some(hue) = self.emission(light, name)?.try_normalize() else { continue };
            if !common.get_or_insert(hue).abs_diff_eq(hue, 0.03) {
                return Ok(None);
            }
        }
        Ok(common)
    }

    /// A light's colour times its `scale`, which in pbrt-v3 is a colour too.
    pub(super) fn scaled_emission(&mut self, light: &Declaration, name: &str) -> Result<DVec3> {
        light.parameters.ignore(&["samples", "nsamples"]);
        let scale = self.color_or(light, "scale", light.parameters.number_or("scale", 1.0))?;
        Ok(cut(self.emission(light, name)? * scale))
    }

    fn point_light(&mut self, light: &Declaration) -> Result<Table> {
        let intensity = self.scaled_emission(light, "I")? * power_factor(light, 4.0 * PI);
        Ok(table! { "type" => "point", "position" => position(light), "intensity" => cut(intensity) })
    }

    fn spot_light(&mut self, light: &Declaration) -> Result<Table> {
        let outer = light.parameters.number_or("coneangle", 30.0).clamp(1e-3, 180.0);
        let inner = (outer - light.parameters.number_or("conedeltaangle", 5.0)).clamp(0.0, outer);
        let solid_angle = PI * (2.0 - libm::cos(inner.to_radians()) - libm::cos(outer.to_radians()));
        let intensity = self.scaled_emission(light, "I")? * power_factor(light, solid_angle);
        let mut table = self.cone(light, intensity, [inner, outer])?;
        if self.is_v3() {
            // pbrt-v3's is the fourth power, which we lack.
            table.set("falloff", "squared");
        }
        Ok(table)
    }

    fn cone(&mut self, light: &Declaration, intensity: DVec3, [inner, outer]: [f64; 2]) -> Result<Table> {
        Ok(table! {
            "type" => "spot",
            "position" => position(light),
            "direction" => self.direction(light)?,
            "intensity" => cut(intensity),
            "inner" => inner,
            "outer" => outer,
        })
    }

    fn sun(&mut self, light: &Declaration) -> Result<Table> {
        let illuminance = light.parameters.number("illuminance").filter(|&lux| lux > 0.0);
        let irradiance = self.scaled_emission(light, "L")? * illuminance.unwrap_or(1.0);
        Ok(table! { "type" => "sun", "direction" => self.direction(light)?, "irradiance" => cut(irradiance) })
    }

    /// A light whose image says how bright each direction is.
    fn patterned_light(&mut self, light: &Declaration) -> Result<Table> {
        let given = &light.parameters;
        let mut intensity = self.scaled_emission(light, "I")?;
        if let Some(name) = given.text(given.name_or("mapname", "filename")) {
            let mean = self.mean_color(name, light)?;
            intensity *= if given.has("power") { mean / luminance(mean) } else { mean };
            self.warn(light.source, format!("the image of a {} light is replaced by its mean", quoted(&light.kind)));
        }
        if light.kind == "goniometric" {
            let intensity = cut(intensity * power_factor(light, 4.0 * PI));
            return Ok(table! { "type" => "point", "position" => position(light), "intensity" => intensity });
        }
        let outer = (given.number_or("fov", if self.is_v3() { 45.0 } else { 90.0 }) / 2.0).clamp(1e-3, 90.0);
        let solid_angle = 2.0 * PI * (1.0 - libm::cos(outer.to_radians()));
        self.cone(light, intensity * power_factor(light, solid_angle), [outer; 2])
    }

    fn direction(&self, light: &Declaration) -> Result<DVec3> {
        let along = light.parameters.triple_or("to", DVec3::Z) - light.parameters.triple_or("from", DVec3::ZERO);
        let direction = light.transform.start.transform_vector3(along).try_normalize();
        direction.map_or_else(|| self.malformed(light.source, "the light has no direction"), Ok)
    }

    pub(super) fn set_emission(&mut self, material: &mut Table, light: &Declaration, shape: &Shape) -> Result<()> {
        let given = &light.parameters;
        if !matches!(light.kind.as_str(), "diffuse" | "area") {
            self.warn(light.source, format!("the area light {} is taken as `diffuse`", quoted(&light.kind)));
        }
        let is_two_sided = given.bool_or("twosided", false);
        let mut radiance = self.scaled_emission(light, "L")?;
        let image = given.text("filename");
        if given.has("power") {
            let brightness = image.map_or(Ok(1.0), |name| self.mean_color(name, light).map(luminance))?;
            let sides = if is_two_sided { 2.0 } else { 1.0 };
            radiance = cut(radiance * power_factor(light, PI * sides * brightness * self.lamp_area(shape)?));
        }
        match image {
            Some(name) => {
                let texture = table! { "image" => Value::File(name.into()), "wrap" => "clamp", "factor" => radiance };
                material.set("emission", texture);
            }
            None => material.set("emission", radiance),
        }
        if is_two_sided {
            material.set("emits_both_ways", true);
        }
        light.report_unused("area light", &mut self.builder.sources);
        Ok(())
    }

    pub(super) fn image(&self, name: &str, owner: &Declaration) -> Result<Arc<Bitmap>> {
        let sources = &self.builder.sources;
        sources.files.image(&sources.resolve(name)).map_err(|error| sources.blame(owner.source, error))
    }

    fn mean_color(&self, name: &str, owner: &Declaration) -> Result<DVec3> {
        Ok(survey::mean(&*self.image(name, owner)?, Bitmap::color).truncate().as_dvec3())
    }
}

fn position(light: &Declaration) -> DVec3 {
    light.transform.start.transform_point3(light.parameters.triple_or("from", DVec3::ZERO))
}

/// What gives a light its `power`, if it has one. `unit_power` is what it would give out at a brightness of 1.
fn power_factor(light: &Declaration, unit_power: f64) -> f64 {
    light.parameters.number("power").filter(|&power| power > 0.0).map_or(1.0, |power| power / unit_power)
}
