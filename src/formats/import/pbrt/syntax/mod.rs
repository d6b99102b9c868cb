//! Reads a scene's files, and follows the state that their directives change.

mod declarations;
mod parameter_list;
mod tokens;
mod transforms;

use super::declaration::{AnimatedTransform, RgbSpace};
use super::description::{Appearance, Description, Version};
use super::names::Moment;
use super::parameters::{Parameters, quoted};
use crate::formats::import::sources::{Source, SourceText, Sources};
use crate::{Error, Result};
use foldhash::HashMap;
use parameter_list::ParameterReader;
use std::rc::Rc;
use tokens::Tokens;
use transforms::CurrentTransform;

/// The parameters that `Attribute` gives to all later directives of a kind.
#[derive(Clone, Default)]
struct Defaults {
    shape: Parameters,
    light: Parameters,
    material: Parameters,
    medium: Parameters,
    texture: Parameters,
}

/// What a block saves and restores.
#[derive(Clone, Default)]
struct GraphicsState {
    transform: CurrentTransform,
    appearance: Rc<Appearance>,
    defaults: Rc<Defaults>,
    rgb_space: RgbSpace,
}

struct Parser<'a, 'b> {
    sources: &'a mut Sources<'b>,
    scene: Description,
    state: GraphicsState,
    /// One for each open block.
    saved: Vec<GraphicsState>,
    coordinate_systems: HashMap<String, AnimatedTransform>,
    /// Where the object that is being defined begins. It is the last of the scene's.
    open_object: Option<Source>,
    has_world: bool,
    reader: ParameterReader,
    /// Those of all shapes so far.
    triangles: u64,
    moment: Moment,
    /// That of the directive that is being read, or of the fault in its parameters.
    source: Source,
}

pub fn parse(sources: &mut Sources) -> Result<Description> {
    let text = sources.open_first()?;
    let mut parser = Parser {
        sources,
        scene: Description::default(),
        state: GraphicsState::default(),
        saved: Vec::new(),
        coordinate_systems: HashMap::default(),
        open_object: None,
        has_world: false,
        reader: ParameterReader::default(),
        triangles: 0,
        moment: Moment::default(),
        source: text.source,
    };
    parser.parse_file(&text)?;
    if !parser.has_world {
        return Err(parser.sources.malformed(text.source, "there is no `WorldBegin`; is this only a part of a scene?"));
    }
    if let Some(source) = parser.open_object {
        return Err(parser.sources.malformed(source, "`ObjectBegin` has no `ObjectEnd`"));
    }
    if !parser.saved.is_empty() {
        parser.sources.warn(parser.source, "the scene ends with an `AttributeBegin` still open; is it cut short?");
    }
    Ok(parser.scene)
}

impl Parser<'_, '_> {
    fn parse_file(&mut self, text: &SourceText) -> Result<()> {
        let mut tokens = Tokens::new(&text.bytes, text.source);
        while tokens.peek().is_some() {
            self.moment.0 += 1;
            self.source = tokens.source();
            let directive = tokens.peek_word();
            if !is_directive(directive) {
                return Err(self.sources.blame(self.source, tokens.expected("a directive")));
            }
            tokens.skip(directive);
            if matches!(directive, b"Include" | b"Import") {
                let name = tokens.string().map_err(|error| self.sources.blame(self.source, error))?;
                self.include(&name, directive == b"Import")?;
            } else {
                self.obey(directive, &mut tokens).map_err(|error| self.sources.blame(self.source, error))?;
            }
            // One word is too little to go by: many other files start with `Include`.
            tokens.is_scene = true;
        }
        self.sources.close();
        Ok(())
    }

    /// An imported file leaves the state as it was.
    fn include(&mut self, name: &str, is_import: bool) -> Result<()> {
        let text = self.sources.open(name, self.source)?;
        let before = self.state.clone();
        self.parse_file(&text)?;
        if is_import {
            self.state = before;
        }
        Ok(())
    }

