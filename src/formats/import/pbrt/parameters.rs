//! The list of typed values that follows a directive, as in `"float radius" 2`.

use crate::formats::import::sources::{Source, Sources};
use glam::DVec3;
use std::cell::Cell;
use std::fmt::Display;
use std::rc::Rc;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ParameterType {
    /// `float` or `integer`.
    #[default]
    Number,
    /// `point2` or `vector2`.
    Pair,
    /// A point, a vector or a normal.
    Triple,
    /// Held as a number.
    Bool,
    Text,
    Texture,
    Rgb,
    Xyz,
    Blackbody,
    Spectrum,
}

impl ParameterType {
    pub const COLORS: &[Self] = &[Self::Rgb, Self::Xyz, Self::Blackbody, Self::Spectrum];

    pub fn named(name: &[u8]) -> Option<Self> {
        Some(match name {
            b"float" | b"integer" => Self::Number,
            b"point2" | b"vector2" => Self::Pair,
            b"point3" | b"vector3" | b"normal3" | b"point" | b"vector" | b"normal" => Self::Triple,
            b"bool" => Self::Bool,
            b"string" => Self::Text,
            b"texture" => Self::Texture,
            b"rgb" | b"color" => Self::Rgb,
            b"xyz" => Self::Xyz,
            b"blackbody" => Self::Blackbody,
            b"spectrum" => Self::Spectrum,
            _ => return None,
        })
    }

    /// The numbers in one value.
    pub fn arity(self) -> usize {
        match self {
            Self::Pair | Self::Spectrum => 2,
            Self::Triple | Self::Rgb | Self::Xyz => 3,
            _ => 1,
        }
    }
}

/// It has either whole values of finite `numbers`, or some `texts`, as suits its type.
#[derive(Clone, Default)]
pub struct Parameter {
    pub kind: ParameterType,
    pub name: String,
    pub numbers: Vec<f64>,
    pub texts: Vec<String>,
    pub source: Source,
    pub is_used: Cell<bool>,
}

/// Of two with one name, the later counts. To look one up marks it as used.
#[derive(Clone, Default)]
pub struct Parameters(pub Vec<Rc<Parameter>>);

impl Parameters {
    #[inline]
    pub fn find(&self, name: &str, kinds: &[ParameterType]) -> Option<&Parameter> {
        let mut last = None;
        for given in self.0.iter().filter(|given| given.name == name && kinds.contains(&given.kind)) {
            given.is_used.set(true);
            last = Some(&**given);
        }
        last
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.iter().any(|given| given.name == name)
    }

    /// `name` if there is such a parameter, and otherwise `other`.
    pub fn name_or<'a>(&self, name: &'a str, other: &'a str) -> &'a str {
        if self.has(name) { name } else { other }
    }

    pub fn has_textures(&self) -> bool {
        self.0.iter().any(|given| given.kind == ParameterType::Texture)
    }

    /// Empty if there is no such parameter.
    pub fn list(&self, name: &str, kind: ParameterType) -> &[f64] {
        self.find(name, &[kind]).map_or(&[], |given| &given.numbers)
    }

    pub fn numbers(&self, name: &str) -> &[f64] {
        self.list(name, ParameterType::Number)
    }

    pub fn number(&self, name: &str) -> Option<f64> {
        self.numbers(name).first().copied()
    }

    pub fn number_or(&self, name: &str, default: f64) -> f64 {
        self.number(name).unwrap_or(default)
    }

    pub fn triples(&self, name: &str) -> &[[f64; 3]] {
        self.list(name, ParameterType::Triple).as_chunks().0
    }

    pub fn triple_or(&self, name: &str, default: DVec3) -> DVec3 {
        self.triples(name).first().map_or(default, |&triple| triple.into())
    }

    pub fn bool_or(&self, name: &str, default: bool) -> bool {
        self.list(name, ParameterType::Bool).first().map_or(default, |&number| number != 0.0)
    }

    pub fn texts(&self, name: &str) -> &[String] {
        self.find(name, &[ParameterType::Text]).map_or(&[], |given| &given.texts)
    }

    /// An empty string counts as none.
    pub fn text(&self, name: &str) -> Option<&str> {
        self.texts(name).first().map(String::as_str).filter(|text| !text.is_empty())
    }

    /// Marks those that cannot change the converged picture, or that another warning covers.
    pub fn ignore(&self, names: &[&str]) {
        self.0.iter().filter(|given| names.contains(&given.name.as_str())).for_each(|given| given.is_used.set(true));
    }

    pub fn ignore_all(&self) {
        self.0.iter().for_each(|given| given.is_used.set(true));
    }

    pub fn unused(&self) -> impl Iterator<Item = &Rc<Parameter>> {
        self.0.iter().filter(|given| !given.is_used.get())
    }

    pub fn report_unused(&self, owner: impl Display, sources: &mut Sources) {
        for given in self.unused() {
            sources.warn(given.source, format!("the parameter {} of {owner} is ignored", quoted(&given.name)));
        }
    }
}

/// A word of the scene for a message, cut short and with no control characters.
pub fn quoted(word: &str) -> String {
    const LONGEST: usize = 80;
    let shown: String =
        word.chars().take(LONGEST).map(|letter| if letter.is_control() { '?' } else { letter }).collect();
    format!("`{shown}`")
}
