//! The properties that may be a number, a colour, a spectrum or a texture.

use super::document::{Class, Data};
use super::importer::Importer;
use super::plugin::Plugin;
use super::records::{Input, Pattern, Role, UvLayout, luminance};
use crate::Result;
use crate::formats::import::spectrum::light_color;
use crate::formats::import::value::{Table, Value, table};
use glam::DVec3;
use std::sync::LazyLock;

/// The straight pieces of a ramp that stands for a curve.
const RAMP_STEPS: u32 = 128;

fn color_value(color: DVec3) -> Value {
    if color == DVec3::splat(color.x) { color.x.into() } else { color.into() }
}

impl Importer<'_, '_> {
    pub fn optional_input(
        &mut self,
        plugin: Plugin,
        name: &str,
        role: Role,
        layout: UvLayout,
    ) -> Result<Option<Input>> {
        static FLAT_LIGHT: LazyLock<DVec3> = LazyLock::new(|| light_color(&|_| 1.0));
        let Some(property) = plugin.property(name) else { return Ok(None) };
        Ok(Some(match property.data {
            Data::Uniform(value) if role == Role::Light => Input::color(*FLAT_LIGHT * value),
            Data::Number(value) | Data::Uniform(value) => Input::grey(value),
            Data::Rgb(color) | Data::Vector(color) => Input::color(color),
            Data::Sampled(ref spectrum) => Input::color(role.color_of(&|nanometres| spectrum.at(nanometres))),
            _ => {
                let texture = plugin.plugin_in(property, Class::Texture);
                self.texture(texture.ok_or_else(|| plugin.mismatch(property, "a colour or a texture"))?, role, layout)?
            }
        }))
    }

    /// A property of a surface.
    pub fn input(&mut self, plugin: Plugin, name: &str, default: f64, layout: UvLayout) -> Result<Input> {
        Ok(self.optional_input(plugin, name, Role::Surface, layout)?.unwrap_or(Input::grey(default)))
    }

    /// A property for which we take no texture.
    pub fn constant(&mut self, plugin: Plugin, name: &str, role: Role) -> Result<Option<DVec3>> {
        let Some(input) = self.optional_input(plugin, name, role, UvLayout::Upward)? else { return Ok(None) };
        if input.as_color().is_none() {
            self.warn(plugin, format!("`{name}` of {plugin} cannot be a texture: an even grey takes its place"));
        }
        Ok(Some(input.usual_color()))
    }

    pub fn constant_or(&mut self, plugin: Plugin, name: &str, default: f64) -> Result<DVec3> {
        Ok(self.constant(plugin, name, Role::Surface)?.unwrap_or(DVec3::splat(default)))
    }

    pub fn constant_number(&mut self, plugin: Plugin, name: &str, default: f64) -> Result<f64> {
        self.constant_or(plugin, name, default).map(luminance)
    }

    /// The value of a key that takes a colour or a texture.
    pub fn color_key(&mut self, input: Input, owner: Plugin) -> Value {
        match input.pattern {
            Pattern::Constant => color_value(input.factor),
            Pattern::VertexColors => {
                self.warn(owner, format!("vertex colours can only give a surface its main colour: {owner} takes grey"));
                color_value(input.usual_color())
            }
            Pattern::Texture { hint, mut table } => {
                if input.factor != DVec3::ONE {
                    table.set("factor", color_value(input.factor));
                }
                self.builder.texture(&hint, table, owner.source()).into()
            }
        }
    }

    /// The value of a key that takes a number or a texture.
    pub fn number_key(&mut self, mut input: Input, owner: Plugin) -> Value {
        input.factor = DVec3::splat(luminance(input.factor));
        if let Pattern::Texture { table, .. } = &mut input.pattern {
            table.set("channel", "luminance");
        }
        self.color_key(input, owner)
    }

    /// The same for a number from 0 to 1.
    pub fn fraction_key(&mut self, input: Input, owner: Plugin) -> Value {
        self.number_key(Input { factor: input.factor.min(DVec3::ONE), ..input }, owner)
    }

    /// The same for a function of such a number.
    pub fn curve_key(&mut self, input: Input, curve: fn(f64) -> f64, owner: Plugin) -> Value {
        if let Some(number) = input.as_number() {
            return curve(number.min(1.0)).into();
        }
        let ramp: Vec<Value> =
            (0..=RAMP_STEPS).map(|step| curve(f64::from(step) / f64::from(RAMP_STEPS)).into()).collect();
        let table = table! { "type" => "mix", "colors" => ramp, "amount" => self.fraction_key(input, owner) };
        self.builder.texture(owner.hint(), table, owner.source()).into()
    }

    /// Sets a material's `color`.
    pub fn set_color(&mut self, material: &mut Table, mut color: Input, owner: Plugin) {
        if let Pattern::VertexColors = color.pattern {
            material.set("vertex_colors", true);
            color.pattern = Pattern::Constant;
        }
        if let Some(constant) = color.as_color() {
            // A spectrum may be a little out of gamut.
            if constant.max_element() > 1.05 {
                self.warn(owner, format!("{owner} has a reflectance over 1, which is cut to 1"));
            }
            color.factor = constant.min(DVec3::ONE);
        }
        material.set("color", self.color_key(color, owner));
    }
}
