//! Media, and the solids that they fill.
//!
//! pbrt names a medium for each side of a surface, and we give one to each solid. So a shape holds the medium on its
//! inner side, and the camera's is fog unless some shape holds it.

use super::converter::Converter;
use super::materials::type_of;
use super::records::{Medium, cut};
use crate::Result;
use crate::formats::import::builder::Setting;
use crate::formats::import::measured_media::{self, MeasuredMedium};
use crate::formats::import::pbrt::declaration::Declaration;
use crate::formats::import::pbrt::description::Shape;
use crate::formats::import::pbrt::names::Moment;
use crate::formats::import::pbrt::parameters::quoted;
use crate::formats::import::sources::Source;
use crate::formats::import::value::{Table, table};
use glam::DVec3;

impl Converter<'_, '_> {
    /// Gives a shape's material the medium that it holds. `true` if that is in front of its faces, and must be behind.
    pub(super) fn set_medium(&mut self, material: &mut Table, shape: &Shape) -> Result<bool> {
        let [inside, outside] = [&shape.appearance.inside, &shape.appearance.outside];
        if inside == outside {
            return Ok(false);
        }
        if !self.media.are_rendered {
            self.warn(shape.source, "media are left out, as they are by this scene's integrator");
            return Ok(false);
        }
        let is_in_fog = *outside == self.media.fog;
        let behind = self.medium_index(inside.as_deref(), shape.moment, shape.source)?;
        let in_front = self.medium_index(outside.as_deref(), shape.moment, shape.source)?;
        let is_invisible = type_of(material) == "invisible";
        if !is_invisible && (type_of(material) != "glass" || material.get("thin").is_some()) {
            return Ok(false);
        }
        let holds_front = in_front.is_some() && !is_in_fog && self.holds_front(shape, is_invisible)?;
        match if holds_front { in_front } else { behind } {
            Some(index) => {
                let Medium { mut table, to_world } = self.medium(index)?;
                if let Some(to_world) = to_world {
                    table.set("matrix", self.placement.read().inverse() * to_world);
                }
                material.set("medium", table);
            }
            None if is_invisible => material.set("medium", table! { "density" => 0.0 }),
            None => {}
        }
        Ok(holds_front && is_invisible)
    }

    /// Whether the medium in front of a shape's faces is the one that it holds.
    fn holds_front(&mut self, shape: &Shape, is_invisible: bool) -> Result<bool> {
        let sides = &shape.appearance;
        let is_only_medium = sides.inside.is_none();
        let is_enclosed_elsewhere = sides.outside.as_ref().is_some_and(|name| self.media.enclosed.contains(name));
        Ok(match self.faces_inwards(shape)? {
            Some(true) => true,
            // A flat boundary has no inner side.
            None => is_only_medium && is_invisible,
            // The scene's author has swapped the two names.
            Some(false) if is_only_medium && !is_enclosed_elsewhere => {
                self.warn(shape.source, "a medium that is only ever outside shapes is put inside them");
                true
            }
            Some(false) => false,
        })
    }

    /// Comes after all shapes, and also names the media that none of them holds.
    pub(super) fn set_fog(&mut self) -> Result<()> {
        let camera = &self.scene.camera;
        let fog = self.media.fog.clone();
        if fog.is_some() && !self.media.are_rendered {
            self.warn(camera.source, "media are left out, as they are by this scene's integrator");
        } else if let Some(index) = self.medium_index(fog.as_deref(), camera.moment, camera.source)? {
            let Medium { mut table, to_world } = self.medium(index)?;
            to_world.into_iter().for_each(|to_world| table.set("matrix", to_world));
            self.builder.set(Setting::Fog, table, self.scene.media.all[index].source);
        }
        for (index, source) in std::mem::take(&mut self.media.mentions) {
            if !self.media.built.contains_key(&index) {
                let name = quoted(&self.scene.media.all[index].name);
                self.warn(source, format!("the medium {name} is left out, since no interface or solid glass holds it"));
            }
        }
        Ok(())
    }

    fn medium_index(&mut self, name: Option<&str>, moment: Moment, source: Source) -> Result<Option<usize>> {
        let Some(name) = name else { return Ok(None) };
        let Some(index) = self.scene.media.names.find(name, moment) else {
            return self.report_undefined("medium", name, source).map(|()| None);
        };
        self.media.mentions.entry(index).or_insert(source);
        Ok(Some(index))
    }

    fn medium(&mut self, index: usize) -> Result<Medium> {
        if let Some(medium) = self.media.built.get(&index) {
            return Ok(medium.clone());
        }
        let declared = &self.scene.media.all[index];
        let mut medium = match declared.kind.as_str() {
            "homogeneous" => self.homogeneous(declared)?,
            "uniformgrid" | "heterogeneous" => self.uniform_grid(declared)?,
            "rgbgrid" => self.rgb_grid(declared)?,
            "nanovdb" => self.nanovdb(declared)?,
            "cloud" => self.cloud(declared)?,
            _ => {
                let medium = self.homogeneous(declared)?;
                declared.report_unsupported("medium", "it is taken as homogeneous", &mut self.builder.sources);
                medium
            }
        };
        let forwardness = declared.parameters.number_or("g", 0.0);
        if forwardness != 0.0 {
            medium.table.set("anisotropy", forwardness.clamp(-0.999, 0.999));
        }
        declared.report_unused("medium", &mut self.builder.sources);
        self.media.built.insert(index, medium.clone());
        Ok(medium)
    }

    fn homogeneous(&mut self, medium: &Declaration) -> Result<Medium> {
        let coefficients = self.coefficients(medium)?;
        let mut table = scattering(coefficients);
        let strength = medium.parameters.number_or("Lescale", 1.0);
        if medium.parameters.has("Le") {
            table.set("emission", cut(self.emission(medium, "Le")? * strength * coefficients.sigma_a));
        }
        Ok(Medium { table, to_world: None })
    }

    /// With its `scale`.
    pub(super) fn coefficients(&mut self, medium: &Declaration) -> Result<MeasuredMedium> {
        let preset_name = medium.parameters.text("preset");
        let preset = preset_name.and_then(measured_media::named);
        if let (Some(name), None) = (preset_name, preset) {
            self.warn(medium.source, format!("the unknown preset {} is ignored", quoted(name)));
        }
        let plain = MeasuredMedium { sigma_s: DVec3::ONE, sigma_a: DVec3::ONE };
        let plain = if self.is_v3() { measured_media::named("Wholemilk").unwrap_or(plain) } else { plain };
        let MeasuredMedium { mut sigma_s, mut sigma_a } = preset.unwrap_or(plain);
        // In pbrt-v4 a preset wins.
        if preset.is_none() || self.is_v3() {
            sigma_s = self.color(medium, "sigma_s")?.unwrap_or(sigma_s);
            sigma_a = self.color(medium, "sigma_a")?.unwrap_or(sigma_a);
        }
        let scale = medium.parameters.number_or("scale", 1.0);
        Ok(MeasuredMedium { sigma_s: cut(sigma_s * scale), sigma_a: cut(sigma_a * scale) })
    }
}

/// The `density` and `color` that have these coefficients.
pub fn scattering(MeasuredMedium { sigma_s, sigma_a }: MeasuredMedium) -> Table {
    table! { "density" => sigma_s + sigma_a, "color" => cut(sigma_s / (sigma_s + sigma_a)) }
}
