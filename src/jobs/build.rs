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
pub(super) struct BuiltScene {
    renderer: OwnedRenderer,
    isa: Isa,
}

impl BuiltScene {
    pub fn new(scene: Arc<Scene>, camera: &Camera, settings: &Settings, isa: Isa) -> Result<Self> {
        let world = OwnedWorld::try_new(scene, |scene| World::for_camera(scene, camera, isa))?;
        let mut renderer = OwnedRenderer::try_new(world, |world| Renderer::new(world.borrow_dependent()))?;
        renderer.with_dependent_mut(|_, renderer| renderer.set_view(camera, settings))?;
        Ok(Self { renderer, isa })
    }

    pub fn renderer(&self) -> &Renderer<'_> {
        self.renderer.borrow_dependent()
    }

    /// Builds again in the rare case that the camera needs precision elsewhere. After an error all is as it was.
    pub fn set_view(&mut self, camera: &Camera, settings: &Settings) -> Result<()> {
        camera.validate()?;
        if self.renderer().world().suits(camera) {
            return self.renderer.with_dependent_mut(|_, renderer| renderer.set_view(camera, settings));
        }
        let scene = Arc::clone(self.renderer.borrow_owner().borrow_owner());
        *self = Self::new(scene, camera, settings, self.isa)?;
        Ok(())
    }
}
