//! The bytes of materials and media, by the rules in [`super::fields`].

use super::input::{Encode, HashInput, Numbers};
use crate::scene::{
    Alpha, Anisotropy, Coating, ComplexIor, Conductor, Distribution, Glass, Hair, Iridescence, Material, MaterialMix,
};
use crate::scene::{Medium, Pbr, Subsurface, Surface, Textured, VoxelGrid};
use glam::Vec3;

impl Encode for Material {
    fn encode(&self, input: &mut HashInput) {
        let Self {
            name: _,
            surface,
            distribution,
            color,
            vertex_colors,
            emission,
            emits_both_ways,
            single_sided,
            unlit,
            relief,
            relief_shadowing,
            alpha,
            opacity,
            back,
            medium,
        } = self;
        input.field("surface", surface);
        input.field_or("beckmann", &(*distribution == Distribution::Beckmann), &false);
        input.field("color", color);
        input.field_or("vertex_colors", vertex_colors, &false);
        input.field_or("emission", emission, &Textured::from(Vec3::ZERO));
        input.field_or("emits_both_ways", emits_both_ways, &false);
        input.field_or("single_sided", single_sided, &false);
        input.field_or("unlit", unlit, &false);
        input.field("relief", relief);
        input.field_or("relief_shadowing", relief_shadowing, &false);
        input.field("alpha", alpha);
        input.field_or("opacity", opacity, &Textured::from(1.0_f32));
        input.field("back", back);
        input.field("medium", medium);
    }
}

impl Encode for Surface {
    fn encode(&self, input: &mut HashInput) {
        match self {
            Self::Diffuse => input.tag("diffuse"),
            Self::Metal { roughness } => {
                input.tag("metal");
                input.field_or("roughness", roughness, &0.0_f32);
            }
            Self::Glass(Glass { ior, roughness, absorption, priority, dispersion, has_fixed_ratio, is_thin }) => {
                input.tag("glass");
                input.field_or("ior", ior, &1.5_f32);
                input.field_or("roughness", roughness, &0.0_f32);
                input.field_or("absorption", absorption, &Vec3::ZERO);
                input.field_or("priority", &priority.cast_unsigned(), &0_u32);
                input.field_or("dispersion", dispersion, &0.0_f32);
                input.field_or("has_fixed_ratio", has_fixed_ratio, &false);
                input.field_or("is_thin", is_thin, &false);
            }
            Self::Pbr(pbr) => {
                input.tag("pbr");
                pbr.encode(input);
            }
            Self::ShadowCatcher => input.tag("shadow_catcher"),
            Self::Conductor(conductor) => input.field("conductor", &**conductor),
            Self::CoatedDiffuse(coating) => input.field("coated_diffuse", &**coating),
            Self::Subsurface(subsurface) => input.field("subsurface", subsurface),
            Self::Hair(hair) => input.field("hair", hair),
            Self::Mix(mix) => input.field("mix", &**mix),
            Self::Invisible => input.tag("invisible"),
        }
    }
}

impl Encode for Pbr {
    fn encode(&self, input: &mut HashInput) {
        let Self {
            metallic,
            roughness,
            ior,
            specular,
            specular_texture,
            specular_color,
            transmission,
            volume,
            priority,
            coat,
            coat_roughness,
            coat_relief,
            dispersion,
            sheen,
            sheen_roughness,
            anisotropy,
            iridescence,
            diffuse_transmission,
            diffuse_transmission_color,
            retroreflection,
        } = self;
        let plain = Textured::<f32>::from;
        input.field_or("metallic", metallic, &plain(0.0));
        input.field_or("roughness", roughness, &plain(0.5));
        input.field_or("ior", ior, &1.5_f32);
        input.field_or("specular", specular, &1.0_f32);
        input.field("specular_texture", specular_texture);
        input.field_or("specular_color", specular_color, &Textured::from(Vec3::ONE));
        input.field_or("transmission", transmission, &plain(0.0));
        input.field("volume", volume);
        input.field_or("priority", &priority.cast_unsigned(), &0_u32);
        input.field_or("coat", coat, &plain(0.0));
        input.field_or("coat_roughness", coat_roughness, &plain(0.0));
        input.field("coat_relief", coat_relief);
        input.field_or("dispersion", dispersion, &0.0_f32);
        input.field_or("sheen", sheen, &Textured::from(Vec3::ZERO));
        input.field_or("sheen_roughness", sheen_roughness, &plain(0.5));
        input.field("anisotropy", anisotropy);
        input.field("iridescence", iridescence);
        input.field_or("diffuse_transmission", diffuse_transmission, &plain(0.0));
        input.field_or("diffuse_transmission_color", diffuse_transmission_color, &Textured::from(Vec3::ONE));
        input.field_or("retroreflection", retroreflection, &plain(0.0));
    }
}

