//! The scene graph, its camera, materials and lights, and its compilation into something to trace.
//!
//! | to | start at |
//! | --- | --- |
//! | describe a scene, and check it | [`Scene`], [`Scene::validate`] |
//! | compile it for rays | [`World`], which is a [`Survey`] and a structure over its [`Geometry`] |
//! | measure it | [`Measurements`] |
//! | give it the camera, light and ground that it lacks | [`Studio`] |

// Each folder uses only those before it: description, compile, measurement, studio.
mod compile;
mod description;
mod measurement;
mod studio;

pub use compile::geometry::Geometry;
pub use compile::survey::{Placed, Survey};
pub use compile::world::World;
pub use description::blackbody::blackbody;
pub use description::calibration::Calibration;
pub use description::camera::{Camera, Projection};
pub use description::color::parse_color;
pub use description::daylight::{Daylight, LocalTime, Place, SunPosition};
pub use description::displacement::{cut_evenly, displace};
pub use description::exact::{CurveBasis, CurveStyle, ExactShape};
pub use description::graph::{MaterialId, MeshId, Node, NodeId, Scene, SceneMesh};
pub use description::light::{Beam, Environment, Falloff, Light, PunctualLight, Sky, SpotCone};
pub use description::light_profile::LightProfile;
pub use description::material::{Alpha, Distribution, Glass, Material, MaterialMix, Surface};
pub use description::medium::Medium;
pub use description::motion::{CameraKey, Key, Rotation, Shutter};
pub use description::pbr::{Iridescence, Pbr};
pub use description::repeat::Repeat;
pub use description::scatter::Scatter;
pub use description::settings::{Background, Integrator, PixelFilter, Settings};
pub use description::shapes::Shape;
pub use description::sky_layout::SkyLayout;
pub use description::sky_presets::SkyPreset;
pub use description::surfaces::{Anisotropy, Coating, ComplexIor, Conductor, Hair, NamedMetal, Subsurface};
pub use description::texture::{
    Mapping, Noise, Pattern, Relief, Texture, TextureEncoding, TextureFilter, TextureMix, TexturePoint, TextureSite,
    Textured, UvSet, Uvs, Wrap,
};
pub use description::view::View;
pub use description::voxel_grid::VoxelGrid;
pub use measurement::drawn::Drawn;
pub use measurement::outline::Outline;
pub use measurement::summary::Measurements;
pub use studio::framing::Framing;
pub use studio::furnish::Studio;
pub use studio::spread::Spread;

pub(crate) use compile::flatten;
pub(crate) use compile::survey::Inherited;
pub(crate) use description::blackbody::{VISIBLE, observer, planck, xyz_to_rec709};
pub(crate) use description::color::parse_hex_color;
pub(crate) use description::texture::channel_of;
pub(crate) use description::transforms::{handedness, is_mirrored, keeping_sides, rank, thickened, turn};
pub(crate) use studio::spread::framed_from_every_side;
pub(crate) use studio::target::with_target;
