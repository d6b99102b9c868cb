//! Transforms for [`Node::copies`](super::graph::Node::copies) in rows, grids and rings.

use super::transforms::turn;
use crate::math::{check_memory, parallel};
use crate::{Result, limits};
use glam::{DAffine3, DVec3, U64Vec3};

/// Enough work to be worth handing to another thread.
const COPIES_PER_TASK: usize = 1024;

/// A regular arrangement of copies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Repeat {
    /// Along a line.
    Row {
        /// The number of copies.
        count: u64,
        /// From one to the next.
        step: DVec3,
        /// Whether the middle is at the origin, and not the first copy.
        centered: bool,
    },
    /// Along all three axes, X fastest.
    Grid {
        /// The number of copies along each.
        counts: U64Vec3,
        /// The spacing along each.
        step: DVec3,
        /// Whether the middle is at the origin, and not the first copy.
        centered: bool,
    },
    /// Evenly around a circle, turning with it.
    Ring {
        /// The number of copies.
        count: u64,
        /// The unit vector that they go round.
        axis: DVec3,
        /// Where the first one is.
        start: DVec3,
    },
}

impl Repeat {
    /// The number of copies, to hold against [`limits::COPIES`] before making them.
    pub fn count(&self) -> u64 {
        match *self {
            Self::Row { count, .. } | Self::Ring { count, .. } => count,
            Self::Grid { counts, .. } => counts.x.saturating_mul(counts.y).saturating_mul(counts.z),
        }
    }

    /// The transform of each copy. There are none where [`Self::try_copies`] would fail.
    pub fn copies(&self) -> Vec<DAffine3> {
        self.try_copies().unwrap_or_default()
    }

    /// The transform of each copy, unless they are over [`limits::COPIES`] or too many for the machine's memory.
    pub fn try_copies(&self) -> Result<Vec<DAffine3>> {
        check_copy_count(self.count())?;
        Ok(parallel::map(self.count() as usize, COPIES_PER_TASK, |index| self.copy(index as u64)))
    }

    fn copy(&self, index: u64) -> DAffine3 {
        match *self {
            Self::Row { count, step, centered } => {
                move_to_cell(U64Vec3::splat(index), U64Vec3::splat(count), step, centered)
            }
            Self::Grid { counts, step, centered } => {
                let cell = U64Vec3::new(index, index / counts.x, index / counts.x / counts.y) % counts;
                move_to_cell(cell, counts, step, centered)
            }
            Self::Ring { count, axis, start } => {
                let rotation = turn(axis, 360.0 * index as f64 / count as f64);
                DAffine3::from_mat3(rotation) * DAffine3::from_translation(start)
            }
        }
    }
}

fn move_to_cell(cell: U64Vec3, counts: U64Vec3, step: DVec3, centered: bool) -> DAffine3 {
    let middle = if centered { (counts - 1).as_dvec3() / 2.0 } else { DVec3::ZERO };
    DAffine3::from_translation((cell.as_dvec3() - middle) * step)
}

/// Refuses more copies than may be stored.
pub(super) fn check_copy_count(count: u64) -> Result<()> {
    limits::COPIES.check(count)?;
    check_memory(count * size_of::<DAffine3>() as u64)?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ErrorKind;

    #[test]
    fn too_many_copies_are_refused_and_an_empty_grid_has_none() {
        let grid = |counts| Repeat::Grid { counts, step: DVec3::ONE, centered: true };
        assert_eq!(grid(U64Vec3::MAX).try_copies().unwrap_err().kind(), ErrorKind::Limit);
        assert_eq!(grid(U64Vec3::MAX).copies(), []);
        assert_eq!(grid(U64Vec3::MAX.with_z(0)).try_copies(), Ok(Vec::new()));
    }
}
