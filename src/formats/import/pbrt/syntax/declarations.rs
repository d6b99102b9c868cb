//! The directives that add something to the scene.

use super::tokens::Tokens;
use super::{Defaults, Parser};
use crate::formats::import::pbrt::declaration::{AnimatedTransform, Declaration};
use crate::formats::import::pbrt::description::{Declarations, Instance, MaterialChoice, Shape, Version};
use crate::formats::import::pbrt::geometry::Geometry;
use crate::formats::import::pbrt::names::Reference;
use crate::formats::import::pbrt::parameters::{Parameters, quoted};
use crate::formats::model::text::decode;
use crate::limits::{self, Limit};
use crate::{Error, Result};
use std::rc::Rc;

/// Each later shape gets a copy of them, so a small file could fill any memory.
const SHAPE_DEFAULTS: Limit = Limit { most: 1024, what: "numbers in the defaults for shapes" };

/// The options that cannot change the converged picture, without their dashes.
const HARMLESS_OPTIONS: [&str; 8] = [
    "disabletexturefiltering",
    "disablewavelengthjitter",
    "msereferenceimage",
    "msereferenceout",
    "pixelstats",
    "rendercoordsys",
    "seed",
    "wavefront",
];

impl Parser<'_, '_> {
    pub(super) fn declare(&mut self, directive: &[u8], tokens: &mut Tokens) -> Result<()> {
        let defaults = Rc::clone(&self.state.defaults);
        let depth = self.saved.len();
        match directive {
            b"Shape" => {
                let shape = self.declaration(tokens, &defaults.shape)?;
                self.add_shape(&shape)?;
                self.reader.recycle(shape.parameters);
            }
            b"ObjectInstance" => self.add_instance(&tokens.string()?)?,
            b"Material" => {
                let material = self.declaration(tokens, &defaults.material)?;
                self.appearance().material = MaterialChoice::Declared(self.scene.materials.all.len());
                self.scene.materials.all.push(material);
            }
            b"NamedMaterial" => {
                let reference = Reference { name: tokens.string()?.into(), moment: self.moment };
                self.appearance().material = MaterialChoice::Named(reference);
            }
            b"MakeNamedMaterial" => {
                let material = self.named_declaration(tokens, &defaults.material)?;
                define(&mut self.scene.materials, material, depth);
            }
            b"MakeNamedMedium" => {
                let medium = self.named_declaration(tokens, &defaults.medium)?;
                define(&mut self.scene.media, medium, 0);
            }
            b"Texture" => self.add_texture(tokens, &defaults)?,
            b"LightSource" => {
                let light = self.declaration(tokens, &defaults.light)?;
                self.scene.lights.push(light);
            }
            b"AreaLightSource" => {
                let light = self.declaration(tokens, &defaults.light)?;
                self.appearance().area_light = (!light.kind.is_empty()).then(|| Rc::new(light));
            }
            b"Attribute" => self.add_defaults(tokens)?,
            b"Option" => self.read_option(tokens)?,
            _ => {
                let setting = self.declaration(tokens, &Parameters::default())?;
                self.set(directive, setting)?;
            }
        }
        Ok(())
    }

    fn parameters(&mut self, tokens: &mut Tokens, defaults: &Parameters) -> Result<Parameters> {
        self.reader.read_all(tokens, defaults).inspect_err(|_| self.source = tokens.source())
    }

    /// A type, and then parameters.
    fn declaration(&mut self, tokens: &mut Tokens, defaults: &Parameters) -> Result<Declaration> {
        Ok(Declaration {
            kind: tokens.string()?.into_owned(),
            name: String::new(),
            parameters: self.parameters(tokens, defaults)?,
            transform: self.state.transform.value,
            rgb_space: self.state.rgb_space,
            moment: self.moment,
            source: self.source,
        })
    }

    /// A name, and then parameters that include the type.
    fn named_declaration(&mut self, tokens: &mut Tokens, defaults: &Parameters) -> Result<Declaration> {
        let declaration = self.declaration(tokens, defaults)?;
        let Some(kind) = declaration.parameters.texts("type").first().cloned() else {
            return Err(Error::malformed(format!("{} needs a `string type`", quoted(&declaration.kind))));
        };
        Ok(Declaration { name: declaration.kind, kind, ..declaration })
    }

    fn set(&mut self, directive: &[u8], setting: Declaration) -> Result<()> {
        match directive {
            b"Camera" => self.set_camera(setting)?,
            b"Film" => {
                self.scene.version = if setting.kind == "image" { Version::V3 } else { Version::V4 };
                self.scene.film = setting;
            }
            b"PixelFilter" => self.scene.filter = setting,
            b"Sampler" => self.scene.sampler = setting,
            b"Integrator" | b"SurfaceIntegrator" => self.scene.integrator = setting,
            b"Accelerator" => {}
            _ => self.sources.warn(self.source, format!("pbrt-v2's `{}` is ignored", decode(directive))),
        }
        Ok(())
    }

    fn set_camera(&mut self, camera: Declaration) -> Result<()> {
        let transform =
            AnimatedTransform { start: camera.transform.start.inverse(), end: camera.transform.end.inverse() };
        if !transform.start.is_finite() || !transform.end.is_finite() {
            return Err(Error::malformed("the camera's transform presses the scene flat"));
        }
        self.coordinate_systems.insert("camera".into(), transform);
        self.scene.camera = Declaration { transform, ..camera };
        self.scene.camera_medium = self.state.appearance.outside.clone();
        Ok(())
    }

