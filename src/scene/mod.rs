//! The scene graph, its camera, materials and lights, and its compilation into something to trace.

mod area;
mod arrange;
mod camera;
pub(crate) mod flatten;
mod framing;
mod graph;
mod light;
mod looks;
mod material;
mod measure;
mod merge;
mod outline;
mod reach;
mod settings;
mod shapes;
mod skies;
mod studio;
mod survey;
mod texture;
mod transforms;
mod world;

pub use arrange::{Repeat, Scatter};
pub use camera::{Camera, Projection};
pub use framing::{Framing, View};
pub use graph::{MaterialId, MeshId, Node, NodeId, Scene, SceneMesh};
pub use light::{Environment, Light, Sky};
pub use looks::parse_color;
pub use material::{Alpha, Glass, Material, Pbr, Relief, Surface};
pub use measure::{Drawn, Measurements};
pub use outline::Outline;
pub use settings::{Background, PixelFilter, Settings};
pub use shapes::Shape;
pub use skies::SkyPreset;
pub use studio::Studio;
pub use survey::{Placed, Survey};
pub use texture::{Texture, Textured, Wrap};
pub use world::{Geometry, World};

pub(crate) use arrange::turn;
pub(crate) use looks::parse_hex_color;
pub(crate) use survey::Inherited;
pub(crate) use transforms::{handedness, is_mirrored, keeping_sides, rank};
