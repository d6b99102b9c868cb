//! The one place where a choice of structure becomes code.

use super::brute_force::{self, BruteForce};
use super::bvh::{Bvh, BvhTracer};
use super::cells::{self, CellStream, CellStructure};
use super::group::{Group, GroupMesh};
use super::motion::Motion;
use super::options::{Options, Structure};
use super::ray::{Hit, Query, Ray, RayBatch, Work};
use super::statistics::Statistics;
use crate::math::{Isa, parallel, with_simd};
use crate::{Error, Result, limits};
use glam::Vec3;
use std::sync::{Mutex, PoisonError};

const RAYS_PER_TASK: usize = 8192;
const INDICES_PER_TASK: usize = 1 << 16;

/// Geometry in a structure that answers rays.
pub struct Accelerator {
    built: BuiltStructure,
    /// Those of the instances that move.
    motions: Vec<Motion>,
    isa: Isa,
}

enum BuiltStructure {
    Bvh(Bvh),
    Cells(Box<CellStructure>),
    None(BruteForce),
}

impl Accelerator {
    /// Builds a structure over one indexed mesh, on all cores.
    pub fn new(positions: &[Vec3], triangles: &[[u32; 3]], options: &Options, isa: Isa) -> Result<Self> {
        limits::TRIANGLES.check(triangles.len() as u64)?;
        check_vertices(positions, triangles.as_flattened())?;
        let mesh = GroupMesh { positions: positions.into(), triangles, path: 0 };
        Self::from_groups(&[Group::new(vec![mesh], Vec::new())], options, isa)
    }

    pub(crate) fn from_groups(groups: &[Group], options: &Options, isa: Isa) -> Result<Self> {
        use Structure::{Bsp, BvhMedian, BvhMidpoint, Grid, Hybrid, Kdtree, Lbvh, Octree};
        options.validate()?;
        let built = match options.structure {
            Structure::Bvh | BvhMedian | BvhMidpoint | Lbvh => BuiltStructure::Bvh(Bvh::new(groups, options, isa)?),
            Grid | Hybrid | Octree | Kdtree | Bsp => {
                BuiltStructure::Cells(Box::new(CellStructure::new(groups, options, isa)?))
            }
            Structure::None => BuiltStructure::None(BruteForce::new(groups)),
        };
        Ok(Self { built, motions: Vec::new(), isa })
    }

    /// With the motions that its instances refer to.
    #[must_use]
    pub(crate) fn with_motions(self, motions: Vec<Motion>) -> Self {
        Self { motions, ..self }
    }

    /// The memory that the structure holds, its triangles included.
    pub fn bytes(&self) -> usize {
        match &self.built {
            BuiltStructure::Bvh(bvh) => bvh.bytes(),
            BuiltStructure::Cells(cells) => cells.bytes(),
            BuiltStructure::None(structure) => structure.bytes(),
        }
    }

    /// Its size and expected cost. This may walk the whole structure.
    pub fn statistics(&self) -> Statistics {
        match &self.built {
            BuiltStructure::Bvh(bvh) => bvh.statistics(),
            BuiltStructure::Cells(cells) => cells.statistics,
            BuiltStructure::None(structure) => structure.statistics(),
        }
    }

    /// The cap on instructions that it was built with.
    pub fn isa(&self) -> Isa {
        self.isa
    }

    /// Answers rays on all cores.
    pub fn cast(&self, query: Query, rays: &[Ray]) -> Vec<Hit> {
        let mut hits = bytemuck::zeroed_vec(rays.len());
        self.cast_into(query, rays, &mut hits);
        hits
    }

