//! A scene as its files give it: plugins that have properties, of which some are other plugins.

use super::search_path::{Folder, SearchPath};
use crate::formats::import::sources::Source;
use crate::formats::import::spectrum::SampledSpectrum;
use crate::{Error, Result, limits};
use foldhash::HashMap;
use glam::{DAffine3, DVec3};
use std::cell::Cell;
use std::path::PathBuf;
use std::rc::Rc;

/// What a plugin is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Class {
    Scene,
    Integrator,
    Sensor,
    Film,
    Filter,
    Sampler,
    Shape,
    Bsdf,
    Subsurface,
    Texture,
    Emitter,
    Medium,
    Phase,
    Volume,
}

impl Class {
    pub fn of_tag(tag: &str) -> Option<Self> {
        Some(match tag {
            "scene" => Self::Scene,
            "integrator" => Self::Integrator,
            "sensor" => Self::Sensor,
            "film" => Self::Film,
            "rfilter" => Self::Filter,
            "sampler" => Self::Sampler,
            "shape" => Self::Shape,
            "bsdf" => Self::Bsdf,
            "subsurface" => Self::Subsurface,
            "texture" | "spectrum" => Self::Texture,
            "emitter" => Self::Emitter,
            "medium" => Self::Medium,
            "phase" => Self::Phase,
            "volume" => Self::Volume,
            _ => return None,
        })
    }

    /// Its name in messages.
    pub fn title(self) -> &'static str {
        match self {
            Self::Scene => "scene",
            Self::Integrator => "integrator",
            Self::Sensor => "sensor",
            Self::Film => "film",
            Self::Filter => "filter",
            Self::Sampler => "sampler",
            Self::Shape => "shape",
            Self::Bsdf => "BSDF",
            Self::Subsurface => "subsurface model",
            Self::Texture => "texture",
            Self::Emitter => "emitter",
            Self::Medium => "medium",
            Self::Phase => "phase function",
            Self::Volume => "volume",
        }
    }
}

/// A position among the document's objects.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ObjectId(pub usize);

pub struct Object {
    pub class: Class,
    /// Its `type`.
    pub kind: Rc<str>,
    pub id: Option<Rc<str>>,
    pub properties: Vec<Property>,
    pub source: Source,
    /// That of its file.
    pub folder: Folder,
    /// Whether its file is for Mitsuba 0.6 or older, where some defaults differ.
    pub is_legacy: bool,
    pub is_used: Cell<bool>,
}

pub struct Property {
    pub name: Rc<PropertyName>,
    pub data: Data,
    pub source: Source,
    pub is_used: Cell<bool>,
}

pub struct PropertyName {
    pub as_typed: Box<str>,
    /// As Mitsuba 2 and 3 spell it.
    pub snake_case: Box<str>,
}

impl PropertyName {
    pub fn new(as_typed: &str) -> Self {
        let mut snake_case = String::new();
        let mut follows_lowercase = false;
        for letter in as_typed.chars() {
            if follows_lowercase && letter.is_ascii_uppercase() {
                snake_case.push('_');
            }
            follows_lowercase = letter.is_ascii_lowercase();
            snake_case.push(letter.to_ascii_lowercase());
        }
        Self { as_typed: as_typed.into(), snake_case: snake_case.into() }
    }
}

/// Its numbers are finite.
pub enum Data {
    Bool(bool),
    Number(f64),
    Text(Rc<str>),
    Vector(DVec3),
    Rgb(DVec3),
    /// The same at all wavelengths.
    Uniform(f64),
    Sampled(SampledSpectrum),
    Transform(Box<DAffine3>),
    /// In the order of their times.
    Animation(Vec<KeyFrame>),
    Object(ObjectId),
    /// The `id` of an object. None is left in a finished document.
    Reference(Rc<str>),
}

pub struct KeyFrame {
    pub time: f64,
    pub to_world: DAffine3,
}

pub struct Document {
    /// The scene itself is the last.
    pub objects: Vec<Object>,
    pub search_path: SearchPath,
    /// Those of the scene's files, for errors.
    pub paths: Vec<PathBuf>,
}

impl Document {
    pub fn blame(&self, source: Source, error: Error) -> Error {
        source.blame(error, &self.paths)
    }

    /// Replaces each reference by its object, which may come later in the text. Afterwards objects have no cycles,
    /// and are nested no deeper than elements may be.
    pub fn resolve_references(&mut self, ids: &HashMap<Rc<str>, ObjectId>) -> Result<()> {
        for property in self.objects.iter_mut().flat_map(|object| &mut object.properties) {
            if let Data::Reference(id) = &property.data {
                let unknown = || Error::malformed(format!("nothing has the id `{id}`"));
                let object = ids.get(id).ok_or_else(|| property.source.blame(unknown(), &self.paths))?;
                property.data = Data::Object(*object);
            }
        }
        let mut visits = vec![Visit::NotYet; self.objects.len()];
        self.height(ObjectId(self.objects.len() - 1), 0, &mut visits).map(drop)
    }

    fn height(&self, id: ObjectId, depth: u64, visits: &mut [Visit]) -> Result<u64> {
        let object = &self.objects[id.0];
        let check = |levels| limits::XML_DEPTH.check(levels).map_err(|error| self.blame(object.source, error));
        match visits[id.0] {
            Visit::Done { height } => return Ok(height),
            Visit::Begun => {
                let message = format!(
                    "the {} `{}` refers to itself",
                    object.class.title(),
                    object.id.as_ref().unwrap_or(&object.kind)
                );
                return Err(self.blame(object.source, Error::malformed(message)));
            }
            Visit::NotYet => visits[id.0] = Visit::Begun,
        }
        check(depth)?;
        let mut height = 0;
        for property in &object.properties {
            if let Data::Object(child) = property.data {
                height = height.max(1 + self.height(child, depth + 1, visits)?);
            }
        }
        check(height)?;
        visits[id.0] = Visit::Done { height };
        Ok(height)
    }
}

#[derive(Clone, Copy)]
enum Visit {
    NotYet,
    Begun,
    Done { height: u64 },
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn old_spellings_become_new_ones() {
        for (old, new) in [("intIOR", "int_ior"), ("cropOffsetX", "crop_offset_x"), ("to_uv", "to_uv"), ("p0", "p0")] {
            assert_eq!(&*PropertyName::new(old).snake_case, new);
        }
    }
}
