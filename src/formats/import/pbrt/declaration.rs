//! One directive, with the state in which it was given.

use super::names::Moment;
use super::parameters::{Parameters, quoted};
use crate::formats::import::sources::{Source, Sources};
use glam::DAffine3;

/// The space in which `rgb` values are given.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum RgbSpace {
    #[default]
    Srgb,
    DciP3,
    Rec2020,
    Aces,
}

/// A transform at the two `TransformTimes`.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct AnimatedTransform {
    pub start: DAffine3,
    pub end: DAffine3,
}

impl AnimatedTransform {
    pub fn moves(&self) -> bool {
        self.start != self.end
    }
}

/// A directive with a type and parameters, and the state in which it was given.
#[derive(Clone, Default)]
pub struct Declaration {
    /// Such as `diffuse`. It is empty for a setting that the scene leaves out.
    pub kind: String,
    /// Empty if it has none.
    pub name: String,
    pub parameters: Parameters,
    pub transform: AnimatedTransform,
    pub rgb_space: RgbSpace,
    pub moment: Moment,
    pub source: Source,
}

impl Declaration {
    /// `noun` says what is declared, such as `material`.
    pub fn report_unused(&self, noun: &str, sources: &mut Sources) {
        self.parameters.report_unused(format_args!("the {noun} {}", quoted(&self.kind)), sources);
    }

    /// Names a type that we lack. That covers its parameters too.
    pub fn report_unsupported(&self, noun: &str, instead: &str, sources: &mut Sources) {
        self.parameters.ignore_all();
        sources.warn(self.source, format!("the {noun} {} is not supported; {instead}", quoted(&self.kind)));
    }
}
