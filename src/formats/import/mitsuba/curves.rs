//! Curves, and the hair of Mitsuba 0.6.

use super::document::Class;
use super::importer::Importer;
use super::materials::Placement;
use super::plugin::Plugin;
use super::records::UvLayout;
use super::search_path::read_start;
use super::transforms::uniform_scale;
use crate::formats::curve_file::{self, CurveData};
use crate::formats::import::group::{CurveKind, Group, Shown};
use crate::formats::import::value::{Value, table};
use crate::{Error, Result};
use glam::{DAffine3, Vec3, Vec4};
use std::f32::consts::FRAC_PI_4;

const B_SPLINE: &str = "b-spline";
const BINARY_SIGNATURE: &[u8] = b"BINARY_HAIR";
/// The most that a curve of a [`Group`] may have.
const MOST_POINTS: usize = 1 << 16;

/// How the curves of a file are drawn.
#[derive(Clone, Copy)]
struct Strands {
    basis: &'static str,
    to_world: DAffine3,
    /// For points that have none.
    radius: f64,
    /// The factor on all radii.
    thickening: f64,
}

impl<'a> Importer<'a, '_> {
    pub fn add_curves(&mut self, shape: Plugin<'a>, group: &mut Group) -> Result<()> {
        let basis = if shape.kind() == "bsplinecurve" { B_SPLINE } else { "linear" };
        // The transform moves the points, and leaves their radii as they are.
        let strands = Strands {
            basis,
            to_world: shape.transform("to_world")?,
            radius: curve_file::CURVE_RADIUS.into(),
            thickening: 1.0,
        };
        self.add_strands(shape, strands, group)
    }

    pub fn add_hair(&mut self, shape: Plugin<'a>, group: &mut Group) -> Result<()> {
        shape.ignore(&["angle_threshold"]);
        let to_world = shape.transform("to_world")?;
        let strands = Strands {
            basis: "linear",
            to_world,
            radius: shape.number("radius", 0.025)?,
            thickening: to_world.z_axis.length(),
        };
        self.add_strands(shape, strands, group)
    }

    fn add_strands(&mut self, shape: Plugin<'a>, strands: Strands, group: &mut Group) -> Result<()> {
        let Strands { basis, to_world, radius, thickening } = strands;
        let placement = Placement { layout: UvLayout::Parametric, to_world, has_back: false };
        let material = self.material(shape, shape.child(Class::Bsdf), placement)?;
        let file = shape.file(&self.builder.sources)?;
        let path = self.builder.sources.resolve(&file);
        let start = read_start(&path, BINARY_SIGNATURE.len() as u64).map_err(|error| shape.blame(error))?;
        let is_binary = start == BINARY_SIGNATURE;
        let keeps_radii =
            uniform_scale(to_world.matrix3).is_some_and(|scale| (scale - thickening).abs() < 1e-4 * scale);
        if keeps_radii && !is_binary && basis != B_SPLINE {
            let table =
                table! { "shape" => "curves", "file" => Value::File(file), "basis" => basis, "radius" => radius };
            let mesh = self.builder.mesh(shape.hint(), table, shape.source());
            group.add_instance(Shown::Mesh { mesh, material }, to_world, shape.source());
            return Ok(());
        }
        let parse = if is_binary { parse_binary_hair } else { curve_file::parse_with_radius };
        let data = self.builder.sources.files.read(&path).and_then(|bytes| parse(&bytes, radius as f32));
        let CurveData { mut points, counts, origin } = data.map_err(|error| shape.blame(error.in_file(&path)))?;
        for point in &mut points {
            let position = to_world.transform_point3(origin + point.truncate().as_dvec3());
            *point = position.as_vec3().extend(point.w * thickening as f32);
        }
        let kind = CurveKind { material, basis, style: "tube" };
        let mut rest = &mut points[..];
        for count in counts {
            let curve = rest.split_off_mut(..count as usize).unwrap_or_default();
            if curve.len() > MOST_POINTS {
                return Err(shape.lacks(&format!("curves of at most {MOST_POINTS} points")));
            }
            if basis == B_SPLINE {
                make_room_for_caps(curve);
            }
            if curve.len() >= 2 {
                group.add_curve(curve, kind.clone(), shape.source());
            }
        }
        Ok(())
    }
}

/// Mitsuba's B-splines end flat, and ours in half spheres. So each end is pulled in by the length of a tube that looks as
/// large as its cap.
fn make_room_for_caps(points: &mut [Vec4]) {
    let Some(last) = points.len().checked_sub(1).filter(|&last| last >= 3) else { return };
    for [outer, middle, inner] in [[0, 1, 2], [last, last - 1, last - 2]] {
        // The end lies at (outer + 4 middle + inner) / 6, and runs from `outer` towards `inner`.
        let radius = (points[outer].w + 4.0 * points[middle].w + points[inner].w) / 6.0;
        let inwards = (points[inner] - points[outer]).truncate();
        let step = (6.0 * FRAC_PI_4 * radius).min(0.5 * inwards.length());
        points[outer] += (inwards.normalize_or_zero() * step).extend(0.0);
    }
}

/// After the signature and a count come the coordinates of that many points, with an infinity before each new strand.
fn parse_binary_hair(bytes: &[u8], radius: f32) -> Result<CurveData> {
    let truncated = || Error::malformed("the file ends before its last point");
    let mut words = bytes.get(BINARY_SIGNATURE.len()..).unwrap_or_default().as_chunks().0.iter().copied();
    let count = u32::from_le_bytes(words.next().ok_or_else(truncated)?);
    let mut numbers = words.map(f32::from_le_bytes).peekable();
    let mut data = CurveData::default();
    for _ in 0..count {
        let starts_strand = numbers.next_if(|number| number.is_infinite()).is_some();
        match data.counts.last_mut() {
            Some(count) if !starts_strand => *count += 1,
            _ => data.counts.push(1),
        }
        let mut next = || numbers.next().ok_or_else(truncated);
        data.points.push(Vec3::new(next()?, next()?, next()?).extend(radius));
    }
    Ok(data)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_infinity_starts_a_strand_and_a_false_count_is_refused() {
        let numbers = [0.0, 0.0, 0.0, 0.0, 1.0, 0.0, f32::INFINITY, 1.0, 2.0, 3.0].map(f32::to_le_bytes);
        let file = |count: u32| [BINARY_SIGNATURE, &count.to_le_bytes(), numbers.as_flattened()].concat();
        let data = parse_binary_hair(&file(3), 0.5).unwrap();
        assert_eq!(data.counts, [2, 1]);
        assert_eq!(data.points[2].to_array(), [1.0, 2.0, 3.0, 0.5]);
        assert!(parse_binary_hair(&file(u32::MAX), 0.5).is_err());
    }
}
