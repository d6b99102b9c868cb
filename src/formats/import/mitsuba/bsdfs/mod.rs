//! BSDFs. Those that wrap others are here, and the rest in the files beside this one.

mod basic;
mod ior;
mod legacy;
mod principled;
mod relief;

pub use ior::relative_ior;

use super::document::Class;
use super::element::numbers;
use super::importer::{Importer, SurfaceKey};
use super::plugin::Plugin;
use super::records::{Input, Passage, Surface, UvLayout};
use crate::Result;
use crate::formats::import::builder::Name;
use crate::formats::import::value::{Value, table};
use crate::limits::Limit;

/// A BSDF is mapped again under each relief that wraps it, which a small file could ask for without end.
const SURFACES: Limit = Limit { most: 1_000_000, what: "BSDFs, with each counted once for every use that differs" };

/// What a BSDF needs to know of its shape and of the BSDFs around it.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub layout: UvLayout,
    /// The length in the world of one of the mesh's units.
    pub scale: f64,
    pub is_two_sided: bool,
    /// A `bumpmap` or a `normalmap`. Our mixes have no relief, so it is handed down to their parts.
    pub relief: Option<Plugin<'a>>,
}

impl<'a> Importer<'a, '_> {
    pub fn surface(&mut self, bsdf: Plugin<'a>, context: Context<'a>) -> Result<Surface> {
        let Context { layout, scale, is_two_sided, relief } = context;
        let key = SurfaceKey {
            bsdf: bsdf.id,
            layout,
            scale_bits: scale.to_bits(),
            is_two_sided,
            relief: relief.map(|relief| relief.id),
        };
        if let Some(surface) = self.made.surfaces.get(&key) {
            return Ok(surface.clone());
        }
        SURFACES.check(self.made.surfaces.len() as u64).map_err(|error| bsdf.blame(error))?;
        let surface = self.new_surface(bsdf, context)?;
        self.made.surfaces.insert(key, surface.clone());
        Ok(surface)
    }

    fn new_surface(&mut self, bsdf: Plugin<'a>, context: Context<'a>) -> Result<Surface> {
        let layout = context.layout;
        let bare = match bsdf.kind() {
            "null" => return Ok(Surface::null()),
            "twosided" => return self.two_sided(bsdf, context),
            "mask" => return self.mask(bsdf, context),
            "blendbsdf" => return self.blend(bsdf, context),
            "mixturebsdf" => return self.mixture(bsdf, context),
            "bumpmap" | "bump" | "normalmap" => {
                if let Some(outer) = context.relief {
                    self.replace(outer, "a surface has only one relief, and the innermost is used");
                }
                return self.surface(nested(bsdf)?, Context { relief: Some(bsdf), ..context });
            }
            "plastic" | "roughplastic" | "pplastic" => return self.plastic(bsdf, context),
            "coating" | "roughcoating" => return self.coating(bsdf, context),
            "phong" | "ward" => return self.glossy(bsdf, context),
            "diffuse" | "roughdiffuse" => self.diffuse(bsdf, layout)?,
            "conductor" | "roughconductor" => self.conductor(bsdf, layout)?,
            "dielectric" | "roughdielectric" | "thindielectric" => self.dielectric(bsdf, layout)?,
            "principled" | "principledthin" => self.principled(bsdf, layout)?,
            "difftrans" => self.diffuse_transmitter(bsdf, layout)?,
            "hair" => return self.hair(bsdf),
            "polarizer" | "circular" | "retarder" => {
                self.replace(bsdf, "it acts as it would on unpolarized light");
                let opacity = if bsdf.kind() == "retarder" { 0.0 } else { 0.5 };
                return Ok(Surface::new(table! { "color" => 0.0, "opacity" => opacity }, Passage::Opaque));
            }
            _ if let Some(nested) = bsdf.child(Class::Bsdf) => {
                self.replace(bsdf, "the first BSDF in it takes its place");
                return self.surface(nested, context);
            }
            _ => {
                self.replace(bsdf, "a diffuse one takes its place");
                self.diffuse(bsdf, layout)?
            }
        };
        self.finish_surface(bare, bsdf, context)
    }

    /// Gives a surface that wraps no other its relief, and the black back that Mitsuba's opaque ones have.
    pub fn finish_surface(&mut self, mut surface: Surface, owner: Plugin, context: Context) -> Result<Surface> {
        if surface.table == Surface::black().table {
            return Ok(surface);
        }
        if let Some(relief) = context.relief {
            self.set_relief(&mut surface, relief, context)?;
        }
        if surface.passage == Passage::Opaque && !context.is_two_sided {
            surface.table.set("back", self.builder.material("black", Surface::black().table, owner.source()));
        }
        Ok(surface)
    }

    fn name_surface(&mut self, surface: Surface, owner: Plugin) -> Name {
        self.builder.material(&format!("{}-part", owner.hint()), surface.table, owner.source())
    }

    fn two_sided(&mut self, bsdf: Plugin<'a>, context: Context<'a>) -> Result<Surface> {
        bsdf.ignore(&["allow_transmission"]);
        let context = Context { is_two_sided: true, ..context };
        let mut front = self.surface(nested(bsdf)?, context)?;
        let Some(back) = bsdf.children(Class::Bsdf).nth(1) else { return Ok(front) };
        let back = self.surface(back, context)?;
        if front.passage == Passage::Opaque && back.passage == Passage::Opaque {
            front.has_bumps |= back.has_bumps;
            front.table.set("back", self.name_surface(back, bsdf));
        } else {
            self.warn(bsdf, "two sides can only differ if both are opaque: the front is used for the back too");
        }
        Ok(front)
    }

    fn mask(&mut self, bsdf: Plugin<'a>, context: Context<'a>) -> Result<Surface> {
        let mut surface = self.surface(nested(bsdf)?, context)?;
        let opacity = self.input(bsdf, "opacity", 0.5, context.layout)?;
        if opacity.factor.max_element() > 1.05 * opacity.factor.min_element() && bsdf.is_legacy() {
            self.warn(bsdf, "an `opacity` cannot have a colour: its luminance is used");
        }
        let opacity = self.fraction_key(opacity, bsdf);
        let product: Value = match (surface.table.remove("opacity"), opacity) {
            (None, opacity) => opacity,
            (Some(Value::Number(inner)), Value::Number(outer)) => (inner * outer).into(),
            (Some(inner), outer) => {
                let table = table! { "type" => "product", "colors" => [inner, outer], "channel" => "luminance" };
                self.builder.texture(bsdf.hint(), table, bsdf.source()).into()
            }
        };
        surface.table.set("opacity", product);
        Ok(surface)
    }

    fn blend(&mut self, bsdf: Plugin<'a>, context: Context<'a>) -> Result<Surface> {
        let mut parts = bsdf.children(Class::Bsdf);
        let (first, second) = parts.next().zip(parts.next()).ok_or_else(|| bsdf.lacks("two BSDFs"))?;
        let parts = [self.surface(first, context)?, self.surface(second, context)?];
        let weight = self.input(bsdf, "weight", 0.5, context.layout)?;
        Ok(self.mix(parts, weight, bsdf))
    }

    fn mixture(&mut self, bsdf: Plugin<'a>, context: Context<'a>) -> Result<Surface> {
        let weights = numbers(bsdf.text("weights")?.unwrap_or_default());
        let weights: Vec<f64> = weights.collect::<Result<_>>().map_err(|error| bsdf.blame(error))?;
        if weights.len() != bsdf.children(Class::Bsdf).count() || weights.iter().any(|&weight| weight < 0.0) {
            return Err(bsdf.lacks("one of `weights`, of 0 or more, for each BSDF"));
        }
        // What the weights leave of 1 is absorbed.
        let rest = 1.0 - weights.iter().sum::<f64>();
        let mut total = if rest > 1e-6 { rest } else { 0.0 };
        let mut mixed = Surface::black();
        for (part, weight) in bsdf.children(Class::Bsdf).zip(weights) {
            total += weight;
            let part = self.surface(part, context)?;
            mixed = self.mix([mixed, part], Input::grey(if total > 0.0 { weight / total } else { 0.0 }), bsdf);
        }
        Ok(mixed)
    }

    /// `amount` is the share of the second.
    fn mix(&mut self, [first, second]: [Surface; 2], amount: Input, owner: Plugin) -> Surface {
        match amount.as_number() {
            Some(..=0.0) => return first,
            Some(1.0..) => return second,
            _ => {}
        }
        let is_opaque = [&first, &second].iter().all(|part| matches!(part.passage, Passage::Opaque | Passage::Null));
        let has_bumps = first.has_bumps || second.has_bumps;
        let materials = [first, second].map(|part| self.name_surface(part, owner));
        let table = table! { "type" => "mix", "materials" => materials, "amount" => self.fraction_key(amount, owner) };
        Surface { table, passage: if is_opaque { Passage::Opaque } else { Passage::Wall }, has_bumps }
    }
}

fn nested(bsdf: Plugin) -> Result<Plugin> {
    bsdf.child(Class::Bsdf).ok_or_else(|| bsdf.lacks("a BSDF within it"))
}
