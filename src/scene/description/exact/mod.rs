//! Spheres and curves, which rays meet as they are and not as triangles.

mod basis;
mod controls;
mod polylines;
mod ribbons;
mod rows;
mod span;
mod stand_in;
#[cfg(test)]
mod tests;

pub use basis::CurveBasis;

use super::ranges;
use super::shapes::Shape;
use crate::limits::{self, Limit};
use crate::math::{DAabb, check_memory, parallel};
use crate::mesh::Mesh;
use crate::{Error, Result};
use controls::Controls;
use glam::{Vec3, Vec4};
use polylines::Polylines;
use schemars::JsonSchema;
use serde::Deserialize;
use std::f64::consts::PI;
use std::fmt;
use std::sync::OnceLock;

/// Points that one task goes over. It is fixed, so that sums do not depend on the threads.
const CHUNK: usize = 1 << 15;

/// What a curve is across.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum CurveStyle {
    /// A round solid with round ends
    #[default]
    Tube,
    /// A flat strip that faces each ray
    Ribbon,
}

/// Some spheres, or some curves as chains of straight segments. It is valid from the moment that it is made.
#[derive(Clone)]
pub struct ExactShape {
    /// Spheres are points with no segments.
    lines: Polylines,
    style: Option<CurveStyle>,
    /// One for each sphere, or none.
    colors: Vec<Vec4>,
    bounds: DAabb,
    /// What [`Self::sphere`] was given, before it was narrowed.
    lone_radius: Option<f64>,
    stand_in: OnceLock<Mesh>,
}

impl ExactShape {
    /// A sphere around the origin.
    pub fn sphere(radius: f64) -> Result<Self> {
        ranges::length("radius", radius)?;
        let shape = Self::spheres(vec![Vec3::ZERO.extend(radius as f32)])?;
        Ok(Self { lone_radius: Some(radius), ..shape })
    }

    /// Spheres, each given by its centre and radius. An error names the sphere, counted from 0.
    pub fn spheres(points: Vec<Vec4>) -> Result<Self> {
        limits::EXACT_POINTS.check(points.len() as u64)?;
        controls::check_points(&points, &|index| format!("sphere {index}"))?;
        Ok(Self::new(Polylines { points, ..Polylines::default() }, None))
    }

    /// Like [`Self::spheres`], with a linear colour and alpha for each, or none at all. They count as vertex colours.
    pub fn colored_spheres(points: Vec<Vec4>, colors: Vec<Vec4>) -> Result<Self> {
        if !colors.is_empty() && colors.len() != points.len() {
            return Err(Error::invalid(format!("there are {} colours for {} spheres", colors.len(), points.len())));
        }
        if let Some(index) = colors.iter().position(|color| !color.is_finite() || color.min_element() < 0.0) {
            return Err(Error::invalid(format!("sphere {index} must have a finite colour that is not negative")));
        }
        Ok(Self { colors, ..Self::spheres(points)? })
    }

    /// Curves, whose control points are each a position and a radius. `counts` has the number of them in each curve.
    ///
    /// Smooth curves are cut into as many straight segments as their bends need, and segments with no length are
    /// dropped. An error names the curve, counted from 0.
    pub fn curves(points: Vec<Vec4>, counts: &[u32], basis: CurveBasis, style: CurveStyle) -> Result<Self> {
        let controls = Controls::new(&points, counts, basis)?;
        Ok(Self::new(Polylines::cut(&controls)?, Some(style)))
    }

    /// Ribbons that face along normals of their own, as triangles. Otherwise they are like [`Self::curves`].
    ///
    /// There is a normal for each control point, or else, as in pbrt, one for each end of each curve's spans.
    pub fn oriented_ribbons(points: &[Vec4], normals: &[Vec3], counts: &[u32], basis: CurveBasis) -> Result<Mesh> {
        ribbons::oriented(&Controls::new(points, counts, basis)?, normals)
    }

    fn new(lines: Polylines, style: Option<CurveStyle>) -> Self {
        let add = |all: DAabb, point: &Vec4| {
            let center = point.truncate().as_dvec3();
            all.join(DAabb { min: center - f64::from(point.w), max: center + f64::from(point.w) })
        };
        let points = &lines.points;
        let boxes = parallel::map_ranges(points.len(), CHUNK, |range| points[range].iter().fold(DAabb::EMPTY, add));
        let bounds = boxes.into_iter().fold(DAabb::EMPTY, DAabb::join);
        Self { lines, style, colors: Vec::new(), bounds, lone_radius: None, stand_in: OnceLock::new() }
    }

    /// The centres of the spheres or the ends of the segments, each with its radius.
    pub fn points(&self) -> &[Vec4] {
        &self.lines.points
    }

    /// Those of [`Self::colored_spheres`]. Other shapes have none.
    #[inline(always)]
    pub fn colors(&self) -> &[Vec4] {
        &self.colors
    }

    /// `None` for spheres.
    #[inline(always)]
    pub fn style(&self) -> Option<CurveStyle> {
        self.style
    }

