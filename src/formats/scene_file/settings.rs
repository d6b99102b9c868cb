//! The `[render]` table.

use super::colors::Color;
use super::context::ParseContext;
use super::form::{Definitions, Form, Raw, any_of};
use super::table::{Keys, table};
use super::values::{Choice, NonNegative, Number, Positive, Whole, narrow};
use crate::accel::{self, PlaneStrategy, Structure};
use crate::picture::{Tone, ToneCurve};
use crate::scene::{Background, Integrator, PixelFilter, Settings, Shutter, parse_color};
use serde_json::{Value as Json, json};

table! {
    /// How the picture is made. Flags override these keys.
    RenderTable checked by check {
        /// Width and height in pixels. Default: [800, 600].
        size: [Whole<1>; 2],
        /// Samples per pixel; four times as many halve the noise. Default: 64.
        samples: Whole<1>,
        /// Scattering events along a path: 0 shows emitters only, 1 is direct light.
        /// Default: 8, and 128 more on glass and in media.
        bounces: Whole<0>,
        /// How samples are spread over a pixel. Default: "gaussian".
        filter: Choice<PixelFilter>,
        /// Another seed gives independent noise. Default: 0.
        seed: Whole<0>,
        /// The most radiance that indirect light may add to a sample. It removes fireflies, and some light with them.
        clamp: Positive,
        /// How light is found. Default: "guided".
        integrator: Choice<Integrator>,
        /// What the camera sees where it meets nothing: a colour, "transparent" or "environment" (the default).
        background: Background,
        /// Whether shadows on shadow catchers fade out towards the picture's edges. Default: false.
        fade_shadows: bool,
        /// Whether the faces of a smooth mesh shadow each other as they are, as in pbrt and Mitsuba. Default: false.
        flat_shadows: bool,
        /// In stops: each one doubles the brightness. Default: 0.
        exposure: Number,
        /// The tone curve, for every format but EXR. Default: "natural".
        tone: Choice<ToneCurve>,
        /// The moment that is shown, in the units of the key frames' times. Default: 0.
        time: Number,
        /// How long the shutter is open, with `time` in the middle; above 0 it blurs what moves. Default: 0.
        shutter: NonNegative,
        /// The acceleration structure, which changes the time taken but not the picture. Default: "bvh".
        accel: Choice<Structure>,
        /// The number of triangles that a leaf of the structure may hold without being split.
        leaf_size: Whole<1>,
        /// Grid cells per triangle.
        density: Positive,
        /// The deepest level of the structure's tree.
        max_depth: Whole<0>,
        /// How a BSP tree picks its planes. Default: "sah".
        planes: Choice<PlaneStrategy>,
    }
}

impl RenderTable {
    /// Tries each key that has a limit on its own, to name the right line.
    fn check(&self, keys: &mut Keys) {
        let alone = [
            ("size", Self { size: self.size, ..Self::default() }),
            ("samples", Self { samples: self.samples, ..Self::default() }),
            ("bounces", Self { bounces: self.bounces, ..Self::default() }),
            ("clamp", Self { clamp: self.clamp, ..Self::default() }),
        ];
        for (key, table) in alone {
            keys.report_failure(key, table.over(Settings::default()).validate());
        }
    }

    pub fn shutter(&self) -> Shutter {
        Shutter { time: self.time.unwrap_or(0.0), duration: self.shutter.unwrap_or(0.0) }
    }

    pub fn over(&self, defaults: Settings) -> Settings {
        let defaults = self.bounces.map_or(defaults, |bounces| defaults.with_bounces(narrow(bounces)));
        Settings {
            size: self.size.map_or(defaults.size, |size| size.map(narrow).into()),
            samples: self.samples.map_or(defaults.samples, narrow),
            bounces: defaults.bounces,
            glass_bounces: defaults.glass_bounces,
            filter: self.filter.unwrap_or(defaults.filter),
            integrator: self.integrator.unwrap_or(defaults.integrator),
            seed: self.seed.unwrap_or(defaults.seed),
            clamp: self.clamp.map(|clamp| clamp as f32).or(defaults.clamp),
            background: self.background.unwrap_or(defaults.background),
            fade_shadows: self.fade_shadows.unwrap_or(defaults.fade_shadows),
            flat_shadows: self.flat_shadows.unwrap_or(defaults.flat_shadows),
            tone: Tone {
                exposure: self.exposure.map_or(defaults.tone.exposure, |stops| stops as f32),
                curve: self.tone.unwrap_or(defaults.tone.curve),
            },
            accel: accel::Options {
                structure: self.accel.unwrap_or_default(),
                leaf_size: self.leaf_size.map(narrow),
                density: self.density.map(|density| density as f32),
                max_depth: self.max_depth.map(narrow),
                planes: self.planes.unwrap_or_default(),
            },
        }
    }
}

const BACKGROUNDS: [&str; 4] = ["environment", "transparent", "white", "black"];

impl Form for Background {
    type Value = Self;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<Self> {
        match raw.get_ref().as_str() {
            Some("environment") => Some(Self::Environment),
            Some("transparent") => Some(Self::Transparent),
            Some(name @ ("white" | "black")) => parse_color(name).map(Self::Color),
            Some(name) if !name.starts_with('#') => {
                context.unknown(raw.span().into(), "background", name, BACKGROUNDS.into_iter().chain(["#rrggbb"]));
                None
            }
            _ => Color::read(raw, context).map(Self::Color),
        }
    }

    fn schema(definitions: &mut Definitions) -> Json {
        any_of(json!({ "enum": BACKGROUNDS }), Color::schema(definitions))
    }
}
