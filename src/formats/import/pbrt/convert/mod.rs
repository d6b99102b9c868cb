//! From a scene's description to our tables.

mod appearances;
mod camera;
mod colors;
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
mod old_materials;
mod roughness;
mod shapes;
mod signal;
mod sky;
mod textures;
mod translucent;
mod upsampling;
mod world;

use super::description::{Description, Version};
use super::parameters::quoted;
use crate::Result;
use crate::formats::import::builder::{Name, SceneBuilder};
use crate::formats::import::group::Group;
use crate::formats::import::sources::Source;
use crate::formats::import::value::Table;
use foldhash::{HashMap, HashSet};
use glam::DMat3;
use std::fmt::Display;

struct Converter<'a, 'b> {
    builder: &'a mut SceneBuilder<'b>,
    /// Without its contents.
    scene: &'a Description,
    /// Acts on the colours of lights, since we have no such setting for the picture.
    white_balance: DMat3,
    illuminant: upsampling::Illuminant,
    placement: memo::Placement,
    textures: memo::Memo<textures::TextureKey, signal::Signal>,
    /// By their indices in the scene.
    materials: memo::Memo<usize, Table>,
    /// Those of them that have a texture, in themselves or in a part.
    textured_materials: HashSet<usize>,
    /// How many textures and materials are being built within each other.
    depth: u64,
    /// By file name.
    surveys: HashMap<&'a str, images::ImageSurvey>,
    spectrum_files: HashMap<String, crate::formats::import::spectrum::SampledSpectrum>,
    media: media::Media,
    shape_materials: memo::Memo<appearances::AppearanceKey, Option<appearances::ShapeMaterial>>,
    /// The meshes of spheres and of other quadrics, by their forms.
    unit_forms: HashMap<world::FormKey, Name>,
    baked_quadrics: usize,
    has_motion: bool,
}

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
        surveys: images::survey_all(&scene, &builder.sources),
        spectrum_files: HashMap::default(),
        media: media::Media::new(&scene, &contents),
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

impl Converter<'_, '_> {
    fn is_v3(&self) -> bool {
        self.scene.version == Version::V3
    }

    fn warn(&mut self, source: Source, message: impl Display) {
        self.builder.sources.warn(source, message);
    }

    fn malformed<T>(&self, source: Source, message: impl Display) -> Result<T> {
        Err(self.builder.sources.malformed(source, message))
    }

    /// pbrt-v4 stops at a name that is not defined, and pbrt-v3 goes on without it.
    fn report_undefined(&mut self, noun: &str, name: &str, source: Source) -> Result<()> {
        let message = format!("there is no {noun} {}", quoted(name));
        if !self.is_v3() {
            return self.malformed(source, message);
        }
        self.warn(source, message);
        Ok(())
    }

    /// Builds a part of a texture or a material. A cycle ends at the limit.
    fn nested<T>(&mut self, source: Source, build: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if crate::limits::MATERIAL_DEPTH.check(self.depth).is_err() {
            return self.malformed(source, "a texture or a material contains itself, or is nested too deeply");
        }
        self.depth += 1;
        let built = build(self);
        self.depth -= 1;
        built
    }
}