    /// Like [`Self::cast`], into a slice that can be used again.
    ///
    /// It answers as many rays as `hits` has places for, and leaves any further places as they are.
    pub fn cast_into(&self, query: Query, rays: &[Ray], hits: &mut [Hit]) {
        // A tracer takes as long to make as hundreds of rays take to trace, so tasks hand them on.
        let idle = Mutex::new(Vec::new());
        let idle_tracers = || idle.lock().unwrap_or_else(PoisonError::into_inner);
        parallel::for_each(rays.chunks(RAYS_PER_TASK).zip(hits.chunks_mut(RAYS_PER_TASK)), |(rays, hits)| {
            let reused = idle_tracers().pop();
            let mut tracer = reused.unwrap_or_else(|| self.tracer());
            tracer.trace(query, rays, hits);
            idle_tracers().push(tracer);
        });
    }

    /// What one thread needs to answer rays. It is worth keeping from batch to batch.
    pub fn tracer(&self) -> Tracer<'_> {
        let state = match &self.built {
            BuiltStructure::Bvh(bvh) => TracerState::Bvh(Box::new(BvhTracer::new(bvh))),
            BuiltStructure::Cells(cells) => TracerState::Cells(Box::new(CellStream::new(cells))),
            BuiltStructure::None(structure) => TracerState::None(structure),
        };
        Tracer { state, motions: &self.motions, isa: self.isa }
    }

    /// Checks a BVH against the groups that it was built from. The other structures check their reads as they go.
    #[cfg(test)]
    pub(super) fn validate(&self, groups: &[Group]) -> Result<()> {
        match &self.built {
            BuiltStructure::Bvh(bvh) => bvh.validate(groups),
            BuiltStructure::Cells(_) | BuiltStructure::None(_) => Ok(()),
        }
    }
}

fn check_vertices(positions: &[Vec3], indices: &[u32]) -> Result<()> {
    let is_in_range = |position: &Vec3| position.abs().cmple(Vec3::splat(limits::EXTENT.most as f32)).all();
    let is_usable = |&vertex: &u32| positions.get(vertex as usize).is_some_and(is_in_range);
    let verdicts = parallel::map_each(indices.chunks(INDICES_PER_TASK), |indices| indices.iter().all(is_usable));
    if verdicts.contains(&false) {
        return Err(Error::invalid(
            "a triangle has a vertex that does not exist, is not finite or is over the limit of 10^18",
        ));
    }
    Ok(())
}

/// Answers batches of rays on the calling thread. Batches of a thousand rays or more are the fastest.
pub struct Tracer<'a> {
    state: TracerState<'a>,
    motions: &'a [Motion],
    isa: Isa,
}

enum TracerState<'a> {
    Bvh(Box<BvhTracer<'a>>),
    Cells(Box<CellStream<'a>>),
    None(&'a BruteForce),
}

impl Tracer<'_> {
    /// Writes each ray's answer to the same place in `hits`.
    ///
    /// It answers as many rays as `hits` has places for, and leaves any further places as they are.
    pub fn trace(&mut self, query: Query, rays: &[Ray], hits: &mut [Hit]) {
        self.run(RayBatch::new(query, rays, hits));
    }

    /// Like [`Self::trace`], and returns what each ray that it answered cost.
    pub fn count(&mut self, query: Query, rays: &[Ray], hits: &mut [Hit]) -> Vec<Work> {
        let mut work = vec![Work::default(); rays.len().min(hits.len())];
        self.run(RayBatch { work: Some(&mut work), ..RayBatch::new(query, rays, hits) });
        work
    }

    pub(crate) fn run(&mut self, batch: RayBatch) {
        let RayBatch { query, rays, hits, filter, work, near_ties, times, motions: _ } = batch;
        let rays = &rays[..rays.len().min(hits.len())];
        let mut batch = RayBatch { query, rays, hits, filter, work, near_ties, times, motions: self.motions };
        match &mut self.state {
            TracerState::Bvh(tracer) => with_simd!(self.isa, simd => tracer.trace(simd, &mut batch)),
            TracerState::Cells(stream) => with_simd!(self.isa, simd => cells::trace(simd, stream, &mut batch)),
            TracerState::None(structure) => {
                with_simd!(self.isa, simd => brute_force::trace(simd, structure, &mut batch))
            }
        }
    }
}
