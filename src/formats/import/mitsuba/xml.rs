//! Telling Mitsuba's XML from other files.

use super::document::Class;
use crate::formats::xml_reader::{Elements, Node};
use crate::{Error, ErrorKind, Result};

/// Its errors quote nothing of a file that has not shown itself to be Mitsuba's.
pub fn scene_root<'a>(elements: &mut Elements<'a>) -> Result<Node<'a>> {
    match elements.root() {
        Ok(Some(root)) if Class::of_tag(root.tag).is_some() => Ok(root),
        Err(error) if error.kind() != ErrorKind::Malformed || elements.root_tag.and_then(Class::of_tag).is_some() => {
            Err(error)
        }
        _ => Err(Error::malformed("this is no scene of Mitsuba's, which starts with `<scene version=...>`")),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn other_files_are_not_quoted() {
        for text in ["secret", "<secret></other>", "</secret><scene>", "<!DOCTYPE a [<!ENTITY secret 'b'>]><scene/>"] {
            assert!(!scene_root(&mut Elements::new(text)).err().unwrap().message().contains("secret"));
        }
    }
}
