//! Files of curves or spheres: Cem Yuksel's binary `.hair`, and Mitsuba's text.
//!
//! The text has `x y z` or `x y z radius` on each line, and a blank line between curves. A `#` starts a comment.

use super::model::vertices::origin_for;
use crate::math::parallel;
use crate::{Error, Result, limits};
use glam::{DVec3, DVec4, Vec3, Vec4};
use std::borrow::Cow;

const HAIR_SIGNATURE: &[u8] = b"HAIR";
const HAIR_HEADER_BYTES: usize = 128;
/// The bits of a `.hair` header that say which arrays follow, in their order. Transparency and colour come last.
const HAS_SEGMENTS: u32 = 1;
const HAS_POINTS: u32 = 2;
const HAS_THICKNESS: u32 = 4;
/// A task reads this much text, and on to the end of the line.
const CHUNK_BYTES: usize = 1 << 20;
/// For points of curves that have no radius.
pub const CURVE_RADIUS: f32 = 0.01;
/// Within this many radii of zero, `f32` moves a point by less than 1/256 of its radius.
const NEAR_RADII: f64 = 65_536.0;
/// The usual radius is the median of at most this many.
const RADIUS_SAMPLES: usize = 256;

/// What [`ExactShape::curves`](crate::scene::ExactShape::curves) takes. The points alone may be taken as spheres.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct CurveData {
    /// Finite positions, each with a radius of 0 or more.
    pub points: Vec<Vec4>,
    /// The number of points in each curve.
    pub counts: Vec<u32>,
    /// What has been subtracted from the positions. It is zero unless they are too far out for `f32`.
    pub origin: DVec3,
}

impl CurveData {
    /// Narrows positions to `f32`, about the origin that a model would get if they need one.
    pub(super) fn narrowed(positions: &[DVec3], radii: &[f32], counts: Vec<u32>) -> Self {
        let mut samples: Vec<f32> = radii.iter().copied().step_by(radii.len() / RADIUS_SAMPLES + 1).collect();
        samples.sort_unstable_by(f32::total_cmp);
        let usual_radius = samples.get(samples.len() / 2).map_or(0.0, |&radius| f64::from(radius));
        let origin = origin_for(positions);
        let distance = origin.abs().max_element();
        // Points beyond the limit stay there, so that they are refused.
        let is_needed = distance > NEAR_RADII * usual_radius && distance <= limits::EXTENT.most as f64;
        let origin = if is_needed { origin } else { DVec3::ZERO };
        let narrow = |(position, &radius): (&DVec3, &f32)| (position - origin).as_vec3().extend(radius);
        Self { points: positions.iter().zip(radii).map(narrow).collect(), counts, origin }
    }
}

/// Reads either format. Of a `.hair` file, colours, transparency and strands of one point are left out.
/// Lines of text with no radius get [`CURVE_RADIUS`]. A file with no points is an error.
pub fn parse(bytes: &[u8]) -> Result<CurveData> {
    parse_with_radius(bytes, CURVE_RADIUS)
}

/// Like [`parse`], with another radius for lines of text that have none.
pub fn parse_with_radius(bytes: &[u8], radius: f32) -> Result<CurveData> {
    let data = if bytes.starts_with(HAIR_SIGNATURE) { parse_hair(bytes) } else { parse_text(bytes, radius) }?;
    if data.points.is_empty() { Err(Error::malformed("the file has no points")) } else { Ok(data) }
}

/// The line, counted from 1, of the point with some index. `None` for a `.hair` file.
pub(super) fn line_of_point(bytes: &[u8], index: usize) -> Option<usize> {
    if bytes.starts_with(HAIR_SIGNATURE) {
        return None;
    }
    let text = decode(without_byte_order_mark(bytes));
    let mut with_points = (1..).zip(lines(&text)).filter(|(_, line)| !line.is_empty() && !line.starts_with('#'));
    with_points.nth(index).map(|(number, _)| number)
}

fn without_byte_order_mark(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}

