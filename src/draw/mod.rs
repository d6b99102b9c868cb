//! Vector drawings of a scene: faces in painter's order, and edges with their hidden parts found.
//!
//! The scene graph is walked with frustum culling, and each triangle in view is clipped and projected to a *facet*
//! in picture space: `x` and `y` in pixels from the top left, and a `z` that grows with distance and keeps planes
//! flat. There the eye is infinitely far along `-z`, whatever the camera.
//!
//! | step | files |
//! | --- | --- |
//! | Cull, clip and project | `culling`, `projector`, `facets` |
//! | Remove hidden surfaces | `occlusion`, with `facet_bvh` to find the occluders |
//! | Sort and colour the rest | `bsp`, `split_planes`, `painter`, `shading` |
//! | Find edges, remove hidden lines and chain what is left | `edges`, `hidden_lines`, `chains` |

mod bsp;
mod chains;
mod culling;
mod drawing;
mod edges;
mod facet_bvh;
mod facets;
mod figure;
mod hidden_lines;
mod limit;
mod occlusion;
mod options;
mod oriented_rect;
mod painter;
mod projector;
mod shading;
mod split_planes;
#[cfg(test)]
mod tests;
mod tolerance;

pub use bsp::TreeStats;
pub use culling::WalkStats;
pub use drawing::{Drawing, Face};
pub use figure::{Figure, Stats};
pub use options::{Options, Style};
