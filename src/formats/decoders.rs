//! What the decoders of compressed glTF share.

use crate::Error;

/// For data that only a build with the decoders can read.
#[cfg(not(feature = "compressed-gltf"))]
pub fn missing_feature(what: &str) -> Error {
    Error::unsupported(format!("{what} needs the Cargo feature `compressed-gltf`, which this build does not have"))
}

/// Runs another crate's decoder. These crates are young, so a panic in one counts as a fault of the data.
#[cfg(feature = "compressed-gltf")]
pub fn guarded<T, E: std::fmt::Display>(what: &str, decode: impl FnOnce() -> Result<T, E>) -> crate::Result<T> {
    match std::panic::catch_unwind(std::panic::AssertUnwindSafe(decode)) {
        Ok(outcome) => outcome.map_err(|cause| Error::malformed(format!("{what} cannot be decoded: {cause}"))),
        Err(_) => Err(Error::malformed(format!("{what} cannot be decoded"))),
    }
}
