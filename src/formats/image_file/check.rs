//! What every encoder relies on.

use crate::Result;
use crate::picture::Picture;

/// Refuses a picture that is empty, or whose buffers do not match its size.
pub fn check_picture(picture: &Picture) -> Result<()> {
    picture.validate()
}
