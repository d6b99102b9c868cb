//! A node's `repeat` and `scatter` tables.

use super::context::ParseContext;
use super::form::{Definitions, Form, Located, Raw};
use super::table::{Keys, table};
use super::values::{Choice, Fraction, NonNegative, Number, OneOrEach, Whole};
use crate::scene::{Repeat, Scatter};
use glam::{DVec3, U64Vec3};
use serde_json::Value as Json;

#[derive(Clone, Copy, serde::Deserialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum RingAxis {
    /// Copies start at +Y
    X,
    /// Copies start at +Z
    Y,
    /// Copies start at +X
    Z,
}

/// The count of a row or ring, or the counts of a grid.
#[derive(Clone, Copy)]
pub enum Count {
    Along(u64),
    Grid([u64; 3]),
}

impl Form for Count {
    type Value = Self;

    fn read(raw: &Raw, context: &mut ParseContext) -> Option<Self> {
        let counts = OneOrEach::<Whole<0>, 3>::read(raw, context)?;
        Some(if raw.get_ref().is_array() { Self::Grid(counts) } else { Self::Along(counts[0]) })
    }

    fn schema(definitions: &mut Definitions) -> Json {
        OneOrEach::<Whole<0>, 3>::schema(definitions)
    }
}

table! {
    /// Copies in a row (`count` and `step`), a grid (three counts and `step`) or a ring (`count` and `radius`).
    RepeatTable checked by check {
        /// The number of copies, or for a grid their numbers along [x, y, z].
        count: Count,
        /// Row: the move from one copy to the next. Grid: the spacing along [x, y, z].
        step: [Number; 3],
        /// Row and grid: whether the middle is at the node's origin, and not the first copy. Default: false.
        centered: bool,
        /// Ring: the distance of each copy from the axis, which may be 0. Copies turn with the ring.
        radius: NonNegative,
        /// Ring: the axis that it goes round. Default: "y".
        axis: Choice<RingAxis>,
    }
}

impl RepeatTable {
    fn check(&self, keys: &mut Keys) {
        keys.require("`repeat`", &["count"]);
        if keys.has("radius") {
            keys.forbid("a ring", &["step", "centered"]);
            if matches!(self.count, Some(Count::Grid(_))) {
                keys.report("count", "a ring's `count` is one number");
            }
        } else if keys.has("step") {
            keys.forbid("a row or grid", &["axis"]);
        } else {
            keys.report("step", "`repeat` needs `step` for a row or grid, or `radius` for a ring");
        }
    }

    /// `None` if a key is lacking, which has been reported.
    pub fn build(&self) -> Option<Repeat> {
        let centered = self.centered == Some(true);
        Some(match (self.count?, self.radius) {
            (Count::Along(count), Some(radius)) => {
                let axis = self.axis.unwrap_or(RingAxis::Y) as usize;
                Repeat::Ring { count, axis: DVec3::AXES[axis], start: DVec3::AXES[(axis + 1) % 3] * radius }
            }
            (Count::Along(count), None) => Repeat::Row { count, step: self.step?.into(), centered },
            (Count::Grid(counts), _) => {
                Repeat::Grid { counts: U64Vec3::from(counts), step: self.step?.into(), centered }
            }
        })
    }
}

table! {
    /// Copies strewn evenly over a surface.
    ScatterTable checked by check {
        /// The surface: a name in `[nodes]`, with that node's transform, or else anything that `mesh` takes.
        over: Located<String>,
        /// The number of copies.
        count: Whole<0>,
        /// Another seed gives other places. Default: 0.
        seed: Whole<0>,
        /// The size of each copy: a number, or [least, most] to pick from. Default: 1.
        scale: OneOrEach<NonNegative, 2>,
        /// Whether each copy is turned at random about its own Y axis. Default: true.
        spin: bool,
        /// How far copies lean with the surface: 0 is upright, 1 is along its normal. Default: 0.
        align: Fraction,
    }
}

impl ScatterTable {
    fn check(&self, keys: &mut Keys) {
        keys.require("`scatter`", &["over", "count"]);
    }

    pub fn build(&self) -> Scatter {
        Scatter {
            count: self.count.unwrap_or(0),
            seed: self.seed.unwrap_or(0),
            scale: self.scale.unwrap_or([1.0; 2]),
            spin: self.spin != Some(false),
            align: self.align.unwrap_or(0.0),
        }
    }
}
