//! The elements that hold a colour or a spectrum.

use super::document::Data;
use super::element::{Element, expected, number, numbers, one_or_three};
use crate::Result;
use crate::formats::import::spectrum::{SampledSpectrum, light_color};
use crate::picture::color::srgb_to_linear;
use crate::scene::planck;
use glam::DVec3;

/// 2hc², which makes Planck's law give watts per square metre, steradian and nanometre.
const FIRST_RADIATION_CONSTANT: f64 = 1.191_042_972e20;

/// One number, three, or `#rrggbb`.
pub fn rgb(text: &str) -> Result<DVec3> {
    let Some(digits) = text.trim_ascii().strip_prefix('#') else { return one_or_three(text) };
    let code = u32::from_str_radix(digits, 16).ok().filter(|_| digits.len() == 6);
    let [_, red, green, blue] = code.ok_or_else(|| expected("`#rrggbb`", text))?.to_be_bytes().map(f64::from);
    Ok(DVec3::new(red, green, blue) / 255.0)
}

pub fn srgb(text: &str) -> Result<DVec3> {
    Ok(rgb(text)?.map(|code| srgb_to_linear(code as f32).into()))
}

/// One number, or `wavelength:value` pairs. Mitsuba 0.6 also takes a colour.
pub fn spectrum(text: &str) -> Result<Data> {
    if text.contains(':') {
        Ok(Data::Sampled(SampledSpectrum::new(&numbers(text).collect::<Result<Vec<_>>>()?)?))
    } else if let Ok(value) = number(text) {
        Ok(Data::Uniform(value))
    } else {
        rgb(text).map(Data::Rgb)
    }
}

/// Mitsuba 0.6's `<blackbody>`.
pub fn blackbody(element: Element) -> Result<DVec3> {
    let kelvin = number(element.text("temperature")?.trim_ascii().trim_end_matches(['k', 'K']))?;
    Ok(blackbody_radiance(kelvin) * element.number_or("scale", 1.0)?)
}

pub fn blackbody_radiance(kelvin: f64) -> DVec3 {
    light_color(&|nanometres| FIRST_RADIATION_CONSTANT * planck(nanometres, kelvin.max(1.0)))
}
