//! Suns and skies. Mitsuba's are Hosek and Wilkie's, and ours are set to give about the same light.

use super::importer::Importer;
use super::plugin::Plugin;
use crate::formats::import::group::Group;
use crate::formats::import::value::{Table, table};
use crate::scene::{Daylight, Light, LocalTime, Place, SunPosition, turn};
use crate::{Error, Result};
use glam::{DAffine3, DMat3, DVec3};

/// Mitsuba's irradiance on level ground over ours, to within a tenth for a sun that is 20 to 60 degrees high.
const STRENGTH: f64 = 0.45;
/// In degrees.
const SUN_DIAMETER: f64 = 0.5358;
/// From our sky's axes to those of Mitsuba 3's, in which +Z is up, +X south and +Y west.
const TO_Z_UP: DMat3 = DMat3::from_cols(DVec3::NEG_Y, DVec3::Z, DVec3::X);

/// What the emitters have in common. Its directions are the scene's.
struct Day {
    up: DVec3,
    toward_sun: DVec3,
    haze: f64,
}

impl Day {
    fn of(emitter: Plugin) -> Result<Self> {
        emitter.ignore(&["resolution", "complex_sun"]);
        let given = emitter.transform("to_world")?.matrix3;
        let to_world = if emitter.is_legacy() { given } else { given * TO_Z_UP };
        let toward_sun = match emitter.vector("sun_direction")? {
            Some(direction) => direction,
            None => to_world * sun_position(emitter)?.toward_sun(),
        };
        let directions = to_world.y_axis.try_normalize().zip(toward_sun.try_normalize());
        let (up, toward_sun) = directions.ok_or_else(|| emitter.lacks("directions that have some length"))?;
        // This haze dims and scatters sunlight about as the turbidity does.
        let haze = libm::pow(1.28, emitter.number("turbidity", 3.0)?.clamp(1.0, 10.0) - 3.0);
        Ok(Self { up, toward_sun, haze })
    }

    /// The shortest turn that takes `up` to +Y.
    fn turn(&self) -> DAffine3 {
        let axis = self.up.cross(DVec3::Y);
        let degrees = libm::atan2(axis.length(), self.up.y).to_degrees();
        if degrees < 0.01 {
            DAffine3::IDENTITY
        } else {
            DAffine3::from_mat3(turn(axis.normalize_or(DVec3::X), degrees))
        }
    }

    fn sun(&self, scale: f64, diameter: f64) -> Result<Table> {
        let daylight =
            Daylight { haze: self.haze as f32, ..Daylight::new(self.turn().transform_vector3(self.toward_sun)) };
        let Light::Sun { irradiance, .. } = daylight.sun()? else { return Err(Error::invalid("the sky has no sun")) };
        let irradiance = irradiance.as_dvec3() * STRENGTH * scale;
        Ok(table! { "type" => "sun", "direction" => -self.toward_sun, "irradiance" => irradiance, "angle" => diameter })
    }
}

fn sun_position(emitter: Plugin) -> Result<SunPosition> {
    let place =
        Place { latitude: emitter.number("latitude", 35.6894)?, longitude: emitter.number("longitude", 139.6917)? };
    let minutes = emitter.number("minute", 0.0)? + emitter.number("second", 0.0)? / 60.0;
    let time = LocalTime {
        year: emitter.number("year", 2010.0)? as i32,
        month: emitter.count("month", 7)?,
        day: emitter.count("day", 10)?,
        hour: emitter.number("hour", 15.0)? + minutes / 60.0,
        utc_offset: emitter.number("timezone", 9.0)?,
    };
    SunPosition::at(place, time).map_err(|error| emitter.blame(error))
}

/// The factor that has some name, or else the emitter's `scale`.
fn scale(emitter: Plugin, name: &str) -> Result<f64> {
    Ok(emitter.number(name, emitter.number("scale", 1.0)?)?.max(0.0))
}

fn sun_diameter(emitter: Plugin) -> Result<f64> {
    Ok((emitter.number("sun_aperture", SUN_DIAMETER)? * emitter.number("sun_radius_scale", 1.0)?).clamp(0.0, 179.0))
}

impl Importer<'_, '_> {
    /// The `[environment]` table. The sun of a `sunsky` becomes a light of its own.
    pub fn physical_sky(&mut self, emitter: Plugin, world: &mut Group) -> Result<Table> {
        self.warn(emitter, format!("{emitter} is approximated, by our own physical sky"));
        emitter.ignore(&["albedo"]);
        if emitter.kind() != "sky" {
            add_sunlight(emitter, world)?;
        }
        let day = Day::of(emitter)?;
        let table = table! {
            "sun" => day.turn().transform_vector3(day.toward_sun),
            "sun_strength" => 0.0,
            "haze" => day.haze,
            // Mitsuba's sky is black below the horizon.
            "ground" => 0.0,
            "strength" => STRENGTH * scale(emitter, "sky_scale")?,
        };
        Ok(table.placed(day.turn().inverse()))
    }

    pub fn add_sun(&mut self, emitter: Plugin, world: &mut Group) -> Result<()> {
        self.warn(emitter, format!("{emitter} is approximated, by the sun of our own physical sky"));
        add_sunlight(emitter, world)
    }
}

fn add_sunlight(emitter: Plugin, world: &mut Group) -> Result<()> {
    let light = Day::of(emitter)?.sun(scale(emitter, "sun_scale")?, sun_diameter(emitter)?);
    world.add_light(light.map_err(|error| emitter.blame(error))?, emitter.source());
    Ok(())
}
