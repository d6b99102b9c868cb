//! `KHR_lights_punctual`.

use super::document::{GltfDocument, missing_object};
use crate::Result;
use crate::scene::Light;
use glam::{DVec3, Vec3};
use gltf::json;
use gltf::json::extensions::scene::khr_lights_punctual as punctual;
use gltf::json::validation::Checked;

/// Blender multiplies its watts by this when it exports lights, but leaves emission as it is.
const LUMENS_PER_WATT: f32 = 683.0;

/// The lights of a file.
pub struct PunctualLights<'a> {
    lights: &'a [punctual::Light],
    /// The intensity in the file that stands for 1.
    unit: f32,
}

impl<'a> PunctualLights<'a> {
    pub fn new(document: &'a GltfDocument) -> Self {
        let extension = document.root.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref());
        let lights = extension.map_or(&[][..], |extension| &extension.lights);
        let is_from_blender = document.root.asset.generator.as_ref().is_some_and(|name| name.contains("Blender"));
        let is_in_lumens = is_from_blender && lights.iter().any(|light| light.intensity > 100.0);
        Self { lights, unit: if is_in_lumens { LUMENS_PER_WATT } else { 1.0 } }
    }

    /// The light that a node carries, in the node's space, unless it is dark or of an unknown type.
    pub fn of_node(&self, node: &json::Node) -> Result<Option<Light>> {
        let extension = node.extensions.as_ref().and_then(|all| all.khr_lights_punctual.as_ref());
        let Some(extension) = extension else { return Ok(None) };
        let index = extension.light.value();
        let json = self.lights.get(index).ok_or_else(|| missing_object("light", index))?;
        Ok(self.convert(json))
    }

    fn convert(&self, json: &punctual::Light) -> Option<Light> {
        let Checked::Valid(light_type) = json.type_ else { return None };
        let intensity = (Vec3::from(json.color) * (json.intensity / self.unit)).max(Vec3::ZERO).min(Vec3::MAX);
        if intensity == Vec3::ZERO {
            return None;
        }
        let position = DVec3::ZERO;
        let direction = DVec3::NEG_Z;
        Some(match light_type {
            punctual::Type::Directional => Light::Sun { direction, irradiance: intensity, angle: 0.0 },
            punctual::Type::Point => Light::Point { position, intensity },
            punctual::Type::Spot => {
                let spot = json.spot.as_ref();
                let outer = spot.map_or(45.0, |spot| spot.outer_cone_angle.to_degrees()).clamp(1e-3, 90.0);
                let inner = spot.map_or(0.0, |spot| spot.inner_cone_angle.to_degrees()).clamp(0.0, outer);
                Light::Spot { position, direction, intensity, inner, outer }
            }
        })
    }
}
