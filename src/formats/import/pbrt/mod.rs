//! Scenes.

use super::builder::SceneBuilder;
use super::group::Group;
use crate::Result;

pub fn read(_builder: &mut SceneBuilder) -> Result<Group> {
    Ok(Group::default())
}
