//! The bytes of each part of a scene.
//!
//! Every struct is taken apart whole, so that a new field cannot be forgotten. Give it a new tag, and as its default
//! the value that renders as before: scenes that do not use it then keep their hashes, and their checkpoints.
//!
//! Tags and defaults are part of the checkpoint format. That is why defaults are written out here: if they followed
//! `Default`, a change there would give two different scenes one hash.

use super::input::{Encode, HashInput, Numbers};
use crate::mesh::Mesh;
use crate::picture::Bitmap;
use crate::scene::{Alpha, Background, Camera, Environment, Glass, Light, Material, MaterialId, MeshId, Node, NodeId};
use crate::scene::{Falloff, PunctualLight, SpotCone, TextureFilter, UvSet};
use crate::scene::{Pbr, PixelFilter, Projection, Relief, SceneMesh, Sky, Surface, Texture, Textured, Wrap};
use glam::{Affine2, DAffine3, DVec3, Vec3};

impl Encode for PixelFilter {
    fn encode(&self, input: &mut HashInput) {
        input.tag(match self {
            Self::Box => "box",
            Self::Gaussian => "gaussian",
        });
    }
}

impl Encode for Background {
    fn encode(&self, input: &mut HashInput) {
        match self {
            Self::Environment => {}
            Self::Color(color) => input.field("color", color),
            Self::Transparent => input.tag("transparent"),
        }
    }
}

impl Encode for Camera {
    fn encode(&self, input: &mut HashInput) {
        let Self { from, at, up, projection, aperture, focus, near, far } = self;
        input.field("from", from);
        input.field("at", at);
        input.field_or("up", up, &DVec3::Y);
        match projection {
            Projection::Perspective { fov } => input.field("fov", fov),
            Projection::Orthographic { height } => input.field("height", height),
        }
        input.field_or("aperture", aperture, &0.0_f64);
        input.field("focus", focus);
        input.field_or("near", near, &0.0_f64);
        input.field_or("far", far, &f64::INFINITY);
    }
}

/// Texels are left out here and in textures: images are hashed apart, each once.
impl Encode for Environment {
    fn encode(&self, input: &mut HashInput) {
        let Self { sky, strength, rotate } = self;
        match sky {
            Sky::Color(color) => input.field("color", color),
            Sky::Image(bitmap) => input.field("image", &bitmap.size()),
        }
        input.field_or("strength", strength, &1.0_f32);
        input.field_or("rotate", rotate, &0.0_f32);
    }
}

impl Encode for Node {
    fn encode(&self, input: &mut HashInput) {
        let Self { name: _, transform, copies, mesh, material, children, lights, hidden, hidden_from_camera } = self;
        input.field_or("transform", transform, &DAffine3::IDENTITY);
        input.field("copies", &copies.as_ref().map(|copies| Numbers::new(copies, size_of::<f64>())));
        input.field("mesh", mesh);
        input.field("material", material);
        input.field("children", children);
        input.field("lights", lights);
        input.field_or("hidden", hidden, &false);
        input.field_or("hidden_from_camera", hidden_from_camera, &false);
    }
}

macro_rules! encode_ids {
    ($($id:ty),*) => {$(
        impl Encode for $id {
            fn encode(&self, input: &mut HashInput) {
                self.0.encode(input);
            }
        }
    )*};
}

encode_ids!(NodeId, MeshId, MaterialId);

impl Encode for Light {
    fn encode(&self, input: &mut HashInput) {
        if let Self::Sun { direction, irradiance, angle } = self {
            input.tag("sun");
            input.field("direction", direction);
            input.field("irradiance", irradiance);
            input.field_or("angle", angle, &0.0_f32);
        }
        let Some(PunctualLight { position, intensity, range, cone }) = &self.as_punctual() else { return };
        input.tag(if cone.is_some() { "spot" } else { "point" });
        input.field("range", range);
        input.field("position", position);
        input.field("direction", &cone.map(|cone| cone.direction));
        input.field("intensity", intensity);
        if let Some(SpotCone { direction: _, inner, outer, falloff }) = cone {
            input.field("inner", inner);
            input.field("outer", outer);
            input.field_or("squared", &(*falloff == Falloff::Squared), &false);
        }
    }
}

impl Encode for SceneMesh {
    fn encode(&self, input: &mut HashInput) {
        const WIDTH: usize = 4;
        let Self { name: _, mesh, materials } = self;
        let Mesh { origin, positions, triangles, normals, uvs, second_uvs, tangents, colors, slots } = mesh;
        input.field_or("origin", origin, &DVec3::ZERO);
        input.field("positions", &Numbers::new(positions, WIDTH));
        input.field("triangles", &Numbers::new(triangles, WIDTH));
        input.field("normals", &Numbers::new(normals, WIDTH));
        input.field("uvs", &Numbers::new(uvs, WIDTH));
        input.field("second_uvs", &Numbers::new(second_uvs, WIDTH));
        input.field("tangents", &Numbers::new(tangents, WIDTH));
        input.field("colors", &Numbers::new(colors, WIDTH));
        input.field("slots", &Numbers::new(slots, WIDTH));
        input.field("materials", materials);
    }
}

impl Encode for Material {
    fn encode(&self, input: &mut HashInput) {
        let Self { name: _, surface, color, vertex_colors, emission, emits_both_ways, single_sided, unlit } = self;
        input.field("surface", surface);
        input.field("color", color);
        input.field_or("vertex_colors", vertex_colors, &false);
        input.field_or("emission", emission, &Textured::from(Vec3::ZERO));
        input.field_or("emits_both_ways", emits_both_ways, &false);
        input.field_or("single_sided", single_sided, &false);
        input.field_or("unlit", unlit, &false);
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
            Self::Glass(Glass { ior, roughness, absorption, priority }) => {
                input.tag("glass");
                input.field_or("ior", ior, &1.5_f32);
                input.field_or("roughness", roughness, &0.0_f32);
                input.field_or("absorption", absorption, &Vec3::ZERO);
                input.field_or("priority", &priority.cast_unsigned(), &0_u32);
            }
            Self::Pbr(pbr) => {
                input.tag("pbr");
                pbr.encode(input);
            }
            Self::ShadowCatcher => input.tag("shadow_catcher"),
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
            relief,
            alpha,
            opacity,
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
        input.field("relief", relief);
        input.field("alpha", alpha);
        input.field_or("opacity", opacity, &plain(1.0));
    }
}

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

impl Encode for Alpha {
    fn encode(&self, input: &mut HashInput) {
        match self {
            Self::Opaque => {}
            Self::Mask(threshold) => input.field("mask", threshold),
            Self::Blend => input.tag("blend"),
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
        let Self { bitmap, transform, wrap: [wrap_u, wrap_v], channel, filter, uv_set } = self;
        input.field("image", &bitmap.size());
        input.field_or("transform", transform, &Affine2::IDENTITY);
        input.field("wrap_u", wrap_u);
        input.field("wrap_v", wrap_v);
        input.field_or("channel", &(*channel as u64), &0_u64);
        input.field_or("nearest", &(*filter == TextureFilter::Nearest), &false);
        input.field_or("second_uvs", &(*uv_set == UvSet::Second), &false);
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