/// Comments may be in any encoding.
fn decode(bytes: &[u8]) -> Cow<'_, str> {
    str::from_utf8(bytes).map_or_else(|_| String::from_utf8_lossy(bytes), Into::into)
}

/// Lines without their indents. They end with LF, CR or both.
fn lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.trim_end_matches('\r').split('\r')).map(str::trim_ascii_start)
}

fn parse_hair(bytes: &[u8]) -> Result<CurveData> {
    let mut rest = bytes;
    let mut take = |count: u32, size: usize, what: &str| {
        let cut_short = || Error::malformed(format!("the file ends at byte {}, within its {what}", bytes.len()));
        rest.split_off(..(count as usize).saturating_mul(size)).ok_or_else(cut_short)
    };
    let header = take(1, HAIR_HEADER_BYTES, "header")?.as_chunks().0;
    let [strands, point_count, arrays, usual_segments] = [1, 2, 3, 4].map(|word| u32::from_le_bytes(header[word]));
    let usual_thickness = f32::from_le_bytes(header[5]);
    if arrays & HAS_POINTS == 0 {
        return Err(Error::malformed("the header says at byte 12 that the file has no points"));
    }
    limits::EXACT_POINTS.check(point_count.into())?;
    let if_present = |bit: u32, count: u32| if arrays & bit == 0 { 0 } else { count };
    let segments: &[[u8; 2]] = take(if_present(HAS_SEGMENTS, strands), 2, "segment counts")?.as_chunks().0;
    let positions: &[[[u8; 4]; 3]] = take(point_count, 12, "points")?.as_chunks().0.as_chunks().0;
    let thicknesses: &[[u8; 4]] = take(if_present(HAS_THICKNESS, point_count), 4, "thicknesses")?.as_chunks().0;

    let mismatch = || Error::malformed(format!("the strands do not add up to the {point_count} points of the header"));
    let mut data = CurveData { points: Vec::with_capacity(positions.len()), ..CurveData::default() };
    let mut first = 0;
    for strand in 0..strands as usize {
        let segments = segments.get(strand).map_or(usual_segments, |&count| u16::from_le_bytes(count).into());
        let last = first + segments as usize;
        if last >= positions.len() {
            return Err(mismatch());
        }
        if segments > 0 {
            for (index, position) in (first..).zip(&positions[first..=last]) {
                let diameter = thicknesses.get(index).map_or(usual_thickness, |&word| f32::from_le_bytes(word));
                let point = Vec3::from(position.map(f32::from_le_bytes)).extend(diameter / 2.0);
                if !point.is_finite() || point.w < 0.0 {
                    let fault = "has a number that is NaN or infinite, or a negative thickness";
                    return Err(Error::malformed(format!("point {} of strand {strand} {fault}", index - first)));
                }
                data.points.push(point);
            }
            data.counts.push(segments + 1);
        }
        first = last + 1;
    }
    if first == positions.len() { Ok(data) } else { Err(mismatch()) }
}

/// A `.hair` file. Each curve must have from 2 to 65,536 points.
pub(super) fn encode_hair(points: &[Vec4], counts: &[u32]) -> Vec<u8> {
    let mut bytes = HAIR_SIGNATURE.to_vec();
    let header = [counts.len() as u32, points.len() as u32, HAS_SEGMENTS | HAS_POINTS | HAS_THICKNESS];
    bytes.extend(header.map(u32::to_le_bytes).as_flattened());
    bytes.resize(HAIR_HEADER_BYTES, 0);
    bytes.extend(counts.iter().flat_map(|count| ((count - 1) as u16).to_le_bytes()));
    for point in points {
        bytes.extend(point.truncate().to_array().map(f32::to_le_bytes).as_flattened());
    }
    bytes.extend(points.iter().flat_map(|point| (2.0 * point.w).to_le_bytes()));
    bytes
}

