//! The `[environment]` table.

use super::colors::{Albedo, Color, Temperature, tinted};
use super::context::ParseContext;
use super::diagnostic::Diagnostic;
use super::form::{Definitions, Form, Located, Raw, any_of, expected};
use super::table::{Keys, table};
use super::transform::Matrix;
use super::values::{Choice, File, Haze, Latitude, Longitude, NonNegative, Number, UtcOffset};
use crate::Result;
use crate::formats::Files;
use crate::scene::{
    Daylight, Environment, Light, LocalTime, Place, Sky, SkyLayout, SkyPreset, SunPosition, rank, turn,
};
use glam::{DMat3, DVec3, Vec3};
use serde_json::{Value as Json, json};
use toml::de::DeValue;

const DEGREES_PER_HOUR: f64 = 15.0;
const NOON: f64 = 12.0;

table! {
    /// Light from all around: one of `color`, `image` and `preset`, or a physical sky by `sun` or by place and time.
    EnvironmentTable checked by check {
        /// One radiance in all directions, or a factor on an `image`.
        color: Color,
        /// In kelvin: the colour of a black body, which multiplies `color`.
        temperature: Temperature,
        /// An equirectangular image, usually .hdr or .exr: +Y is the top row, -Z the edges, +Z the centre.
        image: File,
        /// How the `image` lies over the directions. Default: "equirectangular".
        layout: Choice<SkyLayout>,
        /// Turns or mirrors an `image` or a physical sky in any way, before `rotate`: 16 numbers, as for a node.
        matrix: Box<Matrix>,
        /// A built-in sky. Default: "studio".
        preset: Choice<SkyPreset>,
        /// Physical sky: [x, y, z] towards the sun, or [azimuth, elevation] from north (-Z) towards east (+X).
        sun: TowardSun,
        /// Physical sky: degrees north.
        latitude: Latitude,
        /// Physical sky: degrees east. Default: 0.
        longitude: Longitude,
        /// Physical sky: the day, as in 2026-06-21.
        date: Date,
        /// Physical sky: the time on a local clock, as in 17.5 or "17:30". Default: 12.
        hour: Hour,
        /// Physical sky: the hours by which that clock is ahead of UTC. Default: `longitude` / 15.
        utc_offset: UtcOffset,
        /// Physical sky: 1 is a clear day, and 5 a hazy one. Default: 1.
        haze: Haze,
        /// Physical sky: the colour of the land below the horizon. Default: 0.3.
        ground: Albedo,
        /// Physical sky: a factor on the sun alone; 0 leaves it out. Default: 1.
        sun_strength: NonNegative,
        /// A factor on the radiance, and on a physical sky's sun. Default: 1.
        strength: NonNegative,
        /// Degrees about +Y. Default: 0.
        rotate: Number,
    }
}

/// All the light that the table gives.
pub struct Surroundings {
    pub environment: Environment,
    /// That of a physical sky, until it has set. It is in the world's space.
    pub sun: Option<Light>,
}

pub fn load(table: &Located<EnvironmentTable>, files: &Files) -> Result<Surroundings, Diagnostic> {
    let Located { value: table, location } = table;
    let mut sun = None;
    let sky = if let Some(path) = &table.image {
        let lay_out =
            |image| table.layout.unwrap_or_default().sky(image, table.linear_part(), table.color.unwrap_or(Vec3::ONE));
        files.image(&path.value).and_then(lay_out).map_err(|error| path.location.blame(error))?
    } else if let Some(daylight) = table.daylight() {
        sun = table.placed(daylight.sun().map_err(|error| location.blame(error))?);
        let turn = |sky| match sky {
            Sky::Image(image) => SkyLayout::Equirectangular.sky(image, table.linear_part(), Vec3::ONE),
            even => Ok(even),
        };
        daylight.sky().and_then(turn).map_err(|error| location.blame(error))?
    } else if table.color.is_some() || table.temperature.is_some() {
        Sky::Color(tinted(table.color.unwrap_or(Vec3::ONE), table.temperature))
    } else {
        table.preset.unwrap_or_default().sky()
    };
    let environment = Environment { sky, strength: table.strength(), rotate: table.rotate.unwrap_or(0.0) as f32 };
    Ok(Surroundings { environment, sun })
}

impl EnvironmentTable {
    fn check(&self, keys: &mut Keys) {
        const COMMON: &[&str] = &["strength", "rotate"];
        const PLACE_AND_TIME: &[&str] = &["latitude", "longitude", "date", "hour", "utc_offset"];
        const AIR: &[&str] = &["haze", "ground", "sun_strength", "matrix"];
        let allow = |keys: &mut Keys, owner: &str, own: &[&str], air: &[&str]| {
            keys.allow_only(owner, &Self::keys(), &[COMMON, own, air]);
        };
        if keys.has("image") {
            allow(keys, "an environment with an `image`", &["image", "layout", "matrix", "color"], &[]);
        } else if keys.has("preset") {
            allow(keys, "an environment with a `preset`", &["preset"], &[]);
        } else if keys.has("sun") {
            allow(keys, "an environment with a `sun`", &["sun"], AIR);
        } else if PLACE_AND_TIME.iter().any(|key| keys.has(key)) {
            keys.require("a sky by place and time", &["latitude", "date"]);
            allow(keys, "a sky by place and time", PLACE_AND_TIME, AIR);
        } else {
            keys.forbid("an environment with no `sun`, and no place and time", AIR);
            keys.forbid("an environment with no `image`", &["layout"]);
        }
        if self.matrix.as_deref().is_some_and(|matrix| rank(matrix) < 3) {
            keys.report("matrix", "an environment's `matrix` must not press it flat");
        }
        // The other keys have been checked one by one.
        if let Some(Err(error)) = self.sun_position() {
            keys.report("date", &format!("there is no such `date`: {error}"));
        }
    }

