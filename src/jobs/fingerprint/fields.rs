//! The bytes of each part of a scene.
//!
//! Every struct is taken apart whole, so that a new field cannot be forgotten. Give it a new tag, and as its default
//! the value that renders as before: scenes that do not use it then keep their hashes, and their checkpoints.
//!
//! Tags and defaults are part of the checkpoint format. That is why defaults are written out here: if they followed
//! `Default`, a change there would give two different scenes one hash.

use super::record::{Encode, Numbers, Record};
use crate::mesh::Mesh;
use crate::picture::Bitmap;
use crate::scene::{Alpha, Background, Camera, Environment, Glass, Light, Material, MaterialId, MeshId, Node, NodeId};
use crate::scene::{Pbr, PixelFilter, Projection, Relief, SceneMesh, Sky, Surface, Texture, Textured, Wrap};
use glam::{Affine2, DAffine3, DVec3, Vec3};

impl Encode for PixelFilter {
    fn encode(&self, record: &mut Record) {
        record.tag(match self {
            Self::Box => "box",
            Self::Gaussian => "gaussian",
        });
    }
}

impl Encode for Background {
    fn encode(&self, record: &mut Record) {
        match self {
            Self::Environment => {}
            Self::Color(color) => record.field("color", color),
            Self::Transparent => record.tag("transparent"),
        }
    }
}

impl Encode for Camera {
    fn encode(&self, record: &mut Record) {
        let Self { from, at, up, projection, aperture, focus } = self;
        record.field("from", from);
        record.field("at", at);
        record.field_or("up", up, &DVec3::Y);
        match projection {
            Projection::Perspective { fov } => record.field("fov", fov),
            Projection::Orthographic { height } => record.field("height", height),
        }
        record.field_or("aperture", aperture, &0.0_f64);
        record.field("focus", focus);
    }
}

/// Texels are left out here and in textures: images are hashed apart, each once.
impl Encode for Environment {
    fn encode(&self, record: &mut Record) {
        let Self { sky, strength, rotate } = self;
        match sky {
            Sky::Color(color) => record.field("color", color),
            Sky::Image(bitmap) => record.field("image", &bitmap.size()),
        }
        record.field_or("strength", strength, &1.0_f32);
        record.field_or("rotate", rotate, &0.0_f32);
    }
}

impl Encode for Node {
    fn encode(&self, record: &mut Record) {
        let Self { name: _, transform, copies, mesh, material, children, lights, hidden, hidden_from_camera } = self;
        record.field_or("transform", transform, &DAffine3::IDENTITY);
        record.field("copies", &copies.as_ref().map(|copies| Numbers::new(copies, size_of::<f64>())));
        record.field("mesh", mesh);
        record.field("material", material);
        record.field("children", children);
        record.field("lights", lights);
        record.field_or("hidden", hidden, &false);
        record.field_or("hidden_from_camera", hidden_from_camera, &false);
    }
}

macro_rules! encode_ids {
    ($($id:ty),*) => {$(
        impl Encode for $id {
            fn encode(&self, record: &mut Record) {
                self.0.encode(record);
            }
        }
    )*};
}

encode_ids!(NodeId, MeshId, MaterialId);

impl Encode for Light {
    fn encode(&self, record: &mut Record) {
        match self {
            Self::Sun { direction, irradiance, angle } => {
                record.tag("sun");
                record.field("direction", direction);
                record.field("irradiance", irradiance);
                record.field_or("angle", angle, &0.0_f32);
            }
            Self::Point { position, intensity } => {
                record.tag("point");
                record.field("position", position);
                record.field("intensity", intensity);
            }
            Self::Spot { position, direction, intensity, inner, outer } => {
                record.tag("spot");
                record.field("position", position);
                record.field("direction", direction);
                record.field("intensity", intensity);
                record.field("inner", inner);
                record.field("outer", outer);
            }
        }
    }
}

impl Encode for SceneMesh {
    fn encode(&self, record: &mut Record) {
        const WIDTH: usize = 4;
        let Self { name: _, mesh, materials } = self;
        let Mesh { origin, positions, triangles, normals, uvs, tangents, colors, slots } = mesh;
        record.field_or("origin", origin, &DVec3::ZERO);
        record.field("positions", &Numbers::new(positions, WIDTH));
        record.field("triangles", &Numbers::new(triangles, WIDTH));
        record.field("normals", &Numbers::new(normals, WIDTH));
        record.field("uvs", &Numbers::new(uvs, WIDTH));
        record.field("tangents", &Numbers::new(tangents, WIDTH));
        record.field("colors", &Numbers::new(colors, WIDTH));
        record.field("slots", &Numbers::new(slots, WIDTH));
        record.field("materials", materials);
    }
}

