//! Reading the headers and channels of OpenEXR files.

use super::decode::kind_of_read_error;
use crate::formats::input::{self, InputStream};
use crate::math::check_memory;
use crate::{Error, ErrorKind, Result, limits};
use exr::io::Tracking;
use exr::meta::header::Header;
use exr::prelude::{AnyChannels, FlatSamples, Layer, MetaData, ReadChannels, ReadLayers};
use std::path::Path;

/// All the channels of one part, each with one sample to a pixel.
pub type FlatLayer = Layer<AnyChannels<FlatSamples>>;

/// The header of each part.
pub fn read_headers(path: &Path) -> Result<Vec<Header>> {
    // Reading pixels wraps the stream like this too, so the two share one copy of the parser of headers.
    let stream = Tracking::new(open(path)?);
    let meta = MetaData::read_from_buffered(stream, false).map_err(with_kind)?;
    Ok(meta.headers.into_vec())
}

/// Refuses a part that is too large to read.
pub fn check_size(part: &Header) -> Result<()> {
    let area = part.layer_size.area() as u64;
    limits::PICTURE_PIXELS.check(area)?;
    check_memory(area * part.channels.bytes_per_pixel as u64)?;
    Ok(())
}

/// The first part that is not deep.
pub fn read_first_layer(path: &Path) -> Result<FlatLayer> {
    let channels = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels();
    let image = channels.first_valid_layer().all_attributes().from_buffered(open(path)?).map_err(with_kind)?;
    Ok(image.layer_data)
}

fn open(path: &Path) -> Result<InputStream<'static>> {
    input::open(path).map_err(|error| Error::of_kind(ErrorKind::Io, error))
}

fn with_kind(error: exr::error::Error) -> Error {
    let kind = match &error {
        exr::error::Error::Io(cause) => kind_of_read_error(cause),
        exr::error::Error::NotSupported(_) => ErrorKind::Unsupported,
        _ => ErrorKind::Malformed,
    };
    Error::of_kind(kind, error)
}