    /// The number of spheres, or of straight segments.
    pub fn len(&self) -> usize {
        if self.style.is_some() { self.lines.segments.len() } else { self.lines.points.len() }
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A segment's ends, or a sphere twice.
    ///
    /// # Panics
    ///
    /// If `index` is not below [`Self::len`], as the index of a `Vec` does.
    #[inline(always)]
    pub fn ends(&self, index: usize) -> [Vec4; 2] {
        if self.style.is_none() {
            return [self.lines.points[index]; 2];
        }
        let first = self.lines.segments[index] as usize;
        [self.lines.points[first], self.lines.points[first + 1]]
    }

    /// Whether there is a segment with some index, which starts where the one before it ends.
    #[inline(always)]
    pub(crate) fn continues(&self, index: usize) -> bool {
        index < self.lines.segments.len() && self.lines.continues(index)
    }

    /// How far along its curve a segment's ends are, from 0 to 1 by length. Both are 0 for a sphere.
    ///
    /// # Panics
    ///
    /// If there are curves and `index` is not below [`Self::len`].
    #[inline(always)]
    pub fn along(&self, index: usize) -> [f32; 2] {
        if self.style.is_none() {
            return [0.0; 2];
        }
        let first = self.lines.segments[index] as usize;
        [self.lines.along[first], self.lines.along[first + 1]]
    }

    /// The number of curves that have some length; 0 for spheres.
    pub fn curve_count(&self) -> usize {
        self.lines.curves
    }

    /// The number of spheres; 0 for curves.
    pub fn sphere_count(&self) -> usize {
        if self.style.is_none() { self.len() } else { 0 }
    }

    /// The box around a ball at each of its points.
    pub fn bounds(&self) -> DAabb {
        self.bounds
    }

    /// Its area, of one side for ribbons. Parts that lie within other spheres or curves count too.
    pub fn area(&self) -> f64 {
        let sums = parallel::map_ranges(self.len(), CHUNK, |range| range.map(|index| self.area_of(index)).sum::<f64>());
        sums.iter().fold(0.0, |all, sum| all + sum)
    }

    /// What a sphere or a segment adds to the area.
    fn area_of(&self, index: usize) -> f64 {
        let [from, to] = self.ends(index).map(|end| end.as_dvec4());
        let length = from.truncate().distance(to.truncate());
        let ball = 4.0 * PI * from.w * from.w;
        match self.style {
            None => ball,
            Some(CurveStyle::Ribbon) => length * (from.w + to.w),
            Some(CurveStyle::Tube) if self.lines.continues(index) => hull_area(from.w, to.w, length) - ball,
            Some(CurveStyle::Tube) => hull_area(from.w, to.w, length),
        }
    }

    /// Each segment's first point. The next point is its other end.
    pub(crate) fn segments(&self) -> &[u32] {
        &self.lines.segments
    }

    /// Triangles with normals and texture coordinates, made on first use. The more spheres or segments there are,
    /// the coarser each is. On curves `u` runs along and `v` across.
    pub fn stand_in(&self) -> &Mesh {
        // Nothing here may use rayon, whose threads could be handed a task that waits for this lock.
        self.stand_in.get_or_init(|| match (self.lone_radius, self.style) {
            (Some(radius), _) => Shape::Sphere { radius }.mesh(Shape::SEGMENTS).unwrap_or_default(),
            (None, None) => stand_in::spheres(self.points(), &self.colors),
            (None, Some(CurveStyle::Tube)) => stand_in::tubes(&self.lines),
            (None, Some(CurveStyle::Ribbon)) => stand_in::ribbons(&self.lines),
        })
    }

    /// Refuses a [`Self::stand_in`] that is not yet made, if it would be over a limit on triangles or fill the memory.
    pub(crate) fn check_stand_in(&self, limit: Limit) -> Result<()> {
        if self.stand_in.get().is_some() {
            return Ok(());
        }
        let size = match self.style {
            None => stand_in::size_of_spheres(self.len()),
            Some(CurveStyle::Tube) => stand_in::size_of_tubes(&self.lines),
            Some(CurveStyle::Ribbon) => stand_in::size_of_ribbons(&self.lines),
        };
        let outcome = limit.check(size.triangles).and_then(|()| check_memory(size.bytes()));
        outcome.map_err(|error| error.reworded(|fault| format!("the spheres or curves as triangles: {fault}")))?;
        Ok(())
    }
}

/// The area of the convex hull of two balls whose centres are `length` apart.
fn hull_area(first: f64, second: f64, length: f64) -> f64 {
    // Of the angle by which the cone between them narrows. At 1 or -1 one ball holds the other.
    let sine = ((first - second) / length).clamp(-1.0, 1.0);
    let cone = PI * (first + second) * length * (1.0 - sine * sine);
    let caps = 2.0 * PI * (first * first * (1.0 + sine) + second * second * (1.0 - sine));
    cone + caps
}

impl PartialEq for ExactShape {
    fn eq(&self, other: &Self) -> bool {
        self.style == other.style && self.lines == other.lines && self.colors == other.colors
    }
}

impl fmt::Debug for ExactShape {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.style {
            None => write!(f, "ExactShape({} spheres)", self.len()),
            Some(style) => write!(f, "ExactShape({} × {style:?}, {} segments)", self.curve_count(), self.len()),
        }
    }
}
