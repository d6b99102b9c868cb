//! A scene as it is written: its graph, camera, settings, materials and lights, and the built-in ones.

pub(super) mod camera;
pub(super) mod color;
pub(super) mod graph;
pub(super) mod light;
pub(super) mod material;
mod material_presets;
mod ranges;
pub(super) mod repeat;
pub(super) mod scatter;
pub(super) mod settings;
pub(super) mod shapes;
pub(super) mod sky_presets;
pub(super) mod texture;
pub(super) mod transforms;
pub(super) mod validation;
pub(super) mod view;
