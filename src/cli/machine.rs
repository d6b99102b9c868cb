//! The flags that choose how work is done, and never change its result.

use raywright::Result;
use raywright::accel::{Options, PlaneStrategy, Structure};
use raywright::jobs::threads;
use raywright::math::Isa;
use std::num::NonZeroU16;

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Speed")]
pub struct ThreadFlags {
    /// Threads to use [default: one per core]
    #[arg(long, value_name = "N")]
    threads: Option<NonZeroU16>,
}

impl ThreadFlags {
    /// The number that was asked for, if any was.
    pub fn count(&self) -> Option<u32> {
        self.threads.map(|threads| threads.get().into())
    }

    /// Starts the pool that all parallel work runs on.
    pub fn start(&self) -> Result<()> {
        threads::start(self.threads)
    }
}

/// For commands that use SIMD.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Speed")]
pub struct CpuFlags {
    /// The best SIMD instructions to use, of those that the CPU has
    #[arg(long, value_name = "SET", default_value = "avx512")]
    pub simd: Isa,
    #[command(flatten)]
    pub threads: ThreadFlags,
}

/// For commands that trace rays through one structure.
#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Speed")]
pub struct TracingFlags {
    /// The acceleration structure [default: the scene's, else bvh]
    #[arg(long, value_name = "NAME")]
    accel: Option<Structure>,
    #[command(flatten)]
    knobs: KnobFlags,
    #[command(flatten)]
    pub cpu: CpuFlags,
}

impl TracingFlags {
    /// Overrides a scene's own choices.
    pub fn apply(&self, options: &mut Options) {
        options.structure = self.accel.unwrap_or(options.structure);
        self.knobs.apply(options);
    }
}

#[derive(clap::Args, Clone, Debug)]
#[command(next_help_heading = "Speed")]
pub struct KnobFlags {
    /// Triangles that a leaf may hold without being split [default: 4; octree 12]
    #[arg(long, value_name = "N")]
    leaf_size: Option<u32>,
    /// Grid cells per triangle [default: 4; hybrid 1/64]
    #[arg(long, value_name = "X")]
    density: Option<f32>,
    /// Levels of splits in a tree [default: BVHs 64; octree 24; others 72]
    #[arg(long, value_name = "N")]
    max_depth: Option<u32>,
    /// How a BSP tree picks its planes [default: sah]
    #[arg(long, value_name = "STRATEGY")]
    planes: Option<PlaneStrategy>,
}

impl KnobFlags {
    /// Overrides a scene's own choices.
    pub fn apply(&self, options: &mut Options) {
        options.leaf_size = self.leaf_size.or(options.leaf_size);
        options.density = self.density.or(options.density);
        options.max_depth = self.max_depth.or(options.max_depth);
        options.planes = self.planes.unwrap_or(options.planes);
    }
}
