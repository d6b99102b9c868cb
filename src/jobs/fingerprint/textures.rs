//! The bytes of textures and images, by the rules in [`super::fields`].

use super::input::{Encode, HashInput, Numbers};
use crate::picture::Bitmap;
use crate::scene::{
    Mapping, Noise, Pattern, Relief, Texture, TextureEncoding, TextureFilter, TextureMix, Textured, UvSet, Wrap,
};
use glam::Affine2;

impl Encode for Relief {
    fn encode(&self, input: &mut HashInput) {
        match self {
            Self::Normals { map, strength } => {
                input.field("normals", map);
                input.field_or("strength", strength, &1.0_f32);
            }
            Self::Bump { map, strength } => {
                input.field("bump", map);
                input.field_or("strength", strength, &1.0_f32);
            }
        }
    }
}

impl<T: Encode> Encode for Textured<T> {
    fn encode(&self, input: &mut HashInput) {
        let Self { value, texture } = self;
        input.field("value", value);
        input.field("texture", texture);
    }
}

impl Encode for Texture {
    fn encode(&self, input: &mut HashInput) {
        let Self { pattern, mapping, transform, wrap: [wrap_u, wrap_v], channel, filter, encoding, uv_set } = self;
        pattern.encode(input);
        input.field("mapping", mapping);
        input.field_or("transform", transform, &Affine2::IDENTITY);
        input.field("wrap_u", wrap_u);
        input.field("wrap_v", wrap_v);
        input.field_or("channel", &(*channel as u64), &0_u64);
        input.field_or("nearest", &(*filter == TextureFilter::Nearest), &false);
        input.field_or("srgb", &(*encoding == TextureEncoding::Srgb), &false);
        input.field_or("linear", &(*encoding == TextureEncoding::Linear), &false);
        input.field_or("second_uvs", &(*uv_set == UvSet::Second), &false);
    }
}

impl Encode for Pattern {
    fn encode(&self, input: &mut HashInput) {
        match self {
            Self::Image(bitmap) => input.field("image", &bitmap.size()),
            Self::Checker => input.tag("checker"),
            Self::Noise(noise) => input.field("noise", noise),
            Self::Gradient => input.tag("gradient"),
            Self::RadialGradient => input.tag("radial_gradient"),
            Self::Mix(mix) => input.field("mix", mix),
            Self::Product(factors) => {
                input.field("first_factor", &factors[0]);
                input.field("second_factor", &factors[1]);
            }
        }
    }
}

impl Encode for Noise {
    fn encode(&self, input: &mut HashInput) {
        let Self { octaves, roughness, is_turbulent } = self;
        input.field("octaves", octaves);
        input.field("roughness", roughness);
        input.field("is_turbulent", is_turbulent);
    }
}

impl Encode for TextureMix {
    fn encode(&self, input: &mut HashInput) {
        let Self { colors, amount } = self;
        input.field("colors", colors);
        input.field("amount", amount);
    }
}

impl Encode for Mapping {
    fn encode(&self, input: &mut HashInput) {
        match self {
            Self::Uv => {}
            Self::Position(to_texture) => input.field("position", &**to_texture),
            Self::Planes(to_texture) => input.field("planes", &**to_texture),
        }
    }
}

impl Encode for Wrap {
    fn encode(&self, input: &mut HashInput) {
        match self {
            Self::Repeat => {}
            Self::Mirror => input.tag("mirror"),
            Self::Clamp => input.tag("clamp"),
        }
    }
}

impl Encode for Bitmap {
    fn encode(&self, input: &mut HashInput) {
        // The second texel starts after the channels of the first.
        let channels = self.index(1, 0);
        let values = self.size().as_u64vec2().element_product() as usize * channels;
        let width = self.bytes().len().checked_div(values).unwrap_or(1);
        input.field("size", &self.size());
        input.field("channels", &(channels as u32));
        input.field("bytes_per_value", &(width as u32));
        input.field("values", &Numbers::new(self.bytes(), width));
    }
}