    fn add_texture(&mut self, tokens: &mut Tokens, defaults: &Defaults) -> Result<()> {
        let name = tokens.string()?.into_owned();
        let values = tokens.string()?;
        let texture = Declaration { name, ..self.declaration(tokens, &defaults.texture)? };
        let textures = match &*values {
            "float" => &mut self.scene.float_textures,
            "spectrum" | "color" | "rgb" => &mut self.scene.spectrum_textures,
            _ => {
                return Err(Error::malformed(format!("expected `float` or `spectrum`, and found {}", quoted(&values))));
            }
        };
        define(textures, texture, self.saved.len());
        Ok(())
    }

    fn add_shape(&mut self, shape: &Declaration) -> Result<()> {
        let Some(geometry) = Geometry::new(shape, self.sources)? else { return Ok(()) };
        self.triangles += geometry.triangle_count() as u64;
        limits::TRIANGLES.check(self.triangles)?;
        ignore_needless_shadow_alpha(&shape.parameters);
        // Defaults are marked as used from the start.
        let is_left = |name: &str, is_used: bool| !is_used || matches!(name, "alpha" | "displacement" | "edgelength");
        let left = shape.parameters.0.iter().filter(|given| is_left(&given.name, given.is_used.get()));
        let mut shape = Shape {
            geometry,
            transform: shape.transform,
            appearance: Rc::clone(&self.state.appearance),
            parameters: Parameters(left.cloned().collect()),
            moment: self.moment,
            source: self.source,
        };
        let contents = &mut self.scene.contents;
        let shapes = contents.objects.last_mut().filter(|_| self.open_object.is_some()).unwrap_or(&mut contents.shapes);
        // Hair comes as millions of shapes, which would take far more memory apart.
        let is_joined = shapes.last_mut().is_some_and(|last| {
            let is_alike = Rc::ptr_eq(&last.appearance, &shape.appearance) && last.transform == shape.transform;
            let are_plain = last.parameters.0.is_empty() && shape.parameters.0.is_empty();
            is_alike && are_plain && last.geometry.take_curves(&mut shape.geometry)
        });
        if !is_joined {
            shapes.push(shape);
        }
        Ok(())
    }

    fn add_instance(&mut self, name: &str) -> Result<()> {
        if self.open_object.is_some() {
            return Err(Error::malformed("an object cannot have instances within it"));
        }
        let object = Reference { name: name.into(), moment: self.moment };
        let instances = &mut self.scene.contents.instances;
        instances.push(Instance { object, transform: self.state.transform.value, source: self.source });
        limits::COPIES.check(instances.len() as u64)
    }

    fn add_defaults(&mut self, tokens: &mut Tokens) -> Result<()> {
        let target = tokens.string()?;
        let mut defaults = Defaults::clone(&self.state.defaults);
        let parameters = match &*target {
            "shape" => &mut defaults.shape,
            "light" => &mut defaults.light,
            "material" => &mut defaults.material,
            "medium" => &mut defaults.medium,
            "texture" => &mut defaults.texture,
            _ => return Err(Error::malformed(format!("{} is no target of `Attribute`", quoted(&target)))),
        };
        let all = self.parameters(tokens, parameters)?;
        // They are meant for many types, and need not suit each.
        all.ignore_all();
        parameters.0.clear();
        for parameter in all.0 {
            parameters.0.retain(|old| old.name != parameter.name);
            parameters.0.push(parameter);
        }
        SHAPE_DEFAULTS.check(defaults.shape.0.iter().map(|given| given.numbers.len() as u64).sum())?;
        self.state.defaults = Rc::new(defaults);
        Ok(())
    }

    /// The name may come with a type, as the manual has it, or without, as pbrt reads it.
    fn read_option(&mut self, tokens: &mut Tokens) -> Result<()> {
        let heading = tokens.clone().string()?;
        if heading.trim().contains(' ') {
            self.reader.read(tokens)?;
        } else {
            tokens.string()?;
            if tokens.word().is_empty() {
                tokens.string()?;
            }
        }
        let name = heading.split_whitespace().last().unwrap_or_default().replace(['-', '_'], "").to_ascii_lowercase();
        if !HARMLESS_OPTIONS.contains(&name.as_str()) {
            self.sources.warn(self.source, format!("the option {} is ignored", quoted(&name)));
        }
        Ok(())
    }
}

/// pbrt-v3's shadow rays obey `alpha` too, so a `shadowalpha` adds nothing if it is the same, or is not 0.
fn ignore_needless_shadow_alpha(parameters: &Parameters) {
    let named = |name: &str| parameters.0.iter().rfind(|given| given.name == name);
    let Some(shadow) = named("shadowalpha") else { return };
    let is_opaque = shadow.numbers.first().is_some_and(|&alpha| alpha != 0.0);
    if is_opaque || named("alpha").is_some_and(|alpha| alpha.texts == shadow.texts && alpha.numbers == shadow.numbers) {
        parameters.ignore(&["shadowalpha"]);
    }
}

fn define(declarations: &mut Declarations, declaration: Declaration, depth: usize) {
    declarations.names.define(declaration.name.as_str().into(), declarations.all.len(), declaration.moment, depth);
    declarations.all.push(declaration);
}
