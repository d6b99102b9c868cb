//! Our material for a shape, which joins its BSDF, its emitter and the medium inside it.

use super::bsdfs::{Context, relative_ior};
use super::document::Class;
use super::importer::{Importer, MaterialKey};
use super::plugin::Plugin;
use super::records::{Input, Passage, Role, Surface, UvLayout};
use crate::Result;
use crate::formats::import::builder::Name;
use crate::formats::import::dipole::{diffuse_fresnel, slab_reflectance};
use crate::formats::import::value::{Table, table};
use glam::{DAffine3, DVec3};

/// The default index of a subsurface model, which is that of skin.
const SKIN_IOR: f64 = 1.3;

/// What a material needs to know of its mesh.
#[derive(Clone, Copy)]
pub struct Placement {
    pub layout: UvLayout,
    pub to_world: DAffine3,
    /// Curves have none.
    pub has_back: bool,
}

impl<'a> Importer<'a, '_> {
    pub fn material(&mut self, shape: Plugin<'a>, bsdf: Option<Plugin<'a>>, placement: Placement) -> Result<Name> {
        let Placement { layout, to_world, has_back } = placement;
        let is_plain = !has_more_than_a_bsdf(shape);
        let key = MaterialKey { bsdf: bsdf.map(|bsdf| bsdf.id), layout, has_back };
        if is_plain && let Some(name) = self.made.materials.get(&key) {
            return Ok(name.clone());
        }
        let mut context = Context { layout, scale: 1.0, is_two_sided: !has_back, relief: None };
        let mut surface = self.surface_of_shape(shape, bsdf, context)?;
        if surface.has_bumps {
            context.scale = libm::cbrt(to_world.matrix3.determinant().abs()).max(f64::from(f32::MIN_POSITIVE));
            surface = self.surface_of_shape(shape, bsdf, context)?;
        }
        let is_shared = is_plain && !surface.has_bumps;
        if let Some(emitter) = shape.child(Class::Emitter) {
            self.set_emission(&mut surface, emitter, layout)?;
        }
        if surface.passage == Passage::Null {
            surface.table = table! { "type" => "invisible" };
        }
        self.set_medium(&mut surface, shape, to_world)?;
        let owner = bsdf.unwrap_or(shape);
        let name = self.builder.material(owner.hint(), surface.table, owner.source());
        if is_shared {
            self.made.materials.insert(key, name.clone());
        }
        Ok(name)
    }

    fn surface_of_shape(&mut self, shape: Plugin, bsdf: Option<Plugin<'a>>, context: Context<'a>) -> Result<Surface> {
        if let Some(subsurface) = shape.child(Class::Subsurface) {
            return Ok(Surface::new(self.subsurface(subsurface)?, Passage::Opaque));
        }
        match bsdf {
            Some(bsdf) => self.surface(bsdf, context),
            None if shape.child(Class::Emitter).is_some() => Ok(Surface::black()),
            None if shape.is_legacy() && (shape.has("interior") || shape.has("exterior")) => Ok(Surface::null()),
            None => self.finish_surface(Surface::new(table! { "color" => 0.5 }, Passage::Opaque), shape, context),
        }
    }

    fn set_emission(&mut self, surface: &mut Surface, emitter: Plugin, layout: UvLayout) -> Result<()> {
        if emitter.kind() != "area" {
            self.replace(emitter, "an `area` emitter takes its place");
        }
        if surface.passage == Passage::Null {
            self.warn(emitter, "a lamp cannot have a `null` BSDF: a black one takes its place");
            *surface = Surface::black();
        }
        let radiance = self.optional_input(emitter, "radiance", Role::Light, layout)?.unwrap_or(Input::grey(1.0));
        surface.table.set("emission", self.color_key(radiance, emitter));
        if emitter.flag("twosided", false)? {
            surface.table.set("emits_both_ways", true);
        }
        Ok(())
    }

    fn subsurface(&mut self, model: Plugin) -> Result<Table> {
        self.replace(model, "a random walk under a plain surface takes its place, and that of the shape's BSDF");
        let coefficients = self.legacy_coefficients(model)?;
        let ior = relative_ior(model, SKIN_IOR)?.clamp(1.0, 4.0);
        Ok(table! {
            "type" => "subsurface",
            "color" => coefficients.albedo.map(|albedo| slab_reflectance(albedo.min(1.0), diffuse_fresnel(ior))),
            "distance" => coefficients.sigma_t.max(DVec3::splat(1e-9)).recip(),
            "ior" => ior,
        })
    }
}

pub fn has_more_than_a_bsdf(shape: Plugin) -> bool {
    shape.has("interior")
        || shape.has("exterior")
        || shape.child(Class::Emitter).is_some()
        || shape.child(Class::Subsurface).is_some()
}
