//! The types of texture, and how they are laid over a surface.

use super::converter::{Converter, TextureKey};
use super::records::{Signal, Texture, Usage};
use crate::Result;
use crate::formats::import::pbrt::declaration::Declaration;
use crate::formats::import::pbrt::names::Moment;
use crate::formats::import::pbrt::parameters::quoted;
use crate::formats::import::sources::Source;
use crate::formats::import::value::{Table, Value, table};
use glam::{DAffine3, DMat3, DVec2, DVec3};

/// Our noise is a half plus this times the weighted mean of its octaves.
pub const CLOUD_GAIN: f64 = 0.9;
/// Our turbulence is this times their weighted mean.
const TURBULENCE_GAIN: f64 = 2.0;
/// The share of a `dots` texture that is inside its dots.
const DOT_COVER: f64 = 0.19;

/// The layers of some noise.
#[derive(Clone, Copy)]
struct Octaves {
    count: u32,
    roughness: f64,
    frequency: f64,
}

impl Converter<'_, '_> {
    /// `None` if there is no such texture, which has been reported.
    pub(super) fn named_texture(
        &mut self,
        name: &str,
        usage: Usage,
        moment: Moment,
        source: Source,
    ) -> Result<Option<Signal>> {
        let scene = self.scene;
        let (textures, noun) = match usage {
            Usage::Color => (&scene.spectrum_textures, "spectrum texture"),
            Usage::Number | Usage::Height => (&scene.float_textures, "float texture"),
        };
        let Some(index) = textures.names.find(name, moment) else {
            return self.report_undefined(noun, name, source).map(|()| None);
        };
        let key = TextureKey { usage, index };
        if let Some(signal) = self.textures.get(&key, &mut self.placement) {
            return Ok(Some(signal));
        }
        let mark = self.placement.mark();
        let texture = &textures.all[index];
        let signal = self.nested(source, |converter| converter.texture(texture, usage))?;
        texture.report_unused("texture", &mut self.builder.sources);
        self.textures.insert(key, self.placement.remember(mark, signal.clone()));
        Ok(Some(signal))
    }

    fn texture(&mut self, texture: &Declaration, usage: Usage) -> Result<Signal> {
        let given = &texture.parameters;
        let octaves = || Octaves {
            count: given.number_or("octaves", 8.0).clamp(1.0, 16.0) as u32,
            roughness: given.number_or("roughness", 0.5).clamp(0.0, 1.0),
            frequency: 1.0,
        };
        Ok(match texture.kind.as_str() {
            "constant" => self.signal(texture, "value", usage, 1.0)?,
            "imagemap" => self.image_texture(texture, usage)?,
            "checkerboard" => self.checkerboard(texture, usage)?,
            "bilerp" => self.bilerp(texture, usage)?,
            "scale" => {
                let one = self.signal(texture, given.name_or("tex1", "tex"), usage, 1.0)?;
                let other = match given.name_or("tex2", "scale") {
                    "scale" if usage == Usage::Color => self.signal(texture, "scale", Usage::Number, 1.0)?,
                    name => self.signal(texture, name, usage, 1.0)?,
                };
                self.product(one, other, texture)
            }
            "mix" => {
                let ends = [self.signal(texture, "tex1", usage, 0.0)?, self.signal(texture, "tex2", usage, 1.0)?];
                let amount = self.signal(texture, "amount", Usage::Number, 0.5)?;
                self.mix(ends, amount, texture)
            }
            "fbm" => self.fbm(texture, octaves(), usage),
            "wrinkled" => self.turbulence(texture, octaves()),
            "windy" => {
                let wind = self.turbulence(texture, Octaves { count: 3, roughness: 0.5, frequency: 0.1 });
                let waves = self.fbm(texture, Octaves { count: 6, roughness: 0.5, frequency: 1.0 }, usage);
                self.product(wind, waves, texture)
            }
            "marble" => {
                let veins = self.noise(texture, Octaves { frequency: given.number_or("scale", 1.0), ..octaves() });
                texture.report_unsupported("texture", "it is replaced by grey veins", &mut self.builder.sources);
                let stone = DVec3::new(0.87, 0.87, 0.9);
                let colors = [DVec3::new(0.3, 0.3, 0.5), stone * 0.9, stone, stone, stone, stone];
                Texture::new(veins.with("turbulence", true).with("colors", colors), stone * 0.8, texture).into()
            }
            "directionmix" => self.even_blend(texture, ["tex1", "tex2"], 0.5, usage)?,
            "dots" => self.even_blend(texture, ["outside", "inside"], DOT_COVER, usage)?,
            _ => {
                texture.report_unsupported("texture", "it is replaced by grey", &mut self.builder.sources);
                0.5.into()
            }
        })
    }

    fn even_blend(&mut self, texture: &Declaration, names: [&str; 2], amount: f64, usage: Usage) -> Result<Signal> {
        let ends = [self.signal(texture, names[0], usage, 0.0)?, self.signal(texture, names[1], usage, 1.0)?];
        texture.report_unsupported("texture", "its two parts are blended evenly", &mut self.builder.sources);
        Ok(self.mix(ends, amount.into(), texture))
    }

