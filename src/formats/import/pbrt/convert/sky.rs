//! Infinite lights.

use super::colors::luminance;
use super::converter::Converter;
use super::records::cut;
use crate::Result;
use crate::formats::import::builder::Setting;
use crate::formats::import::pbrt::declaration::Declaration;
use crate::formats::import::sources::Source;
use crate::formats::import::value::{Table, Value, table};
use crate::picture::Bitmap;
use glam::{DAffine3, DMat3, DVec3, UVec2};
use std::f64::consts::{PI, TAU};

/// From the space of our equirectangular images to that of pbrt-v3's, whose pole is +Z and whose edges are at +X.
const TO_V3_LIGHT: DMat3 = DMat3::from_cols(DVec3::Y, DVec3::Z, DVec3::NEG_X);

pub fn is_sky(light: &Declaration) -> bool {
    matches!(light.kind.as_str(), "infinite" | "exinfinite")
}

impl Converter<'_, '_> {
    /// A scene with none gets a black one, so that we do not light it.
    pub(super) fn set_sky(&mut self) -> Result<()> {
        let mut color = DVec3::ZERO;
        let mut color_source = Source::default();
        let mut has_image = false;
        for light in self.scene.lights.iter().filter(|light| is_sky(light)) {
            let given = &light.parameters;
            match given.text(given.name_or("mapname", "filename")) {
                None => {
                    let illuminance = given.number("illuminance").filter(|&lux| lux > 0.0);
                    color += self.scaled_emission(light, "L")? * illuminance.map_or(1.0, |lux| lux / PI);
                    color_source = light.source;
                }
                Some(_) if has_image => {
                    self.warn(light.source, "only the first infinite light with an image is used");
                    continue;
                }
                Some(name) => {
                    let table = self.image_sky(light, name)?;
                    self.builder.set(Setting::Environment, table, light.source);
                    has_image = true;
                }
            }
            light.report_unused("light", &mut self.builder.sources);
        }
        if !has_image {
            self.builder.set(Setting::Environment, table! { "color" => cut(color) }, color_source);
        } else if color != DVec3::ZERO {
            self.warn(color_source, "an even infinite light beside one with an image is left out");
        }
        Ok(())
    }

    fn image_sky(&mut self, light: &Declaration, name: &str) -> Result<Table> {
        let given = &light.parameters;
        given.ignore(&["samples", "nsamples"]);
        let scale = self.color_or(light, "scale", given.number_or("scale", 1.0))?;
        let tint = cut(self.white_balance * (self.color_or(light, "L", 1.0)? * scale));
        let mut strength = luminance(tint);
        let hue = tint / strength;
        if let Some(illuminance) = given.number("illuminance").filter(|&lux| lux > 0.0) {
            strength *= illuminance / upward_illuminance(&*self.image(name, light)?).max(1e-12);
        }
        let mut table = table! { "image" => Value::File(name.into()), "strength" => strength };
        if (hue - 1.0).abs().cmpgt(DVec3::splat(1e-3)).any() {
            table.set("color", hue);
        }
        let to_world = light.transform.start.matrix3;
        if !given.has("mapname") {
            return Ok(table.with("layout", "equal-area").placed(DAffine3::from_mat3(to_world)));
        }
        let to_world = to_world * TO_V3_LIGHT;
        let DMat3 { x_axis, y_axis, z_axis } = to_world;
        let is_turned_about_y = y_axis.abs_diff_eq(DVec3::Y, 1e-5) && x_axis.abs_diff_eq(y_axis.cross(z_axis), 1e-5);
        Ok(if is_turned_about_y {
            table.with("rotate", libm::atan2(z_axis.x, z_axis.z).to_degrees())
        } else {
            table.placed(DAffine3::from_mat3(to_world))
        })
    }
}

/// What pbrt takes for the light of an equal-area image on a surface that faces its +Z. It gives each texel half of
/// its true solid angle.
fn upward_illuminance(image: &Bitmap) -> f64 {
    let size = image.size();
    let mut sum = 0.0;
    for texel in (0..size.y).flat_map(|y| (0..size.x).map(move |x| UVec2::new(x, y))) {
        let radius = ((texel.as_dvec2() + 0.5) / size.as_dvec2() * 2.0 - 1.0).abs().element_sum();
        sum += luminance(image.color(texel.x, texel.y).truncate().as_dvec3()) * (1.0 - radius * radius).max(0.0);
    }
    sum * TAU / size.as_dvec2().element_product()
}