/// What some whole lines hold.
#[derive(Default)]
struct Chunk {
    positions: Vec<DVec3>,
    radii: Vec<f32>,
    /// The number of its points before each blank line.
    breaks: Vec<usize>,
    /// The lines that were read, which end with that of the `fault` if there is one.
    lines: usize,
    fault: Option<String>,
}

fn parse_text(bytes: &[u8], radius: f32) -> Result<CurveData> {
    let mut rest = without_byte_order_mark(bytes);
    let mut texts = Vec::new();
    while !rest.is_empty() {
        let line_end = rest.get(CHUNK_BYTES..).and_then(|beyond| memchr::memchr(b'\n', beyond));
        let text;
        (text, rest) = rest.split_at(line_end.map_or(rest.len(), |end| CHUNK_BYTES + end + 1));
        texts.push(text);
    }

    let mut positions = Vec::new();
    let mut radii = Vec::new();
    let mut lines = 0;
    let mut ends = vec![0];
    // In waves, so that a fault or the limit ends the work early.
    for wave in texts.chunks(4 * rayon::current_num_threads()) {
        for chunk in parallel::map_slice(wave, 1, |text| Chunk::read(text, radius)) {
            lines += chunk.lines;
            if let Some(fault) = chunk.fault {
                return Err(Error::malformed(fault).at_line(lines));
            }
            limits::EXACT_POINTS.check((positions.len() + chunk.positions.len()) as u64)?;
            ends.extend(chunk.breaks.iter().map(|before| positions.len() + before));
            positions.extend(chunk.positions);
            radii.extend(chunk.radii);
        }
    }
    ends.push(positions.len());
    ends.dedup();
    let counts = ends.array_windows().map(|[start, end]| (end - start) as u32).collect();
    Ok(CurveData::narrowed(&positions, &radii, counts))
}

impl Chunk {
    fn read(bytes: &[u8], radius: f32) -> Self {
        let mut chunk = Self::default();
        for line in lines(&decode(bytes)) {
            chunk.lines += 1;
            if line.is_empty() {
                if chunk.breaks.last() != Some(&chunk.positions.len()) {
                    chunk.breaks.push(chunk.positions.len());
                }
            } else if !line.starts_with('#') {
                match parse_point(line, radius) {
                    Ok(point) => {
                        chunk.positions.push(point.truncate());
                        chunk.radii.push(point.w as f32);
                    }
                    Err(fault) => return Self { fault: Some(fault), ..chunk },
                }
            }
        }
        chunk
    }
}

fn parse_point(line: &str, radius: f32) -> Result<DVec4, String> {
    let miscounted = |found: &str| format!("expected `x y z` or `x y z radius`, but found {found}");
    let mut words = line.split_once('#').map_or(line, |(data, _comment)| data).split_ascii_whitespace();
    let mut point = DVec3::ZERO.extend(radius.into());
    for index in 0..4 {
        let Some(word) = words.next() else {
            return if index == 3 { Ok(point) } else { Err(miscounted("fewer numbers")) };
        };
        let number = word.parse().ok().filter(|&number: &f64| (number as f32).is_finite());
        // The word is not shown, since a scene may name any file.
        point[index] = number.ok_or_else(|| format!("expected a finite number as word {} of the line", index + 1))?;
    }
    if words.next().is_some() {
        return Err(miscounted("more"));
    }
    if point.w < 0.0 {
        return Err(format!("the radius must be 0 or more, not {}", point.w));
    }
    Ok(point)
}

#[cfg(test)]
mod tests {
    use super::*;
    use glam::vec4;

    /// Six points whose coordinates count up from 0. With no `segments`, each of the strands has two.
    fn hair(strands: u32, segments: &[u16], thicknesses: &[f32]) -> Vec<u8> {
        let arrays = HAS_POINTS + u32::from(!segments.is_empty()) + HAS_THICKNESS * u32::from(!thicknesses.is_empty());
        let mut bytes = HAIR_SIGNATURE.to_vec();
        bytes.extend([strands, 6, arrays, 2, 0.5_f32.to_bits()].map(u32::to_le_bytes).as_flattened());
        bytes.resize(HAIR_HEADER_BYTES, 0);
        bytes.extend(segments.iter().flat_map(|count| count.to_le_bytes()));
        bytes.extend((0..18_u8).map(f32::from).chain(thicknesses.iter().copied()).flat_map(f32::to_le_bytes));
        bytes
    }

