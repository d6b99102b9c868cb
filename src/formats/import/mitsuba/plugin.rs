//! Looks up the properties of a plugin, and notes which were asked for, so that the rest can be named.

use super::document::{Class, Data, Document, KeyFrame, Object, ObjectId, Property};
use crate::formats::import::sources::{Source, Sources};
use crate::{Error, Result};
use glam::{DAffine3, DVec3};
use std::fmt::{self, Display};

/// Properties that only steer how Mitsuba samples or stores things, in any plugin.
const TUNING: &[&str] = &[
    "accel",
    "allow_thread_reordering",
    "cache",
    "collapse",
    "compact_accel",
    "cone_scale",
    "emitter_tree",
    "ensure_energy_conservation",
    "eta_scale",
    "flip_invalid_normals",
    "has_spectral_extinction",
    "max_anisotropy",
    "max_value",
    "medium_sampling_weight",
    "method",
    "mis_compensation",
    "portal_weight",
    "sample_emitters",
    "sample_texture",
    "sample_visible",
    "sampling_density",
    "sampling_weight",
    "send_data",
    "silhouette_sampling_weight",
    "step_size",
    "strategy",
];
/// The same for families of names: the settings of the k-d tree, and the notes in a film's file.
const TUNING_PREFIXES: &[&str] = &["kd_", "metadata["];

#[derive(Clone, Copy)]
pub struct Plugin<'a> {
    document: &'a Document,
    object: &'a Object,
    pub id: ObjectId,
}

impl Display for Plugin<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.class() {
            Class::Scene => f.write_str("the scene"),
            class => write!(f, "the {} `{}`", class.title(), self.kind()),
        }
    }
}

impl<'a> Plugin<'a> {
    pub fn scene(document: &'a Document) -> Self {
        Self::used(document, ObjectId(document.objects.len() - 1))
    }

    fn used(document: &'a Document, id: ObjectId) -> Self {
        let object = &document.objects[id.0];
        object.is_used.set(true);
        Self { document, object, id }
    }

    pub fn class(self) -> Class {
        self.object.class
    }