impl Encode for Material {
    fn encode(&self, record: &mut Record) {
        let Self { name: _, surface, color, vertex_colors, emission, emits_both_ways } = self;
        record.field("surface", surface);
        record.field("color", color);
        record.field_or("vertex_colors", vertex_colors, &false);
        record.field_or("emission", emission, &Textured::from(Vec3::ZERO));
        record.field_or("emits_both_ways", emits_both_ways, &false);
    }
}

impl Encode for Surface {
    fn encode(&self, record: &mut Record) {
        match self {
            Self::Diffuse => record.tag("diffuse"),
            Self::Metal { roughness } => {
                record.tag("metal");
                record.field_or("roughness", roughness, &0.0_f32);
            }
            Self::Glass(Glass { ior, roughness, absorption }) => {
                record.tag("glass");
                record.field_or("ior", ior, &1.5_f32);
                record.field_or("roughness", roughness, &0.0_f32);
                record.field_or("absorption", absorption, &Vec3::ZERO);
            }
            Self::Pbr(pbr) => {
                record.tag("pbr");
                pbr.encode(record);
            }
            Self::ShadowCatcher => record.tag("shadow_catcher"),
        }
    }
}

impl Encode for Pbr {
    fn encode(&self, record: &mut Record) {
        let Self {
            metallic,
            roughness,
            ior,
            specular,
            transmission,
            volume,
            coat,
            coat_roughness,
            relief,
            alpha,
            opacity,
        } = self;
        let plain = Textured::<f32>::from;
        record.field_or("metallic", metallic, &plain(0.0));
        record.field_or("roughness", roughness, &plain(0.5));
        record.field_or("ior", ior, &1.5_f32);
        record.field_or("specular", specular, &1.0_f32);
        record.field_or("transmission", transmission, &plain(0.0));
        record.field("volume", volume);
        record.field_or("coat", coat, &plain(0.0));
        record.field_or("coat_roughness", coat_roughness, &plain(0.0));
        record.field("relief", relief);
        record.field("alpha", alpha);
        record.field_or("opacity", opacity, &plain(1.0));
    }
}

impl Encode for Relief {
    fn encode(&self, record: &mut Record) {
        match self {
            Self::Normals { map, strength } => {
                record.field("normals", map);
                record.field_or("strength", strength, &1.0_f32);
            }
            Self::Bump { map, strength } => {
                record.field("bump", map);
                record.field_or("strength", strength, &1.0_f32);
            }
        }
    }
}

impl Encode for Alpha {
    fn encode(&self, record: &mut Record) {
        match self {
            Self::Opaque => {}
            Self::Mask(threshold) => record.field("mask", threshold),
            Self::Blend => record.tag("blend"),
        }
    }
}

impl<T: Encode> Encode for Textured<T> {
    fn encode(&self, record: &mut Record) {
        let Self { value, texture } = self;
        record.field("value", value);
        record.field("texture", texture);
    }
}

impl Encode for Texture {
    fn encode(&self, record: &mut Record) {
        let Self { bitmap, transform, wrap: [wrap_u, wrap_v], channel } = self;
        record.field("image", &bitmap.size());
        record.field_or("transform", transform, &Affine2::IDENTITY);
        record.field("wrap_u", wrap_u);
        record.field("wrap_v", wrap_v);
        record.field_or("channel", &(*channel as u64), &0_u64);
    }
}

impl Encode for Wrap {
    fn encode(&self, record: &mut Record) {
        match self {
            Self::Repeat => {}
            Self::Mirror => record.tag("mirror"),
            Self::Clamp => record.tag("clamp"),
        }
    }
}

impl Encode for Bitmap {
    fn encode(&self, record: &mut Record) {
        // The second texel starts after the channels of the first.
        let channels = self.index(1, 0);
        let values = self.size().as_u64vec2().element_product() as usize * channels;
        let width = self.bytes().len().checked_div(values).unwrap_or(1);
        record.field("size", &self.size());
        record.field("channels", &(channels as u32));
        record.field("bytes_per_value", &(width as u32));
        record.field("values", &Numbers::new(self.bytes(), width));
    }
}
