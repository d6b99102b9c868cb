//! Specks: bits so small and so far from the rest that a picture with room for them would not show them.

use super::pieces::{Piece, Pieces, Selection};
use crate::math::DAabb;

/// Pieces are lumped together in a grid with this many cells a side.
const SIDE: usize = 16;
/// Each round looks closer, at what the last one has left.
const MOST_ROUNDS: usize = 8;
/// A speck is farther from the model than this share of the model's diagonal,
const LEAST_GAP: f64 = 0.25;
/// and than this many times the root of its own area.
const LEAST_GAP_IN_SIZES: f64 = 50.0;
/// All specks together have at most this share of the area.
const MOST_AREA: f64 = 0.025;

/// Some of a scene's pieces.
pub(super) struct Found {
    pub selection: Selection,
    /// The box around them.
    pub bounds: DAabb,
    /// The box around the others.
    pub left_out: DAabb,
}

/// Narrows a selection, whose pieces lie in `around`, to those that are not specks.
pub(super) fn leave_out(pieces: &Pieces, mut selection: Selection, mut around: DAabb) -> Found {
    let mut round = 0;
    loop {
        round += 1;
        let Census { cells, left_out } = Census::take(pieces, &selection, around);
        let bounds = cells.iter().fold(DAabb::EMPTY, |all, cell| all.join(cell.bounds));
        let model = model_bounds(cells);
        let was_too_coarse = !bounds.is_empty() && 2.0 * bounds.size().length() < around.size().length();
        if round == MOST_ROUNDS || (model == bounds && !was_too_coarse) {
            return Found { selection, bounds, left_out };
        }
        selection.region = selection.region.overlap(model);
        around = model;
    }
}

/// The pieces whose middles lie in one cell.
#[derive(Clone, Copy)]
struct Cell {
    bounds: DAabb,
    area: f64,
}

impl Cell {
    const EMPTY: Self = Self { bounds: DAabb::EMPTY, area: 0.0 };

    fn add(&mut self, other: Self) {
        self.bounds = self.bounds.join(other.bounds);
        self.area += other.area;
    }

    fn is_speck_beside(&self, model: DAabb) -> bool {
        let gap = self.bounds.gap(model);
        gap > LEAST_GAP * model.size().length() && gap > LEAST_GAP_IN_SIZES * self.area.sqrt()
    }
}

#[derive(Clone)]
struct Census {
    cells: Vec<Cell>,
    left_out: DAabb,
}

impl Census {
    /// Empty cells are dropped.
    fn take(pieces: &Pieces, selection: &Selection, around: DAabb) -> Self {
        let scale = SIDE as f64 / around.size().max_element();
        let add = |census: &mut Self, piece: &Piece| {
            if !selection.contains(piece) {
                census.left_out = census.left_out.join(piece.bounds);
                return;
            }
            let place = (piece.bounds.center() - around.min) * scale;
            let [x, y, z] = place.to_array().map(|value| (value as usize).min(SIDE - 1));
            census.cells[(x * SIDE + y) * SIDE + z].add(Cell { bounds: piece.bounds, area: piece.area });
        };
        let mut all = Self { cells: vec![Cell::EMPTY; SIDE.pow(3)], left_out: DAabb::EMPTY };
        for census in pieces.summaries(all.clone(), add) {
            all.left_out = all.left_out.join(census.left_out);
            for (sum, cell) in all.cells.iter_mut().zip(census.cells) {
                sum.add(cell);
            }
        }
        all.cells.retain(|cell| cell.area > 0.0);
        all
    }
}

/// Grows a box from the cell with the most area, until only specks are left outside.
fn model_bounds(mut cells: Vec<Cell>) -> DAabb {
    let area_of = |cells: &[Cell]| cells.iter().map(|cell| cell.area).sum::<f64>();
    let most_area = MOST_AREA * area_of(&cells);
    cells.sort_by(|a, b| b.area.total_cmp(&a.area));
    let mut model = DAabb::EMPTY;
    while !cells.is_empty() {
        if area_of(&cells) > most_area {
            model = model.join(cells.remove(0).bounds);
        }
        let count = cells.len();
        cells.retain(|cell| {
            let is_speck = cell.is_speck_beside(model);
            if !is_speck {
                model = model.join(cell.bounds);
            }
            is_speck
        });
        if cells.len() == count && area_of(&cells) <= most_area {
            break;
        }
    }
    model
}
