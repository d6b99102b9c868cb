//! Scenes of pbrt-v4 and pbrt-v3.
//!
//! A scene may use a name before it defines it, and may show which version it is for only in its last line. So the
//! files are first read into a [`description`], which is then converted.

mod convert;
mod declaration;
mod description;
mod geometry;
mod names;
mod parameters;
mod syntax;

use super::builder::SceneBuilder;
use super::group::Group;
use crate::Result;

pub fn read(builder: &mut SceneBuilder) -> Result<Group> {
    let description = syntax::parse(&mut builder.sources)?;
    convert::convert(description, builder)
}
