//! From a scene's description to our tables.

mod appearances;
mod camera;
mod colors;
mod converter;
mod film;
mod grids;
mod images;
mod indices;
mod lens;
mod lights;
mod materials;
mod media;
mod memo;
mod motion;
mod named_indices;
mod old_materials;
mod records;
mod roughness;
mod shapes;
mod signal;
mod sky;
mod survey;
mod textures;
mod translucent;
mod upsampling;
mod world;

use super::description::Description;
use crate::Result;
use crate::formats::import::builder::SceneBuilder;
use crate::formats::import::group::Group;
use converter::{Converter, Media};
use foldhash::{HashMap, HashSet};

pub fn convert(mut scene: Description, builder: &mut SceneBuilder) -> Result<Group> {
    let contents = std::mem::take(&mut scene.contents);
    let mut converter = Converter {
        scene: &scene,
        white_balance: film::white_balance(&scene.film),
        illuminant: upsampling::Illuminant::DAYLIGHT,
        placement: memo::Placement::default(),
        textures: memo::Memo::default(),
        materials: memo::Memo::default(),
        textured_materials: HashSet::default(),
        depth: 0,
        surveys: survey::survey_all(&scene, &builder.sources),
        spectrum_files: HashMap::default(),
        media: Media::new(&scene, &contents),
        shape_materials: memo::Memo::default(),
        unit_forms: HashMap::default(),
        baked_quadrics: 0,
        has_motion: false,
        builder,
    };
    if let Some(color) = converter.common_light_color(&contents)? {
        converter.illuminant = upsampling::Illuminant::of_lamps(color);
    }
    let mut world = converter.world(contents)?;
    converter.add_lights(&mut world)?;
    converter.set_sky()?;
    converter.set_fog()?;
    converter.set_view()?;
    Ok(world)
}
