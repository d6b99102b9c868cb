//! What the page shows of one scene.

use crate::formats::image_file::{Encoding, png};
use crate::picture::change::Change;
use crate::picture::{Picture, Tone};
use crate::{Error, Result};
use glam::UVec2;

/// The pictures of one scene. They are kept as PNG, so that a long suite takes little memory.
#[derive(Clone, Debug)]
pub struct Pictures {
    pub(super) reference: Option<Png>,
    pub(super) result: Png,
    pub(super) difference: Option<Png>,
    pub(super) change: Option<Change>,
}

#[derive(Clone, Debug)]
pub(super) struct Png {
    pub size: UVec2,
    pub bytes: Vec<u8>,
}

impl Png {
    fn new(picture: &Picture, tone: Tone) -> Result<Self> {
        picture.validate()?;
        let mut bytes = Vec::new();
        png::write(&mut bytes, picture, Encoding { tone, sixteen_bit: false }).map_err(Error::invalid)?;
        Ok(Self { size: picture.size, bytes })
    }

    fn of_difference(result: &Picture, values: &[f32]) -> Result<Self> {
        if values.len() != result.pixels.len() {
            return Err(Error::invalid("the difference needs one value for each pixel of the result"));
        }
        Self::new(&Picture::false_color(result.size, values), Tone::CLIP)
    }
}

impl Pictures {
    /// `difference` has a value from 0 to 1 for each pixel of the result.
    pub fn new(
        reference: Option<(&Picture, Tone)>,
        result: (&Picture, Tone),
        difference: Option<&[f32]>,
        change: Option<Change>,
    ) -> Result<Self> {
        let (result, tone) = result;
        Ok(Self {
            reference: reference.map(|(picture, tone)| Png::new(picture, tone)).transpose()?,
            result: Png::new(result, tone)?,
            difference: difference.map(|values| Png::of_difference(result, values)).transpose()?,
            change,
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn pictures_and_their_difference_must_match_their_size() {
        let sound = Picture::false_color(UVec2::new(2, 1), &[0.0, 1.0]);
        let empty = Picture::default();
        let shown = |picture| (picture, Tone::CLIP);
        assert!(Pictures::new(Some(shown(&sound)), shown(&sound), Some(&[0.0, f32::NAN]), None).is_ok());
        for outcome in [
            Pictures::new(Some(shown(&empty)), shown(&sound), None, None),
            Pictures::new(None, shown(&empty), None, None),
            Pictures::new(None, shown(&sound), Some(&[0.0]), None),
        ] {
            assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Invalid);
        }
    }
}
