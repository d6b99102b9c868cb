//! The camera, light and ground that a scene gets when it brings none.

pub(super) mod framing;
pub(super) mod furnish;
pub(super) mod spread;
pub(super) mod target;
