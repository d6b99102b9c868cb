//! A parameter's value over a surface: a constant, or a texture times a factor.

use super::converter::Converter;
use super::records::{Signal, Texture, Usage, cut};
use crate::Result;
use crate::formats::import::pbrt::declaration::Declaration;
use crate::formats::import::pbrt::parameters::{ParameterType, quoted};
use crate::formats::import::value::{Value, table};
use glam::DVec3;

/// The steps of a ramp that stands for a function, which make it exact for 8-bit values.
const RAMP_STEPS: u32 = 255;

impl Converter<'_, '_> {
    /// A parameter that may be a texture.
    pub(super) fn signal(&mut self, owner: &Declaration, name: &str, usage: Usage, default: f64) -> Result<Signal> {
        if let Some(given) = owner.parameters.find(name, &[ParameterType::Texture]) {
            let texture = self.named_texture(&given.texts[0], usage, owner.moment, given.source)?;
            return Ok(texture.unwrap_or(default.into()));
        }
        Ok(match usage {
            Usage::Color => self.color_or(owner, name, default)?.into(),
            Usage::Number | Usage::Height => owner.parameters.number_or(name, default).into(),
        })
    }

    /// A parameter that may be a texture in pbrt, but not here.
    pub(super) fn constant(&mut self, owner: &Declaration, name: &str, usage: Usage, default: f64) -> Result<DVec3> {
        let signal = self.signal(owner, name, usage, default)?;
        Ok(self.flattened(&signal, owner, name))
    }

    pub(super) fn flattened(&mut self, signal: &Signal, owner: &Declaration, name: &str) -> DVec3 {
        if signal.as_constant().is_none() {
            let kind = quoted(&owner.kind);
            self.warn(owner.source, format!("a texture for `{name}` of {kind} is replaced by about its mean"));
        }
        cut(signal.typical())
    }

    /// The value of a key that takes a colour or a texture.
    pub(super) fn value(&mut self, signal: Signal) -> Value {
        let factor = cut(signal.factor);
        let plain = if factor == DVec3::splat(factor.x) { factor.x.into() } else { Value::from(factor) };
        match signal.texture {
            Some(Texture { mut table, hint, source, .. }) if factor != DVec3::ZERO => {
                if factor != DVec3::ONE {
                    table.set("factor", plain);
                }
                self.builder.texture(&hint, table, source).into()
            }
            _ => plain,
        }
    }

    /// The value of a key that runs from 0 to 1.
    pub(super) fn albedo(&mut self, signal: Signal) -> Value {
        let limited = signal.as_constant().map(|color| color.min(DVec3::ONE).into());
        self.value(limited.unwrap_or(signal))
    }

    /// The value of one of a texture's `colors`. There its `channel` would not count, so a ramp reads it.
    pub(super) fn part(&mut self, signal: Signal) -> Value {
        let has_channel = signal.texture.as_ref().is_some_and(|texture| texture.table.get("channel").is_some());
        if !has_channel {
            return self.value(signal);
        }
        let grey = self.ramp(Signal { factor: DVec3::ONE, ..signal }, [0.0, 1.0].into());
        self.value(grey.scaled(signal.factor))
    }

    /// A function of a number from 0 to 1.
    pub(super) fn mapped(&mut self, signal: Signal, function: impl Fn(f64) -> f64) -> Signal {
        if let Some(number) = signal.as_constant() {
            return function(number.x).into();
        }
        let typical = DVec3::splat(function(signal.typical().x));
        let rounded = |step: u32| (function(f64::from(step) / f64::from(RAMP_STEPS)) * 1e4).round() / 1e4;
        let mut mapped = self.ramp(signal, Value::List((0..=RAMP_STEPS).map(|step| rounded(step).into()).collect()));
        mapped.texture.iter_mut().for_each(|texture| texture.typical = typical);
        mapped
    }

    fn ramp(&mut self, amount: Signal, colors: Value) -> Signal {
        let Some(inner) = amount.texture.clone() else { return amount };
        let table = table! { "type" => "mix", "colors" => colors, "amount" => self.value(amount) };
        Texture { table, ..inner }.into()
    }

    /// Takes each channel from 0 to 1, and no further, to between two `ends`. A ramp reads one channel, so this is the
    /// product of three, each of which leaves the other channels at 1.
    pub(super) fn per_channel(&mut self, signal: &Signal, ends: [f64; 2], owner: &Declaration) -> Signal {
        let mut whole = Signal::from(1.0);
        for (channel, axis) in ["red", "green", "blue"].into_iter().zip(DVec3::AXES) {
            let mut amount = Signal { factor: DVec3::splat(signal.factor.dot(axis)), ..signal.clone() };
            amount.texture.iter_mut().for_each(|texture| texture.table.set("channel", channel));
            let ramp = self.mix(ends.map(|end| (1.0 - axis + axis * end).into()), amount, owner);
            whole = self.product(whole, ramp, owner);
        }
        whole
    }

    /// The value of a surface's colour. pbrt limits it to 1 even where it is a texture with a large factor.
    pub(super) fn surface_color(&mut self, signal: Signal, owner: &Declaration) -> Value {
        let may_exceed = signal.as_constant().is_none() && signal.factor.max_element() > 1.0;
        let limited = if may_exceed { self.per_channel(&signal, [0.0, 1.0], owner) } else { signal };
        self.albedo(limited)
    }

    pub(super) fn product(&mut self, one: Signal, other: Signal, owner: &Declaration) -> Signal {
        let factor = one.factor;
        match (one.texture, other.texture) {
            (Some(first), Some(second)) => {
                let typical = first.typical * second.typical;
                let colors = [self.part(first.into()), self.part(second.into())];
                let texture = Texture::new(table! { "type" => "product", "colors" => colors }, typical, owner);
                Signal { factor: other.factor, texture: Some(texture) }.scaled(factor)
            }
            (first, second) => Signal { factor: other.factor, texture: first.or(second) }.scaled(factor),
        }
    }

    /// `amount` is the share of the second.
    pub(super) fn mix(&mut self, ends: [Signal; 2], amount: Signal, owner: &Declaration) -> Signal {
        let typical = ends[0].typical().lerp(ends[1].typical(), amount.typical().x);
        if ends.iter().chain([&amount]).all(|signal| signal.as_constant().is_some()) {
            return typical.into();
        }
        let colors = ends.map(|end| self.part(end));
        Texture::new(table! { "type" => "mix", "colors" => colors, "amount" => self.albedo(amount) }, typical, owner)
            .into()
    }
}
