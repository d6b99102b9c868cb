//! The renderer against physics: scenes whose pictures are known in closed form.

mod camera;
mod coincident;
mod compositing;
mod determinism;
mod graph;
mod lights;
mod materials;
pub mod shot;
mod solids;