impl Encode for Anisotropy {
    fn encode(&self, input: &mut HashInput) {
        let Self { strength, rotation, directions } = self;
        input.field_or("strength", strength, &Textured::from(0.0_f32));
        input.field_or("rotation", rotation, &0.0_f32);
        input.field("directions", directions);
    }
}

impl Encode for Iridescence {
    fn encode(&self, input: &mut HashInput) {
        let Self { strength, ior, thickness: [least, most], thickness_texture } = self;
        input.field_or("strength", strength, &Textured::from(0.0_f32));
        input.field_or("ior", ior, &1.3_f32);
        input.field_or("least_thickness", least, &100.0_f32);
        input.field_or("most_thickness", most, &400.0_f32);
        input.field("thickness_texture", thickness_texture);
    }
}

impl Encode for Conductor {
    fn encode(&self, input: &mut HashInput) {
        let Self { ior, roughness, anisotropy, coating } = self;
        if let Some(ComplexIor { eta, k }) = ior {
            input.field("eta", eta);
            input.field("k", k);
        }
        input.field("roughness", roughness);
        input.field("anisotropy", anisotropy);
        input.field("coating", coating);
    }
}

impl Encode for Coating {
    fn encode(&self, input: &mut HashInput) {
        let Self { ior, roughness, absorption, keeps_color } = self;
        input.field("ior", ior);
        input.field("roughness", roughness);
        input.field("absorption", absorption);
        input.field("keeps_color", keeps_color);
    }
}

impl Encode for Subsurface {
    fn encode(&self, input: &mut HashInput) {
        let Self { distance, ior, roughness } = self;
        input.field("distance", distance);
        input.field("ior", ior);
        input.field("roughness", roughness);
    }
}

impl Encode for Hair {
    fn encode(&self, input: &mut HashInput) {
        let Self { absorption, roughness, radial_roughness, ior, tilt } = self;
        input.field("absorption", absorption);
        input.field("roughness", roughness);
        input.field("radial_roughness", radial_roughness);
        input.field("ior", ior);
        input.field("tilt", tilt);
    }
}

impl Encode for MaterialMix {
    fn encode(&self, input: &mut HashInput) {
        let Self { materials: [first, second], amount } = self;
        input.field("first", first);
        input.field("second", second);
        input.field("amount", amount);
    }
}

impl Encode for Alpha {
    fn encode(&self, input: &mut HashInput) {
        match self {
            Self::Opaque => {}
            Self::Mask(threshold) => input.field("mask", threshold),
            Self::Blend => input.tag("blend"),
        }
    }
}

/// Voxels are left out here: grids are hashed apart, each once.
impl Encode for Medium {
    fn encode(&self, input: &mut HashInput) {
        let Self { density, color, anisotropy, emission, density_grid, color_grid, emission_grid, grid_transform } =
            self;
        input.field("density", density);
        input.field("color", color);
        input.field("anisotropy", anisotropy);
        input.field("emission", emission);
        input.field("density_grid", &density_grid.is_some());
        input.field("color_grid", &color_grid.is_some());
        input.field("emission_grid", &emission_grid.is_some());
        input.field("grid_transform", grid_transform);
    }
}

impl Encode for VoxelGrid {
    fn encode(&self, input: &mut HashInput) {
        let [bricks, values] = self.words();
        input.field("size", &self.size());
        input.field("channels", &(self.channels() as u32));
        input.field("to_file", &self.to_file());
        input.field("bricks", &Numbers::new(bricks, size_of::<u32>()));
        input.field("values", &Numbers::new(values, size_of::<u32>()));
    }
}
