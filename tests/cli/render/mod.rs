//! The renderer against physics: scenes whose pictures are known in closed form.

mod bad_input;
mod camera;
mod caustics;
mod coincident;
mod compositing;
mod conventions;
mod determinism;
mod graph;
mod hidden_light;
mod light_sources;
mod lights;
mod materials;
mod media;
mod motion;
mod shapes;
pub mod shot;
mod solids;
mod subsurface;
mod surfaces;
mod textures;
