//! The choice of structure and its knobs.

use crate::{Error, Result};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A kind of acceleration structure. All of them give the same hits.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum Structure {
    /// SAH bounding volume hierarchy: the fastest to trace on nearly every scene
    #[default]
    Bvh,
    /// BVH split at the median: the least memory, for evenly sized triangles
    BvhMedian,
    /// BVH split at the midpoint: a quick build that copes with uneven density
    BvhMidpoint,
    /// BVH from Morton codes: the fastest build, for drafts of huge meshes
    Lbvh,
    /// Uniform grid: for evenly spread triangles of one size, such as particles
    Grid,
    /// Coarse grid with trees in its crowded cells: for a few dense objects in a wide scene
    Hybrid,
    /// Adaptive octree: for clustered detail, when a grid would waste its cells
    Octree,
    /// SAH kd-tree: for long or overlapping triangles, such as hair
    Kdtree,
    /// BSP tree with planes of any direction: like kdtree in less memory, where triangles lie askew
    Bsp,
    /// No structure: tests every triangle, to check the others
    None,
}

impl Structure {
    /// Every kind, from the default to brute force.
    pub const ALL: [Self; 10] = [
        Self::Bvh,
        Self::BvhMedian,
        Self::BvhMidpoint,
        Self::Lbvh,
        Self::Grid,
        Self::Hybrid,
        Self::Octree,
        Self::Kdtree,
        Self::Bsp,
        Self::None,
    ];
}

/// The name that flags and scene files use.
impl std::fmt::Display for Structure {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        self.serialize(f)
    }
}

/// How a BSP tree picks each plane.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "kebab-case")]
pub enum PlaneStrategy {
    /// The cheapest by surface area, of axis-aligned and oblique planes
    #[default]
    Sah,
    /// A plane of a triangle or of its edges, picked at random
    Random,
    /// The candidate that cuts the fewest triangles
    LeastCut,
    /// The candidate that leaves the most even halves
    Balanced,
    /// Axis-aligned planes only
    AxisAligned,
}

/// What to build. A knob left at `None` takes the structure's own default.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Options {
    /// The kind of structure.
    pub structure: Structure,
    /// The number of triangles that a leaf may hold without being split.
    pub leaf_size: Option<u32>,
    /// Grid cells per triangle.
    pub density: Option<f32>,
    /// The deepest level of a tree; below it, leaves grow instead.
    pub max_depth: Option<u32>,
    /// How a BSP tree picks its planes.
    pub planes: PlaneStrategy,
}

impl Options {
    /// Checks that the knobs make sense.
    pub fn validate(&self) -> Result<()> {
        if self.density.is_some_and(|density| !(density > 0.0 && density.is_finite())) {
            return Err(Error::invalid("a grid's density must be a number above 0"));
        }
        if self.leaf_size == Some(0) {
            return Err(Error::invalid("a leaf size must be 1 or more"));
        }
        Ok(())
    }
}
