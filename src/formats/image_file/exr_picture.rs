//! The picture of an OpenEXR file, as linear Rec. 709 over its display window.

use super::exr_input::ExrFile;
use super::exr_layers::{ColorModel, find_main_layer};
use super::primaries::{ColorSpace, D65, clip_negative, convert_colors};
use super::reading::check_size;
use crate::Result;
use crate::formats::input::InputStream;
use exr::meta::header::Header;
use exr::prelude::{AttributeValue, IntegerBounds, Text, Vec2};
use glam::{DVec2, Mat3, Vec3};
use image::{DynamicImage, Rgb32FImage, Rgba32FImage};

pub fn decode(stream: InputStream) -> Result<DynamicImage> {
    let file = ExrFile::open(stream)?;
    let layer = find_main_layer(file.parts())?;
    let header = file.parts()[layer.part].clone();
    let channels: Vec<usize> = layer.color.into_iter().chain(layer.alpha).collect();
    let stride = channels.len();
    let display = header.shared_attributes.display_window;
    check_size(display.size.width() as u64, display.size.height() as u64, stride * size_of::<f32>())?;

    let mut values = file.read(layer.part, &channels)?;
    convert_to_rec_709(&mut values, stride, layer.model, &header);
    if header.data_window() != display {
        values = reframe(&values, stride, header.data_window(), display);
    }
    let width = display.size.width() as u32;
    let height = display.size.height() as u32;
    let image = match layer.alpha {
        Some(_) => Rgba32FImage::from_raw(width, height, values).map(DynamicImage::from),
        None => Rgb32FImage::from_raw(width, height, values).map(DynamicImage::from),
    };
    Ok(image.expect("the values cover the display window"))
}

fn convert_to_rec_709(values: &mut [f32], stride: usize, model: ColorModel, header: &Header) {
    let space = color_space(header);
    let matrix = match model {
        ColorModel::Grey => Mat3::IDENTITY,
        ColorModel::RedGreen => {
            values.chunks_exact_mut(stride).for_each(|pixel| pixel[2] = 0.0);
            Mat3::IDENTITY
        }
        ColorModel::LuminanceChroma => {
            let weights = space.luminance_weights();
            for pixel in values.chunks_exact_mut(stride) {
                from_luminance_chroma(Vec3::from_slice(pixel), weights).write_to_slice(pixel);
            }
            space.to_rec_709(neutral(header, space))
        }
        ColorModel::Rgb | ColorModel::Xyz => space.to_rec_709(neutral(header, space)),
    };
    convert_colors(values, stride, matrix);
}

/// RY is (R - Y) / Y, and BY is (B - Y) / Y.
fn from_luminance_chroma(stored: Vec3, weights: Vec3) -> Vec3 {
    let [luminance, ry, by] = stored.to_array();
    let gy = -(ry * weights.x + by * weights.z) / weights.y;
    clip_negative((Vec3::new(ry, gy, by) + 1.0) * luminance)
}

fn color_space(header: &Header) -> ColorSpace {
    if let Some(stated) = header.shared_attributes.chromaticities {
        let primaries = [stated.red, stated.green, stated.blue].map(chromaticity);
        let space = ColorSpace { primaries, white: chromaticity(stated.white) };
        if space.is_usable() {
            return space;
        }
    }
    match header.own_attributes.other.get(&Text::from("colorInteropID")) {
        Some(AttributeValue::Text(name)) => ColorSpace::of_interop_id(name.as_slice()).unwrap_or(ColorSpace::REC_709),
        _ => ColorSpace::REC_709,
    }
}

/// The chromaticity that is meant to look grey.
fn neutral(header: &Header, space: ColorSpace) -> DVec2 {
    match header.own_attributes.adopted_neutral.map(chromaticity) {
        Some(adopted) if adopted.is_finite() && adopted.min_element() > 0.0 => adopted,
        // The white of XYZ only fixes the scale of its axes, and says nothing of the light.
        _ if space.has_primaries_of(ColorSpace::XYZ) => D65,
        _ => space.white,
    }
}

fn chromaticity(Vec2(x, y): Vec2<f32>) -> DVec2 {
    DVec2::new(x.into(), y.into())
}

/// Moves pixels to another window, which is black and clear where there are none.
fn reframe(values: &[f32], stride: usize, from: IntegerBounds, to: IntegerBounds) -> Vec<f32> {
    let mut framed = vec![0.0; to.size.area() * stride];
    let left = from.position.x().max(to.position.x());
    let right = from.end().x().min(to.end().x());
    if left >= right {
        return framed;
    }
    let length = (right - left) as usize * stride;
    for y in from.position.y().max(to.position.y())..from.end().y().min(to.end().y()) {
        let start = |window: IntegerBounds| {
            let Vec2(column, row) = Vec2(left, y) - window.position;
            (row as usize * window.size.width() + column as usize) * stride
        };
        framed[start(to)..][..length].copy_from_slice(&values[start(from)..][..length]);
    }
    framed
}
