//! The emitters that belong to no shape.

use super::document::Class;
use super::importer::Importer;
use super::plugin::Plugin;
use super::records::Role;
use crate::Result;
use crate::formats::import::builder::Setting;
use crate::formats::import::group::Group;
use crate::formats::import::value::{Table, Value, table};
use crate::scene::turn;
use glam::{DAffine3, DVec3};
use std::f64::consts::PI;

impl Importer<'_, '_> {
    /// Says whether the camera sees an environment where it meets nothing.
    pub fn add_emitters(&mut self, scene: Plugin, world: &mut Group) -> Result<bool> {
        let mut shows_environment = false;
        let mut environment = None;
        for emitter in scene.children(Class::Emitter) {
            match emitter.kind() {
                "constant" | "envmap" | "sky" | "sunsky" | "timed_sunsky" if environment.is_some() => {
                    self.replace(emitter, "a scene has only one environment, and the first is used");
                }
                "constant" | "envmap" | "sky" | "sunsky" | "timed_sunsky" => environment = Some(emitter),
                "sun" => self.add_sun(emitter, world)?,
                // The one only steers sampling, and the other is declared here for shapes to refer to.
                "portal" | "area" => emitter.ignore_rest(),
                _ => self.add_light(emitter, world)?,
            }
        }
        // Without this, a scene with no light would get our studio's.
        let mut table = table! { "color" => 0.0 };
        if let Some(emitter) = environment {
            let is_visible = emitter.choice("visibility", &["all", "secondary"])? == "all";
            shows_environment = is_visible && !self.integrator.hides_emitters;
            table = match emitter.kind() {
                "constant" => table! { "color" => self.radiometric(emitter, "radiance")? },
                "envmap" => self.environment_map(emitter)?,
                _ => self.physical_sky(emitter, world)?,
            };
        }
        self.builder.set(Setting::Environment, table, environment.unwrap_or(scene).source());
        Ok(shows_environment)
    }

    fn radiometric(&mut self, emitter: Plugin, name: &str) -> Result<DVec3> {
        Ok(self.constant(emitter, name, Role::Light)?.unwrap_or(DVec3::ONE))
    }

    fn environment_map(&mut self, emitter: Plugin) -> Result<Table> {
        let image = Value::File(emitter.file(&self.builder.sources)?);
        // 0 leaves it to the file.
        if emitter.number("gamma", 0.0)? != 0.0 {
            self.warn(emitter, format!("`gamma` of {emitter} is ignored: its file's own encoding is used"));
        }
        let table = table! { "image" => image, "strength" => emitter.number("scale", 1.0)?.max(0.0) };
        let linear = emitter.transform("to_world")?.matrix3;
        // A turn about Y needs no resampling.
        let degrees = libm::atan2(linear.z_axis.x, linear.z_axis.z).to_degrees();
        let unscaled = linear * linear.y_axis.length_recip();
        if unscaled.abs_diff_eq(turn(DVec3::Y, degrees), 1e-4) {
            Ok(table.with("rotate", degrees))
        } else {
            Ok(table.placed(DAffine3::from_mat3(linear)))
        }
    }

    fn add_light(&mut self, emitter: Plugin, world: &mut Group) -> Result<()> {
        let Some(light) = self.light(emitter)? else { return Ok(()) };
        if emitter.key_frames().is_empty() {
            world.add_light(light, emitter.source());
        } else {
            let mut own = Group::default();
            own.add_light(light, emitter.source());
            self.add_node(emitter, own, false, world);
        }
        Ok(())
    }

    fn light(&mut self, emitter: Plugin) -> Result<Option<Table>> {
        // We find the medium that a light is in from where it is.
        emitter.children(Class::Medium).for_each(Plugin::ignore_rest);
        let to_world = emitter.transform("to_world")?;
        let spot = |intensity: DVec3, inner: f64, outer: f64| {
            let outer = outer.clamp(1e-3, 180.0);
            table! {
                "type" => "spot",
                "position" => to_world.translation,
                "direction" => to_world.z_axis,
                "intensity" => intensity,
                "inner" => inner.clamp(0.0, outer),
                "outer" => outer,
                "falloff" => "linear",
            }
        };
        Ok(Some(match emitter.kind() {
            "point" => table! {
                "type" => "point",
                "position" => emitter.vector("position")?.unwrap_or(to_world.translation),
                "intensity" => self.radiometric(emitter, "intensity")?,
            },
            "directional" => table! {
                "type" => "sun",
                "direction" => emitter.vector("direction")?.unwrap_or(to_world.z_axis),
                "irradiance" => self.radiometric(emitter, "irradiance")?,
                "angle" => emitter.number("angle", 0.0)?,
            },
            "spot" => {
                let cutoff = emitter.number("cutoff_angle", 20.0)?;
                let intensity = self.radiometric(emitter, "intensity")? * self.constant_or(emitter, "texture", 1.0)?;
                spot(intensity, emitter.number("beam_width", 0.75 * cutoff)?, cutoff)
            }
            "projector" => {
                self.replace(emitter, "an even spot light takes its place");
                let intensity = PI * self.radiometric(emitter, "irradiance")? * emitter.number("scale", 1.0)?.max(0.0);
                let half_angle = 0.5 * emitter.number("fov", 40.0)?;
                spot(intensity, half_angle, half_angle)
            }
            _ => {
                self.replace(emitter, "it is left out");
                return Ok(None);
            }
        }))
    }
}
