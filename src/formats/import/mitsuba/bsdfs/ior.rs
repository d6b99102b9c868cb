//! Indices of refraction.

use crate::Result;
use crate::formats::import::mitsuba::document::Data;
use crate::formats::import::mitsuba::plugin::Plugin;

pub const AIR: f64 = 1.000_277;
pub const BK7: f64 = 1.5046;
pub const POLYPROPYLENE: f64 = 1.49;
pub const AMBER: f64 = 1.55;

/// The names that a scene may use, with their indices at 589 nm.
const NAMED: [(&str, f64); 23] = [
    ("acetone", 1.36),
    ("acrylic glass", 1.49),
    ("air", AIR),
    ("amber", AMBER),
    ("benzene", 1.501),
    ("bk7", BK7),
    ("bromine", 1.661),
    ("carbon dioxide", 1.000_45),
    ("carbon tetrachloride", 1.461),
    ("diamond", 2.419),
    ("ethanol", 1.361),
    ("fused quartz", 1.458),
    ("glycerol", 1.4729),
    ("helium", 1.000_036),
    ("hydrogen", 1.000_132),
    ("pet", 1.575),
    ("polypropylene", POLYPROPYLENE),
    ("pyrex", 1.47),
    ("silicone oil", 1.520_45),
    ("sodium chloride", 1.544),
    ("vacuum", 1.0),
    ("water", 1.333),
    ("water ice", 1.31),
];

pub fn ior(plugin: Plugin, name: &str, default: f64) -> Result<f64> {
    let Some(property) = plugin.property(name) else { return Ok(default) };
    let index = match &property.data {
        Data::Number(index) | Data::Uniform(index) => Some(*index),
        Data::Text(text) => NAMED.iter().find(|(known, _)| text.eq_ignore_ascii_case(known)).map(|&(_, index)| index),
        _ => None,
    };
    index
        .filter(|&index| index > 0.0)
        .ok_or_else(|| plugin.mismatch(property, "a number above 0, or a name such as `water`"))
}

/// That inside over that outside, which is air by default.
pub fn relative_ior(plugin: Plugin, default_inside: f64) -> Result<f64> {
    Ok(ior(plugin, "int_ior", default_inside)? / ior(plugin, "ext_ior", AIR)?)
}