    /// Reads the rest of a directive. An error belongs at `self.source`.
    fn obey(&mut self, directive: &[u8], tokens: &mut Tokens) -> Result<()> {
        if self.state.transform.obey(directive, tokens)? {
            return Ok(());
        }
        match directive {
            b"AttributeBegin" | b"TransformBegin" => self.saved.push(self.state.clone()),
            b"TransformEnd" if self.scene.version == Version::V3 => match self.saved.pop() {
                Some(saved) => self.state.transform = saved.transform,
                None => self.sources.warn(self.source, "the end of a block that is not open is ignored"),
            },
            b"AttributeEnd" | b"TransformEnd" => self.end_block(),
            b"ObjectBegin" => self.begin_object(&tokens.string()?)?,
            b"ObjectEnd" => {
                self.open_object.take().ok_or_else(|| Error::malformed("`ObjectEnd` has no `ObjectBegin`"))?;
                self.end_block();
            }
            b"WorldBegin" => self.begin_world()?,
            b"WorldEnd" => self.end_world(),
            b"CoordinateSystem" => {
                self.coordinate_systems.insert(tokens.string()?.into_owned(), self.state.transform.value);
            }
            b"CoordSysTransform" => self.use_coordinate_system(&tokens.string()?),
            b"TransformTimes" => self.scene.transform_times = Some(tokens.numbers()?),
            b"ColorSpace" => self.use_color_space(&tokens.string()?),
            b"ReverseOrientation" => self.appearance().is_reversed ^= true,
            b"MediumInterface" => {
                let inside = tokens.string()?;
                let outside = if tokens.peek() == Some(b'"') { tokens.string()? } else { inside.clone() };
                let medium = |name: &str| (!name.is_empty()).then(|| name.into());
                self.appearance().inside = medium(&inside);
                self.appearance().outside = medium(&outside);
            }
            _ => self.declare(directive, tokens)?,
        }
        Ok(())
    }

    fn appearance(&mut self) -> &mut Appearance {
        Rc::make_mut(&mut self.state.appearance)
    }

    fn end_block(&mut self) {
        let Some(saved) = self.saved.pop() else {
            return self.sources.warn(self.source, "the end of a block that is not open is ignored");
        };
        self.state = saved;
        let Description { float_textures, spectrum_textures, materials, .. } = &mut self.scene;
        for declarations in [float_textures, spectrum_textures, materials] {
            declarations.names.end_block(self.moment, self.saved.len());
        }
    }

    fn begin_object(&mut self, name: &str) -> Result<()> {
        if self.open_object.replace(self.source).is_some() {
            return Err(Error::malformed("an object cannot be defined within another"));
        }
        let contents = &mut self.scene.contents;
        contents.object_names.define(name.into(), contents.objects.len(), self.moment, 0);
        contents.objects.push(Vec::new());
        self.saved.push(self.state.clone());
        Ok(())
    }

    fn begin_world(&mut self) -> Result<()> {
        if std::mem::replace(&mut self.has_world, true) {
            return Err(Error::unsupported("a scene may have only one `WorldBegin`"));
        }
        self.state.transform = CurrentTransform::default();
        self.coordinate_systems.insert("world".into(), AnimatedTransform::default());
        Ok(())
    }

    /// pbrt-v4 has no such directive. A film's type is better evidence, since people upgrade files by halves.
    fn end_world(&mut self) {
        if self.scene.film.kind.is_empty() {
            self.scene.version = Version::V3;
        }
        // This is when pbrt-v3 makes its camera.
        if self.scene.camera_medium.is_none() && self.scene.version == Version::V3 {
            self.scene.camera_medium = self.state.appearance.outside.clone();
        }
    }

    fn use_coordinate_system(&mut self, name: &str) {
        match self.coordinate_systems.get(name) {
            Some(&transform) => self.state.transform.value = transform,
            None => self.sources.warn(self.source, format!("there is no coordinate system {}", quoted(name))),
        }
    }

    fn use_color_space(&mut self, name: &str) {
        self.state.rgb_space = match name.to_ascii_lowercase().as_str() {
            "srgb" => RgbSpace::Srgb,
            "dci-p3" => RgbSpace::DciP3,
            "rec2020" => RgbSpace::Rec2020,
            "aces2065-1" => RgbSpace::Aces,
            _ => {
                return self.sources.warn(self.source, format!("the unknown colour space {} is ignored", quoted(name)));
            }
        };
    }
}

#[rustfmt::skip]
fn is_directive(word: &[u8]) -> bool {
    matches!(word,
        b"Accelerator" | b"ActiveTransform" | b"AreaLightSource" | b"Attribute" | b"AttributeBegin" | b"AttributeEnd"
        | b"Camera" | b"ColorSpace" | b"ConcatTransform" | b"CoordSysTransform" | b"CoordinateSystem" | b"Film"
        | b"Identity" | b"Import" | b"Include" | b"Integrator" | b"LightSource" | b"LookAt" | b"MakeNamedMaterial"
        | b"MakeNamedMedium" | b"Material" | b"MediumInterface" | b"NamedMaterial" | b"ObjectBegin" | b"ObjectEnd"
        | b"ObjectInstance" | b"Option" | b"PixelFilter" | b"Renderer" | b"ReverseOrientation" | b"Rotate" | b"Sampler"
        | b"Scale" | b"Shape" | b"SurfaceIntegrator" | b"Texture" | b"Transform" | b"TransformBegin" | b"TransformEnd"
        | b"TransformTimes" | b"Translate" | b"Volume" | b"VolumeIntegrator" | b"WorldBegin" | b"WorldEnd"
    )
}