    #[test]
    fn hair_takes_its_arrays_or_the_defaults_of_its_header() {
        let plain = parse(&hair(2, &[], &[])).unwrap();
        assert_eq!((plain.counts, plain.points[5]), (vec![3, 3], vec4(15.0, 16.0, 17.0, 0.25)));
        let full = parse(&hair(3, &[1, 0, 2], &[0.0, 2.0, 4.0, 6.0, 8.0, 10.0])).unwrap();
        assert_eq!((full.counts, full.points[2]), (vec![2, 3], vec4(9.0, 10.0, 11.0, 3.0)));
    }

    #[test]
    fn damaged_hair_is_refused() {
        let whole = hair(2, &[1, 3], &[1.0; 6]);
        assert!((4..whole.len()).all(|length| parse(&whole[..length]).is_err()));
        for bytes in [hair(1, &[], &[]), hair(u32::MAX, &[], &[]), hair(2, &[1, 4], &[]), hair(2, &[], &[-1.0; 6])] {
            assert_eq!(parse(&bytes).unwrap_err().kind(), crate::ErrorKind::Malformed);
        }
    }

    #[test]
    fn blank_lines_part_curves_and_comments_do_not() {
        let data = parse(b"\xef\xbb\xbf\n# \xe9\n0 0 0 1\r\n  # b\n\t1 2e1 -3 .5# c\n \r\n\n4 5 6 0").unwrap();
        assert_eq!(data.points, [Vec4::W, vec4(1.0, 20.0, -3.0, 0.5), vec4(4.0, 5.0, 6.0, 0.0)]);
        assert_eq!(data.counts, [2, 1]);
    }

    #[test]
    fn lines_may_end_with_carriage_returns_and_lack_a_radius() {
        for end in ["\n", "\r", "\r\n"] {
            let text = ["# a", "0 0 0", "1 0 0 2", "", "0 1 0 # b", ""].join(end);
            let data = parse_with_radius(text.as_bytes(), 1.0).unwrap();
            assert_eq!(data.points, [Vec4::W, vec4(1.0, 0.0, 0.0, 2.0), vec4(0.0, 1.0, 0.0, 1.0)]);
            assert_eq!(data.counts, [2, 1]);
            assert_eq!(line_of_point(text.as_bytes(), 2), Some(5));
        }
    }

    #[test]
    fn a_file_needs_points() {
        for text in ["", "\n# a\n"] {
            assert_eq!(parse(text.as_bytes()).unwrap_err().message(), "the file has no points");
        }
    }

    #[test]
    fn only_far_points_get_an_origin() {
        let far = parse(b"500000 0 5000000 0.1\n500000 0 5000000.2 0.1").unwrap();
        assert_eq!((far.origin, far.points[1]), (DVec3::new(5e5, 0.0, 5e6), vec4(0.0, 0.0, 0.2, 0.1)));
        assert_eq!(parse(b"50 0 500 0.1\n50 0 500.2 0.1").unwrap().origin, DVec3::ZERO);
    }

    #[test]
    fn curves_and_line_numbers_run_on_across_chunks() {
        let text = format!("{}\n", "0.12345678 1.12345678 2.12345678 0.01\n".repeat(7)).repeat(5000);
        assert_eq!(parse(text.as_bytes()).unwrap().counts, [7; 5000]);
        for bad in ["1 2", "1 2 3 4 5", "1 2 x 4", "1 2 nan 4", "1 2 3 -4"] {
            assert_eq!(parse(format!("{text}{bad}\n").as_bytes()).unwrap_err().line(), Some(40_001));
        }
    }
}
