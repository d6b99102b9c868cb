//! What every encoder relies on.

use crate::picture::Picture;
use crate::{Error, Result};

/// Refuses a picture that is empty, or whose buffers do not match its size.
pub fn check_picture(picture: &Picture) -> Result<()> {
    let area = picture.size.as_u64vec2().element_product();
    if area == 0 {
        return Err(Error::invalid("the picture has no pixels"));
    }
    let check_length = |what: &str, length: usize| {
        if length as u64 == area {
            return Ok(());
        }
        let size = picture.size;
        Err(Error::invalid(format!("a picture of {}x{} has {length} {what}", size.x, size.y)))
    };
    check_length("pixels", picture.pixels.len())?;
    for layer in &picture.layers {
        check_length(&format!("values in the layer `{}`", layer.name), layer.values.len())?;
    }
    if let Some(backdrop) = &picture.backdrop {
        check_length("shares of its backdrop", backdrop.shares.len())?;
    }
    Ok(())
}