    fn linear_part(&self) -> DMat3 {
        self.matrix.as_ref().map_or(DMat3::IDENTITY, |matrix| matrix.matrix3)
    }

    fn strength(&self) -> f32 {
        self.strength.unwrap_or(1.0) as f32
    }

    fn sun_position(&self) -> Option<Result<SunPosition>> {
        let place = Place { latitude: self.latitude?, longitude: self.longitude.unwrap_or(0.0) };
        let Date { year, month, day } = self.date?;
        let utc_offset = self.utc_offset.unwrap_or(place.longitude / DEGREES_PER_HOUR);
        Some(SunPosition::at(place, LocalTime { year, month, day, hour: self.hour.unwrap_or(NOON), utc_offset }))
    }

    fn daylight(&self) -> Option<Daylight> {
        let by_place_and_time = || Some(self.sun_position()?.ok()?.toward_sun());
        let defaults = Daylight::new(self.sun.or_else(by_place_and_time)?);
        Some(Daylight {
            haze: self.haze.map_or(defaults.haze, |haze| haze as f32),
            ground: self.ground.unwrap_or(defaults.ground),
            ..defaults
        })
    }

    /// A sun, turned and dimmed as its sky is. `None` if it gives no light.
    fn placed(&self, sun: Light) -> Option<Light> {
        let Light::Sun { direction, irradiance, angle } = sun else { return Some(sun) };
        let direction = turn(DVec3::Y, self.rotate.unwrap_or(0.0)) * (self.linear_part() * direction);
        let irradiance = (irradiance * self.strength()).min(Vec3::MAX) * self.sun_strength.unwrap_or(1.0) as f32;
        let irradiance = irradiance.min(Vec3::MAX);
        (irradiance != Vec3::ZERO).then_some(Light::Sun { direction, irradiance, angle })
    }
}

/// A direction, or an azimuth and an elevation.
pub struct TowardSun;

impl Form for TowardSun {
    type Value = DVec3;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<DVec3> {
        match raw.get_ref().as_array().map(|items| items.len()) {
            Some(2) => {
                let [azimuth, elevation] = <[Number; 2]>::read(raw, context)?;
                if elevation.abs() > 90.0 {
                    return context.refuse(raw.span(), "the sun's elevation must be from -90 to 90");
                }
                Some(SunPosition { azimuth, elevation }.toward_sun())
            }
            Some(3) => {
                let direction = DVec3::read(raw, context)?.try_normalize();
                direction.or_else(|| context.refuse(raw.span(), "the sun's direction has no length"))
            }
            _ => expected("[x, y, z] or [azimuth, elevation]", raw, context),
        }
    }

    fn schema(definitions: &mut Definitions) -> Json {
        any_of(<[Number; 2]>::schema(definitions), DVec3::schema(definitions))
    }
}

/// A string, or one of TOML's own dates and times as it would be in quotes.
fn as_text(raw: &Raw) -> Option<String> {
    match raw.get_ref() {
        DeValue::String(text) => Some(text.to_string()),
        DeValue::Datetime(moment) => Some(moment.to_string()),
        _ => None,
    }
}

/// Year, month and day. Whether there is such a day is checked later.
#[derive(Clone, Copy)]
pub struct Date {
    year: i32,
    month: u32,
    day: u32,
}

impl Date {
    fn parse(text: &str) -> Option<Self> {
        let (year, rest) = text.split_once('-')?;
        let (month, day) = rest.split_once('-')?;
        Some(Self { year: year.parse().ok()?, month: month.parse().ok()?, day: day.parse().ok()? })
    }
}

impl Form for Date {
    type Value = Self;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<Self> {
        let date = as_text(raw).and_then(|text| Self::parse(&text));
        date.or_else(|| expected("a day with no time, as in 2026-06-21", raw, context))
    }

    fn schema(_: &mut Definitions) -> Json {
        json!({ "type": "string", "format": "date" })
    }
}

/// Hours since midnight, as a number or as on a clock.
pub struct Hour;

impl Form for Hour {
    type Value = f64;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<f64> {
        let hour = match as_text(raw) {
            Some(text) => parse_clock(&text),
            None => Some(Number::read(raw, context)?),
        };
        let hour = hour.filter(|hour| (0.0..=24.0).contains(hour));
        hour.or_else(|| expected("an hour from 0 to 24, as in 17.5 or \"17:30\"", raw, context))
    }

    fn schema(_: &mut Definitions) -> Json {
        any_of(json!({ "type": "number", "minimum": 0, "maximum": 24 }), json!({ "type": "string" }))
    }
}

/// Hours and minutes, with or without seconds.
fn parse_clock(text: &str) -> Option<f64> {
    let (hours, rest) = text.split_once(':')?;
    let (minutes, seconds) = rest.split_once(':').unwrap_or((rest, "0"));
    let sixtieths = |text: &str| text.parse().ok().filter(|count: &f64| (0.0..60.0).contains(count));
    Some(f64::from(hours.parse::<u8>().ok()?) + sixtieths(minutes)? / 60.0 + sixtieths(seconds)? / 3600.0)
}