    fn checkerboard(&mut self, texture: &Declaration, usage: Usage) -> Result<Signal> {
        texture.parameters.ignore(&["aamode"]);
        let cells = [self.signal(texture, "tex1", usage, 1.0)?, self.signal(texture, "tex2", usage, 0.0)?];
        let typical = cells[0].typical().midpoint(cells[1].typical());
        let checker = table! { "type" => "checker", "colors" => cells.map(|cell| self.part(cell)) };
        let table = if texture.parameters.number("dimension") == Some(3.0) {
            self.in_space(checker, DAffine3::IDENTITY, texture)
        } else {
            self.on_surface(checker, texture, DMat3::IDENTITY)
        };
        Ok(Texture::new(table, typical, texture).into())
    }

    fn bilerp(&mut self, texture: &Declaration, usage: Usage) -> Result<Signal> {
        let mut typical = DVec3::ZERO;
        let mut columns = Vec::new();
        let swap = DMat3::from_cols(DVec3::Y, DVec3::X, DVec3::Z);
        for [bottom, top] in [["v00", "v01"], ["v10", "v11"]] {
            let ends = [self.constant(texture, bottom, usage, 0.0)?, self.constant(texture, top, usage, 1.0)?];
            typical += (ends[0] + ends[1]) / 4.0;
            columns.push(Value::from(self.on_surface(
                table! { "type" => "gradient", "colors" => ends },
                texture,
                swap,
            )));
        }
        let table = self.on_surface(table! { "type" => "gradient", "colors" => columns }, texture, DMat3::IDENTITY);
        Ok(Texture::new(table, typical, texture).into())
    }

    fn noise(&mut self, texture: &Declaration, octaves: Octaves) -> Table {
        let table = table! { "type" => "noise", "octaves" => octaves.count, "roughness" => octaves.roughness };
        self.in_space(table, DAffine3::from_scale(DVec3::splat(octaves.frequency)), texture)
    }

    /// pbrt's is about 0. Heights may be shifted, and anything else loses its negative half.
    fn fbm(&mut self, texture: &Declaration, octaves: Octaves, usage: Usage) -> Signal {
        let mut table = self.noise(texture, octaves);
        if usage != Usage::Height {
            table.set("colors", [0.0, 0.0, 0.5]);
        }
        Signal::from(Texture::new(table, DVec3::splat(0.05), texture)).scaled(octaves.total_weight() / CLOUD_GAIN)
    }

    fn turbulence(&mut self, texture: &Declaration, octaves: Octaves) -> Signal {
        let table = self.noise(texture, octaves).with("turbulence", true);
        Signal::from(Texture::new(table, DVec3::splat(0.4), texture)).scaled(octaves.total_weight() / TURBULENCE_GAIN)
    }

    /// Lays a pattern out in the space in which its texture was declared, and then through `to_pattern`.
    fn in_space(&mut self, table: Table, to_pattern: DAffine3, texture: &Declaration) -> Table {
        // pbrt-v3 gives its solid textures the inverse of what its book says.
        let is_inverted = self.is_v3();
        let from_world = if is_inverted { texture.transform.start } else { texture.transform.start.inverse() };
        self.in_world(table, to_pattern * from_world)
    }

    fn in_world(&mut self, table: Table, from_world: DAffine3) -> Table {
        let matrix = from_world * self.placement.read();
        table.with("mapping", "position").placed(if matrix.is_finite() { matrix } else { DAffine3::IDENTITY })
    }

    /// Lays a flat pattern out by its texture's `mapping`, and then through `to_pattern`.
    pub(super) fn on_surface(&mut self, mut table: Table, texture: &Declaration, to_pattern: DMat3) -> Table {
        let given = &texture.parameters;
        let offset = DVec2::new(given.number_or("udelta", 0.0), given.number_or("vdelta", 0.0));
        let mapping = given.text("mapping").unwrap_or("uv");
        if mapping == "planar" {
            let axes = DMat3::from_cols(given.triple_or("v1", DVec3::X), given.triple_or("v2", DVec3::Y), DVec3::ZERO);
            let projection = DAffine3::from_mat3_translation(axes.transpose(), offset.extend(0.0));
            // pbrt-v3 projects the world itself.
            let from_world = if self.is_v3() { DAffine3::IDENTITY } else { texture.transform.start.inverse() };
            return self.in_world(table, DAffine3::from_mat3(to_pattern) * projection * from_world);
        }
        if mapping != "uv" {
            let message = format!("the mapping {} is not supported; texture coordinates are used", quoted(mapping));
            self.warn(texture.source, message);
        }
        let scale = DVec2::new(given.number_or("uscale", 1.0), given.number_or("vscale", 1.0));
        if to_pattern != DMat3::IDENTITY {
            let matrix = DAffine3::from_mat3_translation(DMat3::from_diagonal(scale.extend(1.0)), offset.extend(0.0));
            return table.placed(DAffine3::from_mat3(to_pattern) * matrix);
        }
        if scale != DVec2::ONE {
            table.set("scale", scale);
        }
        if offset != DVec2::ZERO {
            table.set("offset", offset);
        }
        table
    }
}

impl Octaves {
    fn total_weight(self) -> f64 {
        (0..self.count).fold(0.0, |sum, _| 1.0 + self.roughness * sum)
    }
}
