//! The paths behind one pixel, for finding out why it looks as it does.

use super::Renderer;
use super::met::Met;
use super::wave::{Request, WAVE, Wave};
use crate::accel::Ray;
use crate::scene::{MaterialId, NodeId};
use crate::{Error, Result};
use glam::{DVec3, UVec2, Vec3};

/// One sample of a pixel.
#[derive(Clone, Debug, PartialEq)]
pub struct TracedPath {
    /// What the sample adds to the pixel.
    pub radiance: Vec3,
    /// The surfaces that it met, in order.
    pub vertices: Vec<PathVertex>,
    /// The direction in which it left the scene, unless it was absorbed or ran out of bounces.
    pub escape: Option<Vec3>,
}

/// Where a path met a surface.
#[derive(Clone, Debug, PartialEq)]
pub struct PathVertex {
    /// In the scene's coordinates.
    pub position: DVec3,
    /// The share of the light from here that reaches the camera.
    pub throughput: Vec3,
    /// The instance's path number.
    pub instance: u64,
    /// The nodes from the root down to the mesh.
    pub nodes: Vec<NodeId>,
    /// The triangle's index in its mesh.
    pub triangle: u32,
    /// `None` for a face that has no material.
    pub material: Option<MaterialId>,
}

/// A wave's paths, by slot.
pub(super) struct Log(Vec<TracedPath>);

impl Log {
    pub fn record(&mut self, met: &Met) {
        let survey = met.setup.world.survey();
        for (index, ((&Ray { origin, direction, .. }, hit), path)) in
            met.rays.iter().zip(met.hits).zip(met.paths).enumerate()
        {
            let traced = &mut self.0[path.slot as usize];
            if !hit.is_hit() {
                traced.escape = Some(direction);
                continue;
            }
            let (mut nodes, material) = (Vec::new(), met.material_index(index));
            survey.descend(hit.path, |node, _| nodes.push(node));
            traced.vertices.push(PathVertex {
                position: survey.origin() + (origin + direction * hit.t).as_dvec3(),
                throughput: path.throughput,
                instance: hit.path,
                nodes,
                triangle: hit.triangle,
                material: (material < survey.scene().materials.len()).then_some(MaterialId(material as u32)),
            });
        }
    }
}

impl Renderer<'_> {
    /// Traces a pixel's first samples exactly as a render does, and says what each met.
    pub fn inspect(&self, pixel: UVec2, samples: u32) -> Result<Vec<TracedPath>> {
        let size = self.setup.settings.size;
        if !pixel.cmplt(size).all() {
            return Err(Error::new(format!(
                "the pixel {},{} is outside the {}x{} picture",
                pixel.x, pixel.y, size.x, size.y
            )));
        }
        let trace = |first: u32| {
            let numbers = first..samples.min(first + WAVE as u32);
            let mut log =
                Log(vec![TracedPath { radiance: Vec3::ZERO, vertices: Vec::new(), escape: None }; numbers.len()]);
            let done = Wave::new(self.world().accelerator().tracer()).trace(
                &self.setup,
                &[Request { pixel, numbers }],
                false,
                Some(&mut log),
                &|| true,
            );
            log.0
                .into_iter()
                .zip(done.into_iter().flat_map(|done| done.colors))
                .map(|(path, color)| TracedPath { radiance: color.truncate(), ..path })
        };
        Ok((0..samples).step_by(WAVE).flat_map(trace).collect())
    }
}
