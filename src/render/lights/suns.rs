//! Distant lights.

use super::sample::LightSample;
use crate::math::lanes::{Floats, safe_sqrt};
use crate::math::{Frame, Vectors, as_key};
use crate::render::sampling::{Cdf, Intervals, polar};
use crate::scene::{Light, Node, Scene, Survey};
use crate::{Result, limits};
use fearless_simd::prelude::*;
use fearless_simd_macros::simd;
use glam::{DVec3, Vec3};
use std::collections::BTreeMap;

pub(super) struct Suns {
    all: Vec<Sun>,
    cdf: Cdf,
}

struct Sun {
    wi: Vec3,
    /// Irradiance over the chance that the sun is picked, and over the mean cosine of its disc.
    weight: Vec3,
    /// One less the cosine of its radius.
    cap_height: f32,
}

/// The bits of a sun's direction and angle. Suns that differ in neither are one.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct SunKey {
    wi: [u32; 3],
    angle: u32,
}

impl SunKey {
    fn wi(&self) -> Vec3 {
        self.wi.map(f32::from_bits).into()
    }
}

/// The irradiance of each sun at or below a node.
type Irradiances = BTreeMap<SunKey, DVec3>;

impl Suns {
    /// Every sun, once per path, with no listing of paths.
    pub fn new(survey: &Survey) -> Result<Option<Self>> {
        let scene = survey.scene();
        let mut by_node = vec![Irradiances::new(); scene.nodes.len()];
        for &id in survey.order() {
            by_node[id.index()] = in_parent_space(&scene[id], &by_node)?;
        }

        let irradiances = &by_node[Scene::ROOT.index()];
        let cdf = Cdf::new(irradiances.values().map(|irradiance| irradiance.element_sum()));
        let mut all = Vec::new();
        for (index, (key, irradiance)) in irradiances.iter().enumerate() {
            let radius = f64::from(f32::from_bits(key.angle)).to_radians() / 2.0;
            let cap_height = (1.0 - libm::cos(radius)) as f32;
            let weight = irradiance.as_vec3() / (cdf.pmf(index) * (1.0 - cap_height / 2.0));
            all.push(Sun { wi: key.wi(), weight, cap_height });
        }
        Ok((cdf.total > 0.0).then_some(Self { all, cdf }))
    }

    /// Picks a sun by its strength, and a point of its disc.
    #[simd]
    pub fn sample<S: Simd>(&self, simd: S, u: [Floats<S>; 2]) -> LightSample<S> {
        let [mut u_radius, u_angle] = u;
        let mut wi = Vectors::splat(simd, self.all[0].wi);
        let mut weight = Vectors::splat(simd, self.all[0].weight);
        let mut cap_height = Floats::splat(simd, self.all[0].cap_height);
        if self.all.len() > 1 {
            let picked = Intervals::sample(u_radius, |_| &self.cdf.values);
            for (lane, &index) in picked.index.iter().enumerate() {
                let sun = &self.all[index as usize];
                wi.set_lane(lane, sun.wi);
                weight.set_lane(lane, sun.weight);
                cap_height[lane] = sun.cap_height;
            }
            u_radius = picked.remap(u_radius);
        }
        let has_disc = cap_height.simd_gt(0.0);
        if has_disc.any_true() {
            let drop = u_radius * cap_height;
            let [x, y] = polar(safe_sqrt(drop * (2.0 - drop)), u_angle);
            let on_disc = Frame::from_z(wi).to_world(Vectors::new(x, y, 1.0 - drop));
            wi = Vectors::select(has_disc, on_disc, wi);
        }
        let pdf = Floats::splat(simd, f32::INFINITY);
        LightSample { wi, target: None, weight, pdf, inverse_range: Floats::splat(simd, 0.0) }
    }
}

/// The suns of a node and of its children, which are in `by_node` already, over all its copies.
fn in_parent_space(node: &Node, by_node: &[Irradiances]) -> Result<Irradiances> {
    struct LocalSun {
        wi: DVec3,
        angle: u32,
        irradiance: DVec3,
    }
    let mut suns = Vec::new();
    for light in &node.lights {
        if let Light::Sun { direction, irradiance, angle } = *light {
            suns.push(LocalSun { wi: -direction, angle: angle.to_bits(), irradiance: irradiance.as_dvec3() });
        }
    }
    for (key, &irradiance) in node.children.iter().flat_map(|child| &by_node[child.index()]) {
        suns.push(LocalSun { wi: key.wi().as_dvec3(), angle: key.angle, irradiance });
    }

    let mut irradiances = Irradiances::new();
    if suns.is_empty() {
        return Ok(irradiances);
    }
    for (_, transform) in node.drawn_copies() {
        for sun in &suns {
            let Some(wi) = transform.transform_vector3(sun.wi).try_normalize() else { continue };
            let key = SunKey { wi: as_key(wi.as_vec3().to_array()), angle: sun.angle };
            *irradiances.entry(key).or_default() += sun.irradiance;
        }
        limits::SUNS.check(irradiances.len() as u64)?;
    }
    Ok(irradiances)
}
