//! pbrt-v3's NURBS patches, which it dices into a fixed grid.

use crate::formats::import::pbrt::parameters::{ParameterType, Parameters};
use crate::formats::import::quadrics::{SurfacePoint, tessellate};
use crate::mesh::Mesh;
use crate::{Error, Result};
use glam::{DVec2, DVec3, DVec4, FloatExt, UVec2};

const CELLS: u32 = 29;
/// The work at each point grows with its cube.
const HIGHEST_ORDER: usize = 16;

/// One of a patch's two directions.
struct Basis<'a> {
    count: usize,
    order: usize,
    knots: &'a [f64],
    start: f64,
    end: f64,
}

impl<'a> Basis<'a> {
    fn new(given: &'a Parameters, axis: char) -> Result<Self> {
        let count = given.number_or(&format!("n{axis}"), 0.0) as usize;
        let order = given.number_or(&format!("{axis}order"), 0.0) as usize;
        let knots = given.numbers(&format!("{axis}knots"));
        let has_knots = knots.len() == count.saturating_add(order) && knots.is_sorted();
        if !(2..=count.min(HIGHEST_ORDER)).contains(&order) || !has_knots {
            let needs = format!("a `{axis}order` from 2 to {HIGHEST_ORDER}, and that many rising knots over `n{axis}`");
            return Err(Error::malformed(format!("a `nurbs` needs {needs}")));
        }
        let start = given.number_or(&format!("{axis}0"), knots[order - 1]);
        let end = given.number_or(&format!("{axis}1"), knots[count]);
        Ok(Self { count, order, knots, start, end })
    }

    fn parameter(&self, share: f64) -> f64 {
        self.start.lerp(self.end, share)
    }

    /// De Boor's algorithm.
    fn evaluate(&self, share: f64, point: &dyn Fn(usize) -> DVec4) -> DVec4 {
        let t = self.parameter(share);
        let first = self.knots[self.order..self.count].partition_point(|&knot| knot <= t);
        let mut points = [DVec4::ZERO; HIGHEST_ORDER];
        (0..self.order).for_each(|index| points[index] = point(first + index));
        for level in 1..self.order {
            for index in (level..self.order).rev() {
                let low = self.knots[first + index];
                let high = self.knots[first + index + self.order - level];
                let weight = if high > low { (t - low) / (high - low) } else { 0.0 };
                points[index] = points[index - 1].lerp(points[index], weight);
            }
        }
        points[self.order - 1]
    }
}

pub fn surface(given: &Parameters) -> Result<Mesh> {
    let u = Basis::new(given, 'u')?;
    let v = Basis::new(given, 'v')?;
    let points: Vec<DVec4> = match given.find("Pw", &[ParameterType::Number]) {
        Some(weighted) => weighted.numbers.as_chunks().0.iter().map(|&point| DVec4::from_array(point)).collect(),
        None => given.triples("P").iter().map(|&point| DVec3::from(point).extend(1.0)).collect(),
    };
    if points.len() != u.count * v.count {
        return Err(Error::malformed("a `nurbs` needs `nu` times `nv` points in `P` or `Pw`"));
    }
    let mut mesh = tessellate(UVec2::splat(CELLS), &|uv| {
        let point = v.evaluate(uv.y, &|row| u.evaluate(uv.x, &|column| points[row * u.count + column]));
        SurfacePoint { position: point.truncate() / point.w, normal: DVec3::ZERO }
    });
    for uv in &mut mesh.uvs {
        *uv = DVec2::new(u.parameter(uv.x.into()), v.parameter(uv.y.into())).as_vec2();
    }
    mesh.validate()?;
    mesh.smooth_normals();
    Ok(mesh)
}
