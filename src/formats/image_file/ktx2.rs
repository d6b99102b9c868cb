//! KTX2 files of Basis Universal, as glTF has them. Only the largest level is read.

use crate::Result;
use crate::formats::decoders;
use crate::formats::input::InputStream;
use image::DynamicImage;

pub fn has_signature(start: &[u8]) -> bool {
    start.starts_with(b"\xabKTX 20\xbb")
}

#[cfg(not(feature = "compressed-gltf"))]
pub fn decode(_: InputStream) -> Result<DynamicImage> {
    Err(decoders::missing_feature("a KTX2 image"))
}

#[cfg(feature = "compressed-gltf")]
pub fn decode(mut stream: InputStream) -> Result<DynamicImage> {
    use super::reading::{check_size, read_error};
    use basisu::{DecodeFlags, TargetFormat, Transcoder};
    use std::io::Read;

    const WHAT: &str = "the KTX2 image";
    let cause = |error: basisu::Error| format!("it is damaged, or is not one picture in Basis Universal ({error:?})");

    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).map_err(read_error)?;
    let transcoder = decoders::guarded(WHAT, || Transcoder::new(&bytes).map_err(cause))?;
    let (width, height) = transcoder.base_dimensions();
    check_size(width.into(), height.into(), size_of::<[u8; 4]>())?;
    let texels =
        decoders::guarded(WHAT, || transcoder.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE).map_err(cause))?;
    let image = image::RgbaImage::from_raw(width, height, texels);
    image.map(DynamicImage::from).ok_or_else(|| crate::Error::malformed("the KTX2 image has too few texels"))
}
