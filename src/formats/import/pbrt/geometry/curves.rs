//! Curves, as chains of cubic Bézier segments. Those with normals become strips of triangles.

use super::kinds::{Curves, Geometry};
use crate::formats::import::pbrt::parameters::Parameters;
use crate::formats::import::quadrics::{SurfacePoint, tessellate};
use crate::mesh::Mesh;
use crate::{Error, Result};
use glam::{DVec3, FloatExt, UVec2, Vec4, Vec4Swizzles};
use std::f32::consts::FRAC_PI_4;

/// The cells along each segment of a ribbon.
const RIBBON_STEPS: u32 = 12;
/// A `.hair` file has at most 65,536 points in a curve.
const MOST_SEGMENTS: usize = 20_000;
/// The greatest share of a segment that makes way for a cap.
const MOST_CUT: f32 = 0.25;

impl Curves {
    /// pbrt's curves end flat, and ours round. So each end that no neighbour goes on from is cut back, until its cap
    /// covers as much as was cut.
    pub fn allow_for_caps(&mut self) {
        let mut start = 0;
        for &count in &self.counts {
            let end = start + count as usize;
            let meets = |joint: usize| {
                let pair = joint.checked_sub(1).and_then(|last| self.points.get(last..=joint));
                pair.is_some_and(|pair| pair[0].xyz().distance(pair[1].xyz()) <= pair[0].w / 4.0)
            };
            let [is_start_free, is_end_free] = [!meets(start), !meets(end)];
            let curve = &mut self.points[start..end];
            if is_start_free && let Some(first) = curve.first_chunk_mut() {
                cut_back(first);
            }
            if is_end_free && let Some(last) = curve.last_chunk_mut() {
                last.reverse();
                cut_back(last);
                last.reverse();
            }
            start = end;
        }
    }
}

/// Shortens a segment at its start, by de Casteljau's construction.
fn cut_back(segment: &mut [Vec4; 4]) {
    let speed = 3.0 * segment[0].xyz().distance(segment[1].xyz());
    let t = (FRAC_PI_4 * segment[0].w / speed.max(f32::MIN_POSITIVE)).min(MOST_CUT);
    for last in (0..3).rev() {
        for index in 0..=last {
            segment[index] = segment[index].lerp(segment[index + 1], t);
        }
    }
}

pub fn curve(given: &Parameters, warn: &mut dyn FnMut(&str)) -> Result<Geometry> {
    given.ignore(&["splitdepth"]);
    let width = given.number_or("width", 1.0);
    let radii = ["width0", "width1"].map(|name| given.number_or(name, width).abs() / 2.0);
    let chain = bezier_chain(given)?;
    let style = match given.text("type").unwrap_or("flat") {
        "ribbon" => return Ok(Geometry::Triangles(Box::new(ribbon(&chain, given.triples("N"), radii)?))),
        "flat" => "ribbon",
        "cylinder" => "tube",
        _ => {
            warn("a curve of an unknown `type` is a cylinder");
            "tube"
        }
    };
    let last = chain.len() - 1;
    let mut curves = Curves { style, points: Vec::with_capacity(chain.len()), counts: Vec::new() };
    for start in (0..last).step_by(3 * MOST_SEGMENTS) {
        let end = last.min(start + 3 * MOST_SEGMENTS);
        let with_radius = |index: usize| chain[index].extend(radii[0].lerp(radii[1], index as f64 / last as f64));
        curves.points.extend((start..=end).map(|index| with_radius(index).as_vec4()));
        curves.counts.push((end - start + 1) as u32);
    }
    Ok(Geometry::Curves(curves))
}

/// 4, 7, 10 or more control points.
fn bezier_chain(given: &Parameters) -> Result<Vec<DVec3>> {
    let points = given.triples("P");
    let degree = given.number_or("degree", 3.0) as usize;
    let is_spline = match given.text("basis").unwrap_or("bezier") {
        "bezier" => false,
        "bspline" => true,
        _ => return Err(Error::malformed("a curve's `basis` must be `bezier` or `bspline`")),
    };
    if !matches!(degree, 2 | 3) {
        return Err(Error::malformed("a curve's `degree` must be 2 or 3"));
    }
    let step = if is_spline { 1 } else { degree };
    if points.len() <= degree || !(points.len() - 1).is_multiple_of(step) {
        return Err(Error::malformed(format!("{} points make no whole segments of degree {degree}", points.len())));
    }
    let mut chain = Vec::with_capacity(3 * points.len() / step + 1);
    for window in points.windows(degree + 1).step_by(step) {
        let [a, b, c, d] = [0, 1, 2, degree].map(|index| DVec3::from(window[index]));
        let segment = match (degree, is_spline) {
            (2, false) => elevated([a, b, c]),
            (2, true) => elevated([a.midpoint(b), b, b.midpoint(c)]),
            (_, false) => [a, b, c, d],
            (_, true) => [(a + 4.0 * b + c) / 6.0, (2.0 * b + c) / 3.0, (b + 2.0 * c) / 3.0, (b + 4.0 * c + d) / 6.0],
        };
        chain.pop();
        chain.extend(segment);
    }
    Ok(chain)
}

/// The cubic form of a quadratic segment.
fn elevated([a, b, c]: [DVec3; 3]) -> [DVec3; 4] {
    [a, (a + 2.0 * b) / 3.0, (2.0 * b + c) / 3.0, c]
}

/// `normals` are at the ends of the segments.
fn ribbon(chain: &[DVec3], normals: &[[f64; 3]], radii: [f64; 2]) -> Result<Mesh> {
    let segments = chain.len() / 3;
    if normals.len() != segments + 1 {
        return Err(Error::malformed(format!("this ribbon needs {} normals `N`", segments + 1)));
    }
    Ok(tessellate(UVec2::new(segments as u32 * RIBBON_STEPS, 1), &|uv| {
        let segment = ((uv.x * segments as f64) as usize).min(segments - 1);
        let t = uv.x * segments as f64 - segment as f64;
        let [a, b, c] = [0, 1, 2].map(|index| chain[3 * segment + index].lerp(chain[3 * segment + index + 1], t));
        let [before, after] = [a.lerp(b, t), b.lerp(c, t)];
        let normal = slerp([segment, segment + 1].map(|end| DVec3::from(normals[end]).normalize_or_zero()), t);
        // The tangent vanishes at an end whose control point is doubled.
        let tangent = (after - before).try_normalize().unwrap_or(c - a);
        let across = normal.cross(tangent).normalize_or_zero();
        let offset = (2.0 * uv.y - 1.0) * radii[0].lerp(radii[1], uv.x);
        SurfacePoint { position: before.lerp(after, t) + across * offset, normal: tangent.cross(across) }
    }))
}

/// The result is of any length.
fn slerp([start, end]: [DVec3; 2], t: f64) -> DVec3 {
    let angle = libm::acos(start.dot(end).clamp(-1.0, 1.0));
    if angle < 1e-6 { start } else { start * libm::sin((1.0 - t) * angle) + end * libm::sin(t * angle) }
}
