//! All that a scene file takes from other files.

use super::context::ParseContext;
use super::document::Document;
use super::environment::{self, Surroundings};
use super::graph::Graph;
use super::texture_loader::TextureLoader;
use super::{material_loader, media};
use crate::Result;
use crate::formats::{Files, grid_file, ies};
use crate::math::parallel;
use crate::scene::{Light, Material, Scene, VoxelGrid};
use std::path::Path;
use std::sync::Arc;

pub struct Assets {
    pub models: Vec<Scene>,
    /// It has the materials, profiles, fog and environment, and nothing else.
    pub scene: Scene,
    /// What each table of `[model_materials]` would be alone.
    pub changes: Vec<Material>,
    /// That of a physical sky.
    pub sun: Option<Light>,
}

impl Assets {
    /// Reads everything in parallel. Gives `None` if this or an earlier step has found an error.
    pub fn load(
        document: &Document,
        graph: &Graph,
        textures: &TextureLoader,
        files: &Files,
        context: &mut ParseContext,
    ) -> Option<Self> {
        let material_tables = document.materials.as_deref().unwrap_or_default();
        let load_materials = || material_loader::load(material_tables, textures);
        let load_surroundings =
            || document.environment.as_ref().map(|table| environment::load(table, files)).transpose();
        let load_grids = || context.grids.load(|path, name| read_grid(path, name, files).map(Arc::new));
        let load_profiles = || context.profiles.load(|path, _| ies::parse(&files.read_text(path)?));

        let load_surfaces = || parallel::join(load_materials, || textures.load_named());
        let load_lighting = || parallel::join(load_surroundings, load_profiles);
        let load_geometry = || parallel::join(|| graph.load_models(textures, files), load_grids);
        let (geometry, (surfaces, lighting)) =
            parallel::join(load_geometry, || parallel::join(load_surfaces, load_lighting));
        let (models, grids) = geometry;
        let (materials, texture_errors) = surfaces;
        let (surroundings, profiles) = lighting;

        context.diagnostics.extend(texture_errors);
        let models = context.accept_all(models);
        let grids = context.accept_all(grids);
        let materials = context.accept_all(materials);
        let profiles = context.accept_all(profiles);
        let change_tables = document.model_materials.as_deref().unwrap_or_default();
        let changes = parallel::map_slice(change_tables, 1, |(name, change)| {
            material_loader::load_one(name, &change.value.table, textures)
        });
        let mut changes = context.accept_all(changes);
        let mut scene = Scene { materials, profiles, ..Scene::default() };
        // Ids hold only if no material is missing.
        if scene.materials.len() == material_tables.len() {
            material_loader::check_parts(&scene, material_tables, context);
        }
        let surroundings = context.accept(surroundings)?;
        if context.has_errors() {
            return None;
        }

        material_loader::finish(&mut scene, material_tables, &grids, context);
        for (material, (_, change)) in changes.iter_mut().zip(change_tables) {
            material.medium =
                change.value.table.medium.as_ref().and_then(|medium| media::build(medium, &grids, context));
        }
        scene.fog = document.fog.as_ref().and_then(|table| media::build(table, &grids, context));
        let sun = surroundings.as_ref().and_then(|surroundings| surroundings.sun);
        scene.environment = surroundings.map(|Surroundings { environment, .. }| environment);
        (!context.has_errors()).then_some(Self { models, scene, changes, sun })
    }
}

/// One on disk is streamed.
fn read_grid(path: &Path, name: Option<&str>, files: &Files) -> Result<VoxelGrid> {
    match files.take_generated(path) {
        Some(bytes) => grid_file::parse(&bytes, name),
        None => grid_file::read(path, name),
    }
}
