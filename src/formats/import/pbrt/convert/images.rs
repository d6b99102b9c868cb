//! Image textures.

use super::converter::Converter;
use super::records::{Signal, Texture, Usage};
use crate::Result;
use crate::formats::import::pbrt::declaration::Declaration;
use crate::formats::import::pbrt::parameters::quoted;
use crate::formats::import::value::{Table, Value, table};
use glam::{DMat3, DVec3};

/// A normal map whose green points the other way. A ramp reads one channel, so it is a product of one for each.
pub fn with_green_inverted(image: &Table) -> Table {
    let ramp = |channel: &str, colors: [DVec3; 2]| {
        table! { "type" => "mix", "colors" => colors, "amount" => image.clone().with("channel", channel) }
    };
    let product = |colors: [Table; 2]| table! { "type" => "product", "colors" => colors };
    let red = ramp("red", [1.0 - DVec3::X, DVec3::ONE]);
    let green = ramp("green", [DVec3::ONE, 1.0 - DVec3::Y]);
    let blue = ramp("blue", [1.0 - DVec3::Z, DVec3::ONE]);
    product([product([red, green]), blue])
}

impl Converter<'_, '_> {
    pub(super) fn image_texture(&mut self, texture: &Declaration, usage: Usage) -> Result<Signal> {
        let given = &texture.parameters;
        given.ignore(&["maxanisotropy", "trilinear"]);
        let Some(name) = given.text("filename") else {
            return self.malformed(texture.source, "an `imagemap` needs a `filename`");
        };
        if self.is_v3() && !self.builder.sources.resolve(name).exists() {
            given.ignore_all();
            self.warn(texture.source, format!("the missing image {} is replaced by grey", quoted(name)));
            return Ok(0.5.into());
        }
        let is_srgb = self.is_srgb(texture, name);
        let encoding = if is_srgb { "srgb" } else { "linear" };
        let mut image = table! { "image" => Value::File(name.into()), "encoding" => encoding };
        if given.text("filter") == Some("point") {
            image.set("filter", "nearest");
        }
        self.set_wrap(&mut image, texture);
        let typical = if usage == Usage::Color { 0.5 } else { self.set_channel(&mut image, name, is_srgb) };
        let image = self.on_surface(image, texture, DMat3::IDENTITY);
        let signal = Signal::from(Texture::new(image, DVec3::splat(typical), texture));
        let signal = signal.scaled(given.number_or("scale", 1.0));
        Ok(if given.bool_or("invert", false) { self.inverted(signal, usage, texture) } else { signal })
    }

    fn is_srgb(&mut self, texture: &Declaration, name: &str) -> bool {
        let given = &texture.parameters;
        if self.is_v3() || given.has("gamma") {
            return given.bool_or("gamma", true);
        }
        let encoding = given.text("encoding").unwrap_or("sRGB");
        // pbrt-v4 reads all other formats of 8 bits as sRGB, whatever it is told.
        if !name.to_ascii_lowercase().ends_with(".png") {
            return true;
        }
        let gamma = encoding.strip_prefix("gamma").and_then(|number| number.trim().parse::<f64>().ok());
        let is_srgb = encoding != "linear" && gamma.is_none_or(|gamma| gamma > 1.5);
        if !matches!(encoding, "sRGB" | "linear") && !matches!(gamma, Some(1.0 | 2.2)) {
            let nearest = if is_srgb { "sRGB" } else { "linear" };
            self.warn(texture.source, format!("the encoding {} is taken as {nearest}", quoted(encoding)));
        }
        is_srgb
    }

    fn set_wrap(&mut self, image: &mut Table, texture: &Declaration) {
        let wrap = texture.parameters.text("wrap").unwrap_or("repeat");
        if wrap != "repeat" {
            image.set("wrap", "clamp");
        }
        if !matches!(wrap, "repeat" | "clamp") {
            self.warn(texture.source, format!("the wrap mode {} is replaced by `clamp`", quoted(wrap)));
        }
    }

    /// Picks the channel that holds an image's number, and gives its mean.
    fn set_channel(&self, image: &mut Table, name: &str, is_srgb: bool) -> f64 {
        let Some(survey) = self.surveys.get(name) else { return 0.5 };
        let mean = if is_srgb { survey.mean_color } else { survey.mean_data }.as_dvec4();
        if survey.has_cut_outs && !self.is_v3() {
            image.set("channel", "alpha");
            return mean.w;
        }
        if !survey.is_grey {
            image.set("channel", if self.is_v3() { "luminance" } else { "mean" });
        }
        mean.truncate().element_sum() / 3.0
    }

    /// One less the signal.
    fn inverted(&mut self, signal: Signal, usage: Usage, texture: &Declaration) -> Signal {
        if usage != Usage::Color || signal.as_constant().is_some() {
            return self.mix([1.0.into(), 0.0.into()], signal, texture);
        }
        self.per_channel(&signal, [1.0, 0.0], texture)
    }
}
