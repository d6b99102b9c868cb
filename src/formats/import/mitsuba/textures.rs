//! Texture and spectrum plugins.

use super::colors::blackbody_radiance;
use super::document::{Class, Data};
use super::element::numbers;
use super::importer::{Importer, TextureKey};
use super::plugin::Plugin;
use super::records::{Input, Pattern, Role, UvLayout};
use crate::Result;
use crate::formats::import::spectrum::SampledSpectrum;
use crate::formats::import::value::{Table, Value, table};
use glam::{DAffine3, DMat3, DVec3};
use std::path::Path;

/// Takes `v` to `1 - v`. Mitsuba's runs down an image, and ours up.
const FLIP_V: DAffine3 = DAffine3 { matrix3: DMat3::from_diagonal(DVec3::new(1.0, -1.0, 1.0)), translation: DVec3::Y };

impl Importer<'_, '_> {
    pub fn texture(&mut self, texture: Plugin, role: Role, layout: UvLayout) -> Result<Input> {
        let key = TextureKey { texture: texture.id, role, layout };
        if let Some(input) = self.made.textures.get(&key) {
            return Ok(input.clone());
        }
        let input = self.new_texture(texture, role, layout)?;
        self.made.textures.insert(key, input.clone());
        Ok(input)
    }

    fn new_texture(&mut self, texture: Plugin, role: Role, layout: UvLayout) -> Result<Input> {
        let mut part = |name: &str, default: f64| -> Result<Input> {
            Ok(self.optional_input(texture, name, role, layout)?.unwrap_or(Input::grey(default)))
        };
        Ok(match texture.kind() {
            "bitmap" => self.bitmap(texture, layout)?,
            "checkerboard" => {
                let colors = [part("color0", 0.4)?, part("color1", 0.2)?].map(|color| self.color_key(color, texture));
                let to_cells = DAffine3::from_scale(DVec3::new(2.0, 2.0, 1.0)) * to_uv(texture, layout)?;
                Input::texture(texture.hint(), checker(colors, to_cells))
            }
            "gridtexture" => {
                let [ground, line] =
                    [part("color0", 0.2)?, part("color1", 0.4)?].map(|color| self.color_key(color, texture));
                let half_width = texture.number("line_width", 0.01)?.clamp(0.0, 0.5);
                let lines = |axis, ground| -> Result<Table> {
                    Ok(stripes(axis, half_width, [ground, line.clone()], to_uv(texture, layout)?))
                };
                Input::texture(texture.hint(), lines(DVec3::X, lines(DVec3::Y, ground)?.into())?)
            }
            "scale" => {
                let scale = self.constant_or(texture, "scale", 1.0)?;
                match texture.child(Class::Texture) {
                    Some(nested) => self.texture(nested, role, layout)?.times(scale),
                    None => Input::color(self.constant_or(texture, "value", 1.0)? * scale),
                }
            }
            "vertexcolors" => Input { factor: DVec3::ONE, pattern: Pattern::VertexColors },
            "mesh_attribute" if matches!(texture.text("name")?, Some("vertex_color" | "face_color" | "vertex_Col")) => {
                Input { factor: DVec3::splat(texture.number("scale", 1.0)?.max(0.0)), pattern: Pattern::VertexColors }
            }
            "uniform" | "rawconstant" => Input::color(self.constant_or(texture, "value", 1.0)?),
            "srgb" | "srgb_d65" | "d65" => {
                texture.ignore(&["unbounded"]);
                let scale = DVec3::splat(texture.number("scale", 1.0)?);
                match texture.child(Class::Texture) {
                    Some(nested) => self.texture(nested, Role::Surface, layout)?.times(scale),
                    None => Input::color(self.constant_or(texture, "color", 1.0)? * scale),
                }
            }
            "blackbody" => {
                let kelvin = texture.optional_number("temperature")?.ok_or_else(|| texture.lacks("a `temperature`"))?;
                Input::color(blackbody_radiance(kelvin))
            }
            "regular" | "irregular" => {
                let spectrum = sampled_spectrum(texture)?;
                Input::color(role.color_of(&|nanometres| spectrum.at(nanometres)))
            }
            "wireframe" => {
                let interior = part("interior_color", 0.5)?;
                self.replace(texture, "its edges are left out");
                interior
            }
            _ if let Some(nested) = texture.child(Class::Texture) => {
                self.replace(texture, "the first texture in it takes its place");
                self.texture(nested, role, layout)?
            }
            _ => {
                self.replace(texture, "grey takes its place");
                Input::grey(0.5)
            }
        })
    }