    pub fn kind(self) -> &'a str {
        &self.object.kind
    }

    /// A name for what is made of it.
    pub fn hint(self) -> &'a str {
        self.object.id.as_ref().unwrap_or(&self.object.kind)
    }

    pub fn source(self) -> Source {
        self.object.source
    }

    pub fn is_legacy(self) -> bool {
        self.object.is_legacy
    }

    pub fn blame(self, error: Error) -> Error {
        self.document.blame(self.source(), error)
    }

    /// The error for a plugin that has no property or child of this description.
    pub fn lacks(self, what: &str) -> Error {
        self.blame(Error::malformed(format!("{self} needs {what}")))
    }

    pub fn mismatch(self, property: &Property, wanted: &str) -> Error {
        let message = format!("`{}` of {self} must be {wanted}", property.name.as_typed);
        self.document.blame(property.source, Error::malformed(message))
    }

    fn peek(self, name: &str) -> Option<&'a Property> {
        self.object.properties.iter().rfind(|property| *property.name.snake_case == *name)
    }

    pub fn has(self, name: &str) -> bool {
        self.peek(name).is_some()
    }

    /// `name` is in the spelling of Mitsuba 3, here and below. Of several, the last counts.
    pub fn property(self, name: &str) -> Option<&'a Property> {
        self.peek(name).inspect(|property| property.is_used.set(true))
    }

    /// Gives no warning for these, which cannot change the picture.
    pub fn ignore(self, names: &[&str]) {
        names.iter().for_each(|name| _ = self.property(name));
    }

    pub fn ignore_rest(self) {
        self.object.properties.iter().for_each(|property| property.is_used.set(true));
    }

    fn typed<T>(self, name: &str, wanted: &str, convert: impl Fn(&'a Data) -> Option<T>) -> Result<Option<T>> {
        self.property(name)
            .map(|property| convert(&property.data).ok_or_else(|| self.mismatch(property, wanted)))
            .transpose()
    }

    pub fn optional_number(self, name: &str) -> Result<Option<f64>> {
        self.typed(name, "a number", |data| match data {
            Data::Number(number) | Data::Uniform(number) => Some(*number),
            _ => None,
        })
    }

    pub fn number(self, name: &str, default: f64) -> Result<f64> {
        Ok(self.optional_number(name)?.unwrap_or(default))
    }

    pub fn count(self, name: &str, default: u32) -> Result<u32> {
        let count = self.typed(name, "a whole number of 0 or more", |data| match *data {
            Data::Number(number) if f64::from(number as u32) == number => Some(number as u32),
            _ => None,
        });
        Ok(count?.unwrap_or(default))
    }

    pub fn flag(self, name: &str, default: bool) -> Result<bool> {
        let flag = self.typed(name, "a boolean", |data| if let Data::Bool(flag) = data { Some(*flag) } else { None });
        Ok(flag?.unwrap_or(default))
    }

    pub fn text(self, name: &str) -> Result<Option<&'a str>> {
        self.typed(name, "a string", |data| if let Data::Text(text) = data { Some(&**text) } else { None })
    }

    /// One of some words, in any letter case. The first is the default.
    pub fn choice(self, name: &str, words: &[&'static str]) -> Result<&'static str> {
        let Some(property) = self.property(name) else { return Ok(words[0]) };
        let is_chosen = |word: &&str| matches!(&property.data, Data::Text(text) if text.eq_ignore_ascii_case(word));
        words
            .iter()
            .copied()
            .find(is_chosen)
            .ok_or_else(|| self.mismatch(property, &format!("one of {}", words.join(", "))))
    }

    pub fn vector(self, name: &str) -> Result<Option<DVec3>> {
        self.typed(name, "a point or a vector", |data| match *data {
            Data::Vector(vector) | Data::Rgb(vector) => Some(vector),
            Data::Number(number) => Some(DVec3::splat(number)),
            _ => None,
        })
    }

    /// It is the identity if the plugin has [`Self::key_frames`] instead.
    pub fn transform(self, name: &str) -> Result<DAffine3> {
        if self.peek(name).is_some_and(|property| matches!(property.data, Data::Animation(_))) {
            return Ok(DAffine3::IDENTITY);
        }
        let matrix = self
            .typed(name, "a transform", |data| if let Data::Transform(matrix) = data { Some(**matrix) } else { None });
        Ok(matrix?.unwrap_or_default())
    }

    pub fn key_frames(self) -> &'a [KeyFrame] {
        match self.peek("to_world") {
            Some(Property { data: Data::Animation(frames), is_used, .. }) => {
                is_used.set(true);
                frames
            }
            _ => &[],
        }
    }

    /// Its `filename`, from the scene's first folder.
    pub fn file(self, sources: &Sources) -> Result<String> {
        let name = self.text("filename")?.ok_or_else(|| self.lacks("a `filename`"))?;
        Ok(self.document.search_path.find(name, &self.object.folder, sources))
    }

    /// The plugin of some class that a property holds.
    pub fn plugin_in(self, property: &Property, class: Class) -> Option<Self> {
        let Data::Object(id) = property.data else { return None };
        (self.document.objects[id.0].class == class).then(|| {
            property.is_used.set(true);
            Self::used(self.document, id)
        })
    }

    pub fn named_child(self, name: &str, class: Class) -> Option<Self> {
        self.plugin_in(self.peek(name)?, class)
    }

    /// With the names that it gives them. Only those that are taken from the iterator count as used.
    pub fn children_with_names(self, class: Class) -> impl Iterator<Item = (&'a str, Self)> {
        let properties = self.object.properties.iter();
        properties.filter_map(move |property| Some((&*property.name.as_typed, self.plugin_in(property, class)?)))
    }

    pub fn children(self, class: Class) -> impl Iterator<Item = Self> {
        self.children_with_names(class).map(|(_, child)| child)
    }

    /// All the plugins within it. None counts as used for this.
    pub fn parts(self) -> impl Iterator<Item = Self> {
        self.object.properties.iter().filter_map(move |property| match property.data {
            Data::Object(id) => Some(Self { object: &self.document.objects[id.0], id, ..self }),
            _ => None,
        })
    }

    pub fn child(self, class: Class) -> Option<Self> {
        self.children(class).next()
    }
}

fn is_tuning(name: &str) -> bool {
    TUNING.contains(&name) || TUNING_PREFIXES.iter().any(|prefix| name.starts_with(prefix))
}

/// Names the properties that were never asked for, of the plugins that were.
pub fn warn_of_unused(document: &Document, sources: &mut Sources) {
    for (index, object) in document.objects.iter().enumerate().filter(|(_, object)| object.is_used.get()) {
        let plugin = Plugin { document, object, id: ObjectId(index) };
        for Property { name, data, source, .. } in object.properties.iter().filter(|property| !property.is_used.get()) {
            let what = match data {
                // It may be there only to be referred to.
                Data::Object(_) if matches!(&*object.kind, "scene" | "shapegroup") => continue,
                _ if is_tuning(&name.snake_case) => continue,
                Data::Object(id) if name.as_typed.is_empty() => {
                    format!("{} in", Plugin { document, object: &document.objects[id.0], id: *id })
                }
                _ => format!("`{}` of", name.as_typed),
            };
            sources.warn(*source, format!("{what} {plugin} is ignored"));
        }
    }
}
