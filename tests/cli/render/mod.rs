//! The renderer against physics: scenes whose pictures are known in closed form.

mod camera;
mod caustics;
mod coincident;
mod compositing;
mod determinism;
mod graph;
mod hidden_light;
mod lights;
mod materials;
pub mod shot;
mod solids;
