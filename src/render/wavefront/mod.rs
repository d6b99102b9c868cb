//! The records that the integrator's stages share. Between stages they lie in queues; within one, on lanes.
//!
//! A wave is the samples that one thread traces together. Each has a **slot** in it. In each **round** every path
//! that is left traces one ray, and the hits are shaded a **block** of sixteen at a time.

mod all_hits;
mod attributes;
mod block;
mod chain;
mod coincidence;
mod context;
mod curves;
mod geometry;
mod guided_scattering;
mod hit_batch;
mod interaction;
mod medium_events;
mod medium_vertex;
mod ownership;
mod path;
mod path_rays;
mod queue;
mod radiance;
mod relief;
mod relief_shadows;
mod sample_ids;
mod scattering;
mod shadow_rays;
mod vertex;
mod volumes;
mod walks;

pub(super) use all_hits::AllHits;
pub(super) use block::Block;
pub(super) use chain::{Chain, ChainLanes, has, history};
pub(super) use coincidence::{Coincidence, Coincidences};
pub(super) use context::RenderContext;
pub(super) use geometry::{HitGeometry, TriangleHit};
pub(super) use hit_batch::{ClassifiedHits, HitBatch, HitBlock};
pub(super) use interaction::SurfaceInteraction;
pub(super) use medium_events::{Beam, MediumEvents, MediumPoint};
pub(super) use medium_vertex::MediumVertex;
pub(super) use ownership::FoundLight;
pub(super) use path::{PathState, PathStateLanes};
pub(super) use path_rays::{PathRays, Sight};
pub(super) use queue::RayQueue;
pub(super) use radiance::SampleRadiance;
pub(super) use sample_ids::{SampleIds, SampleRequest, WAVE_SIZE};
pub(super) use shadow_rays::{ProbeStart, ShadowPayload, ShadowRayLanes, ShadowRays};
pub(super) use vertex::Vertex;
pub(super) use volumes::{Boundaries, Passage, Stretch, Volumes};
pub(super) use walks::{Entry, Walk, WalkLanes, Walks};
