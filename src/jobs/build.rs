//! A scene together with what is built from it and borrows it.

use crate::Result;
use crate::math::Isa;
use crate::render::Renderer;
use crate::scene::{Camera, Scene, Settings, World};
use self_cell::self_cell;
use std::sync::Arc;

self_cell!(
    struct OwnedWorld {
        owner: Arc<Scene>,
        #[covariant]
        dependent: World,
    }
);

self_cell!(
    struct OwnedRenderer {
        owner: OwnedWorld,
        #[covariant]
        dependent: Renderer,
    }
);

/// A scene's acceleration structure, lights and materials, ready to render.
pub(super) struct BuiltScene(OwnedRenderer);

impl BuiltScene {
    pub fn new(scene: Arc<Scene>, isa: Isa) -> Result<Self> {
        let world = OwnedWorld::try_new(scene, |scene| World::new(scene, isa))?;
        let renderer = OwnedRenderer::try_new(world, |world| Renderer::new(world.borrow_dependent()))?;
        Ok(Self(renderer))
    }

    pub fn renderer(&self) -> &Renderer<'_> {
        self.0.borrow_dependent()
    }

    pub fn set_view(&mut self, camera: &Camera, settings: &Settings) -> Result<()> {
        self.0.with_dependent_mut(|_, renderer| renderer.set_view(camera, settings))
    }
}
