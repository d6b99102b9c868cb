//! The bytes of each part of a scene but its materials.
//!
//! Every struct is taken apart whole, so that a new field cannot be forgotten. Give it a new tag, and as its default
//! the value that renders as before: scenes that do not use it then keep their hashes, and their checkpoints.
//!
//! Tags and defaults are part of the checkpoint format. That is why defaults are written out here: if they followed
//! `Default`, a change there would give two different scenes one hash.

use super::input::{Encode, HashInput, Numbers};
use crate::mesh::Mesh;
use crate::scene::{Background, Beam, Camera, CameraKey, CurveStyle, Environment, ExactShape, Falloff, Key, Light};
use crate::scene::{LightProfile, MaterialId, MeshId, Node, NodeId, PixelFilter, Projection, PunctualLight, Rotation};
use crate::scene::{SceneMesh, Shutter, Sky, SpotCone};
use glam::{DAffine3, DVec3};

impl Encode for PixelFilter {
    fn encode(&self, input: &mut HashInput) {
        input.tag(match self {
            Self::Box => "box",
            Self::Gaussian => "gaussian",
            Self::Tent => "tent",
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
        let Self { from, at, up, projection, aperture, focus, near, far, shift, is_mirrored } = self;
        input.field("from", from);
        input.field("at", at);
        input.field_or("up", up, &DVec3::Y);
        match projection {
            Projection::Perspective { fov } => input.field("fov", fov),
            Projection::Orthographic { height } => input.field("height", height),
            Projection::Panoramic => input.tag("panoramic"),
        }
        input.field_or("aperture", aperture, &0.0_f64);
        input.field("focus", focus);
        input.field_or("near", near, &0.0_f64);
        input.field_or("far", far, &f64::INFINITY);
        input.field_or("shift", &shift.extend(0.0), &DVec3::ZERO);
        input.field_or("is_mirrored", is_mirrored, &false);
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
        let Self { name: _, transform, keys, copies, mesh, material, children, lights, hidden, hidden_from_camera } =
            self;
        input.field_or("transform", transform, &DAffine3::IDENTITY);
        input.field("keys", keys);
        input.field("copies", &copies.as_ref().map(|copies| Numbers::new(copies, size_of::<f64>())));
        input.field("mesh", mesh);
        input.field("material", material);
        input.field("children", children);
        input.field("lights", lights);
        input.field_or("hidden", hidden, &false);
        input.field_or("hidden_from_camera", hidden_from_camera, &false);
    }
}

impl Encode for Key {
    fn encode(&self, input: &mut HashInput) {
        let Self { time, scale, rotation, translation } = self;
        input.field("time", time);
        input.field("scale", scale);
        match rotation {
            Rotation::Angles(degrees) => input.field("angles", degrees),
            Rotation::Quaternion(quaternion) => input.field("quaternion", quaternion),
        }
        input.field("translation", translation);
    }
}

impl Encode for CameraKey {
    fn encode(&self, input: &mut HashInput) {
        let Self { time, camera } = self;
        input.field("time", time);
        input.field("camera", camera);
    }
}

impl Encode for Shutter {
    fn encode(&self, input: &mut HashInput) {
        let Self { time, duration } = self;
        input.field_or("time", time, &0.0_f64);
        input.field_or("duration", duration, &0.0_f64);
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
        let Some(PunctualLight { position, intensity, range, cone, beam }) = &self.as_punctual() else { return };
        input.tag(if cone.is_some() { "spot" } else { "point" });
        input.field("range", range);
        input.field("beam", beam);
        input.field("position", position);
        input.field("direction", &cone.map(|cone| cone.direction));
        input.field("intensity", intensity);
        if let Some(SpotCone { direction: _, inner, outer, falloff }) = cone {
            input.field("inner", inner);
            input.field("outer", outer);
            input.field_or("squared", &(*falloff == Falloff::Squared), &false);
            input.field_or("linear", &(*falloff == Falloff::Linear), &false);
        }
    }
}

impl Encode for Beam {
    fn encode(&self, input: &mut HashInput) {
        let Self { profile, direction, across } = self;
        input.field("profile", profile);
        input.field("direction", direction);
        input.field("across", across);
    }
}

impl Encode for LightProfile {
    fn encode(&self, input: &mut HashInput) {
        let [vertical, horizontal, values] = self.numbers().map(|numbers| Numbers::new(numbers, size_of::<f32>()));
        input.field("vertical", &vertical);
        input.field("horizontal", &horizontal);
        input.field("values", &values);
    }
}

impl Encode for SceneMesh {
    fn encode(&self, input: &mut HashInput) {
        const WIDTH: usize = 4;
        let Self { name: _, mesh, materials, exact } = self;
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
        input.field("exact", exact);
    }
}

impl Encode for ExactShape {
    fn encode(&self, input: &mut HashInput) {
        input.field("points", &Numbers::new(self.points(), size_of::<f32>()));
        input.field("segments", &Numbers::new(self.segments(), size_of::<u32>()));
        input.field("style", &self.style());
        input.field("colors", &Numbers::new(self.colors(), size_of::<f32>()));
    }
}

impl Encode for CurveStyle {
    fn encode(&self, input: &mut HashInput) {
        input.tag(match self {
            Self::Ribbon => "ribbon",
            Self::Tube => "tube",
        });
    }
}