    fn bitmap(&mut self, bitmap: Plugin, layout: UvLayout) -> Result<Input> {
        bitmap.ignore(&["format"]);
        let file = bitmap.file(&self.builder.sources)?;
        let hint = Path::new(&file).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        let mut table = table! { "image" => Value::File(file), "encoding" => self.encoding(bitmap)? };
        if bitmap.choice("filter_type", &["bilinear", "nearest", "trilinear", "ewa", "anisotropic"])? == "nearest" {
            table.set("filter", "nearest");
        }
        match self.wrap_mode(bitmap)? {
            "repeat" => {}
            wrap => table.set("wrap", wrap),
        }
        let table = table.placed(FLIP_V * to_uv(bitmap, layout)?);
        let channel = match bitmap.choice("channel", &["", "r", "g", "b", "a", "y"])? {
            "" => return Ok(Input::texture(&hint, table)),
            "r" => "red",
            "g" => "green",
            "b" => "blue",
            "a" => "alpha",
            _ => "luminance",
        };
        // A ramp makes a grey of one channel.
        Ok(Input::texture(
            &hint,
            table! { "type" => "mix", "colors" => [0.0, 1.0], "amount" => table.with("channel", channel) },
        ))
    }

    fn encoding(&mut self, bitmap: Plugin) -> Result<&'static str> {
        // 0 leaves it to the file, and -1 is sRGB, which 2.2 is close to.
        let gamma = bitmap.number("gamma", 0.0)?;
        if ![0.0, -1.0, 1.0, 2.2].contains(&gamma) {
            self.warn(
                bitmap,
                format!("an image's `gamma` of {gamma} is not supported: the nearer of 1 and sRGB is used"),
            );
        }
        Ok(if bitmap.flag("raw", false)? || (gamma > 0.0 && gamma < 1.6) { "linear" } else { "srgb" })
    }

    fn wrap_mode(&mut self, bitmap: Plugin) -> Result<&'static str> {
        let along = |name| {
            let name = if bitmap.has(name) { name } else { "wrap_mode" };
            bitmap.choice(name, &["repeat", "mirror", "clamp", "zero", "black", "one", "white"])
        };
        let (along_u, along_v) = (along("wrap_mode_u")?, along("wrap_mode_v")?);
        if along_u != along_v {
            self.warn(bitmap, "an image cannot wrap in two ways: that along u is used for v too");
        }
        if matches!(along_u, "repeat" | "mirror" | "clamp") {
            return Ok(along_u);
        }
        self.warn(bitmap, format!("the wrap mode `{along_u}` is not supported: the image is clamped"));
        Ok("clamp")
    }
}

/// From our texture coordinates to those at which Mitsuba looks up a texture.
fn to_uv(texture: Plugin, layout: UvLayout) -> Result<DAffine3> {
    let both = texture.number("uvscale", 1.0)?;
    let scale = DVec3::new(texture.number("uscale", both)?, texture.number("vscale", both)?, 1.0);
    let offset = DVec3::new(texture.number("uoffset", 0.0)?, texture.number("voffset", 0.0)?, 0.0);
    let given = texture.transform("to_uv")? * DAffine3::from_translation(offset) * DAffine3::from_scale(scale);
    let flat = DAffine3::from_cols(
        given.x_axis.with_z(0.0),
        given.y_axis.with_z(0.0),
        DVec3::Z,
        given.translation.with_z(0.0),
    );
    Ok(if layout == UvLayout::Upward { flat * FLIP_V } else { flat })
}

fn checker(colors: [Value; 2], to_cells: DAffine3) -> Table {
    table! { "type" => "checker", "colors" => colors }.placed(to_cells)
}

/// Lines at the whole numbers of one coordinate. They are where two rows of unit cells, shifted apart, disagree.
fn stripes(axis: DVec3, half_width: f64, [ground, line]: [Value; 2], to_uv: DAffine3) -> Table {
    let shifted = |shift: f64| DAffine3::from_translation(axis * shift) * DAffine3::from_scale(axis) * to_uv;
    let even = checker([ground.clone(), line.clone()], shifted(-half_width));
    let odd = checker([line, ground], shifted(-half_width));
    checker([even.into(), odd.into()], shifted(half_width))
}

fn sampled_spectrum(spectrum: Plugin) -> Result<SampledSpectrum> {
    if let Some(Data::Sampled(samples)) = spectrum.property("value").map(|property| &property.data) {
        return Ok(samples.clone());
    }
    let list = |name: &str| -> Result<Vec<f64>> {
        let text = spectrum.text(name)?.ok_or_else(|| spectrum.lacks(&format!("`{name}`")))?;
        numbers(text).collect::<Result<_>>().map_err(|error| spectrum.blame(error))
    };
    let values = list("values")?;
    let wavelengths = if spectrum.kind() == "regular" {
        // Mitsuba 2 has the other names.
        let first = spectrum.number("wavelength_min", spectrum.number("lambda_min", 360.0)?)?;
        let last = spectrum.number("wavelength_max", spectrum.number("lambda_max", 830.0)?)?;
        (0..values.len()).map(|index| first + (last - first) * index as f64 / (values.len() - 1) as f64).collect()
    } else {
        list("wavelengths")?
    };
    if wavelengths.len() != values.len() {
        return Err(spectrum.lacks("as many `wavelengths` as `values`"));
    }
    let pairs: Vec<f64> = wavelengths.into_iter().zip(values).flat_map(<[f64; 2]>::from).collect();
    SampledSpectrum::new(&pairs).map_err(|error| spectrum.blame(error))
}
