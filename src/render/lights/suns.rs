//! Distant lights.

use super::Arrival;
use super::distribution::{Intervals, accumulate};
use crate::math::lanes::{Floats, safe_sqrt};
use crate::math::{Basis, Vectors, as_key};
use crate::render::lens::polar;
use crate::scene::{Light, Scene, Survey};
use crate::{Result, limits};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{DVec3, Vec3};
use std::collections::BTreeMap;

pub(crate) struct Suns {
    all: Vec<Sun>,
    cumulative: Vec<f32>,
}

#[derive(Clone, Copy)]
struct Sun {
    towards: Vec3,
    /// Irradiance over the chance that the sun is picked, and over the mean cosine of its disc.
    weight: Vec3,
    /// One less the cosine of its radius.
    cap: f32,
}

/// The bits of a sun's direction and angle. Suns that differ in neither are one.
type Look = ([u32; 3], u32);
/// The irradiance of each sun.
type Gathered = BTreeMap<Look, DVec3>;

impl Suns {
    /// Every sun, once per path, with no listing of paths.
    pub fn new(survey: &Survey) -> Result<Option<Self>> {
        let scene = survey.scene();
        let mut by_node = vec![Gathered::new(); scene.nodes.len()];
        for &id in survey.order().iter().filter(|&&id| !scene[id].hidden) {
            let node = &scene[id];
            let own = node.lights.iter().filter_map(|light| match *light {
                Light::Sun { direction, irradiance, angle } => {
                    Some((-direction, angle.to_bits(), irradiance.as_dvec3()))
                }
                Light::Point { .. } | Light::Spot { .. } => None,
            });
            let below = node.children.iter().flat_map(|child| &by_node[child.index()]);
            let below =
                below.map(|(&(towards, angle), &sum)| (Vec3::from(towards.map(f32::from_bits)).as_dvec3(), angle, sum));
            let (inner, mut outer): (Vec<_>, _) = (own.chain(below).collect(), Gathered::new());
            if inner.is_empty() {
                continue;
            }
            for (_, transform) in node.drawn_copies() {
                for &(towards, angle, irradiance) in &inner {
                    let Some(towards) = transform.transform_vector3(towards).try_normalize() else { continue };
                    *outer.entry((as_key(towards.as_vec3().to_array()), angle)).or_default() += irradiance;
                }
                limits::SUNS.check(outer.len() as u64)?;
            }
            by_node[id.index()] = outer;
        }

        let gathered = &by_node[Scene::ROOT.index()];
        let (cumulative, total) = accumulate(gathered.values().map(|irradiance| irradiance.element_sum()));
        let sun = |((&(towards, angle), irradiance), interval): ((&Look, &DVec3), &[f32])| {
            let cap = (1.0 - libm::cos(f64::from(f32::from_bits(angle)).to_radians() / 2.0)) as f32;
            let weight = irradiance.as_vec3() / ((interval[1] - interval[0]) * (1.0 - cap / 2.0));
            Sun { towards: towards.map(f32::from_bits).into(), weight, cap }
        };
        let all = gathered.iter().zip(cumulative.windows(2)).map(sun).collect();
        Ok((total > 0.0).then_some(Self { all, cumulative }))
    }

    /// Picks a sun by its strength, and a point of its disc.
    #[simd]
    pub fn sample<S: Simd>(simd: S, suns: &Self, [mut a, b]: [Floats<S>; 2]) -> Arrival<S> {
        let Sun { towards, weight, cap } = suns.all[0];
        let (mut direction, mut weight, mut cap) =
            (Vectors::splat(simd, towards), Vectors::splat(simd, weight), Floats::splat(simd, cap));
        if suns.all.len() > 1 {
            let picked = Intervals::around(a, |_| &suns.cumulative);
            for (lane, sun) in picked.index.iter().map(|&index| &suns.all[index as usize]).enumerate() {
                direction.set_lane(lane, sun.towards);
                weight.set_lane(lane, sun.weight);
                cap[lane] = sun.cap;
            }
            a = picked.share_of(a);
        }
        let has_disc = cap.simd_gt(0.0);
        if has_disc.any_true() {
            let drop = a * cap;
            let [x, y] = polar(safe_sqrt(drop * (2.0 - drop)), b);
            direction =
                Vectors::select(has_disc, Basis::around(direction).world(Vectors::new(x, y, 1.0 - drop)), direction);
        }
        Arrival { direction, target: None, weight, density: Floats::splat(simd, f32::INFINITY) }
    }
}
