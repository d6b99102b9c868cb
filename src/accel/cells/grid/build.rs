//! Chooses a grid's resolution, and fills its cells.

use super::layout::{Grid, MARGIN};
use super::overlap;
use crate::Result;
use crate::accel::cells::arena::Arena;
use crate::accel::cells::fragment::{PrimFragment, clip_to_box, grown};
use crate::accel::cells::input::BuildInput;
use crate::accel::cells::reference::{CellRef, CellTag, EMPTY};
use crate::accel::cells::tree::{self, CellRegion};
use crate::accel::{Group, Structure};
use crate::math::radix::{self, Keyed};
use crate::math::tiled::{Layout, Tiled};
use crate::math::{Aabb, parallel};
use glam::{UVec3, Vec3Swizzles};

/// Cells per primitive.
const DEFAULT_DENSITY: f32 = 4.0;
const DEFAULT_HYBRID_DENSITY: f32 = 1.0 / 64.0;
/// A cell of a hybrid with more primitives than this holds a tree.
const CROWDED: usize = 4;
const MOST_CELLS: f64 = (1 << 26) as f64;
const MOST_CELLS_ALONG_AN_AXIS: f64 = 4096.0;
const ENTRIES_PER_TASK: usize = 1 << 13;

/// Builds a grid whose cells hold at most about `growth` times as many primitives as there are.
pub(in crate::accel::cells) fn build(
    input: &BuildInput,
    fragments: &[PrimFragment],
    bounds: Aabb,
    growth: f32,
    arena: &mut Arena,
) -> Result<CellRef> {
    let is_hybrid = input.options.structure == Structure::Hybrid;
    let density = input.options.density.unwrap_or(if is_hybrid { DEFAULT_HYBRID_DENSITY } else { DEFAULT_DENSITY });
    let budget = fragments.len() as f64 * f64::from(growth);
    let side = affordable_side(input.group, fragments, bounds, density, budget);
    let size = (bounds.size() / side).ceil().as_uvec3().max(UVec3::ONE);
    let mut grid = Grid { bounds, side, last: size - 1, cells: Tiled::new(size, EMPTY) };

    let mut entries = overlap::list(input.group, fragments, &grid);
    radix::sort(&mut entries, grid.cells.layout().places().next_power_of_two().ilog2())?;
    let filler = CellFiller { input, fragments, grid: &grid, is_hybrid, growth: budget as f32 / entries.len() as f32 };
    for (part, cells) in parallel::map_each(tasks_of_whole_cells(&entries), |entries| filler.fill(entries)) {
        let relocation = arena.append(part);
        for cell in cells {
            grid.cells_mut()[cell.key as usize] = relocation.apply(cell.value);
        }
    }

    arena.counts.nodes += u64::from(size.element_product());
    arena.counts.depth += 1;
    arena.counts.cost += grid.cell_area() * f64::from(size.element_product());
    arena.grids.push(grid);
    Ok(CellTag::Grid.reference(arena.grids.len() - 1))
}

/// The side of a cell at some density, or a longer one if that would make more entries than the budget.
fn affordable_side(group: &Group, fragments: &[PrimFragment], bounds: Aabb, density: f32, budget: f64) -> f32 {
    let mut side = side_for(bounds, fragments.len() as f64 * f64::from(density));
    while side < bounds.size().max_element() && overlap::estimate(group, fragments, side) > budget {
        side *= 1.2;
    }
    side
}

/// The side at which about some number of cubes cover a box, be it flat or long.
fn side_for(bounds: Aabb, cells: f64) -> f32 {
    let size = bounds.size().as_dvec3();
    let short = size.min_element();
    let middle = size.max(size.yzx()).min_element();
    let long = size.max_element();
    let cells = cells.clamp(1.0, MOST_CELLS);

    let as_volume = libm::cbrt(long * middle * short / cells);
    let as_sheet = (long * middle / cells).sqrt();
    let as_row = long / cells;
    let least = (long / MOST_CELLS_ALONG_AN_AXIS).max(1e-30);
    least.max(as_volume).max(as_sheet).max(as_row) as f32
}

/// Cuts sorted entries into tasks, between cells.
fn tasks_of_whole_cells(mut entries: &[Keyed]) -> Vec<&[Keyed]> {
    let mut tasks = Vec::new();
    while let Some(last) = entries.get(ENTRIES_PER_TASK).or(entries.last()) {
        let (task, rest) = entries.split_at(entries.partition_point(|entry| entry.key <= last.key));
        tasks.push(task);
        entries = rest;
    }
    tasks
}

struct CellFiller<'a> {
    input: &'a BuildInput<'a>,
    fragments: &'a [PrimFragment],
    grid: &'a Grid,
    is_hybrid: bool,
    /// What is left of the budget for the trees.
    growth: f32,
}

impl CellFiller<'_> {
    /// From the places and primitives of some cells, makes their contents, and lists their places and references.
    fn fill(&self, entries: &[Keyed]) -> (Arena, Vec<Keyed>) {
        let area = self.grid.cell_area();
        let crowded = self.input.options.leaf_size.map_or(CROWDED, |size| size as usize);
        let mut arena = Arena::default();
        let mut cells = Vec::new();
        for cell in entries.chunk_by(|a, b| a.key == b.key) {
            let contents = if self.is_hybrid && cell.len() > crowded {
                tree::build(self.input, self.region(cell), &mut arena)
            } else {
                arena.leaf(self.input, cell, |entry| entry.value, area)
            };
            cells.push(Keyed { key: cell[0].key, value: contents });
        }
        (arena, cells)
    }

    /// A cell with its margin, and its primitives clipped to that.
    fn region(&self, cell: &[Keyed]) -> CellRegion {
        let group = self.input.group;
        let Grid { bounds, side, cells, .. } = self.grid;
        let fragments = cell.iter().map(|entry| &self.fragments[entry.value as usize]);
        let min = bounds.min + cells.layout().point(cell[0].key as usize).as_vec3a() * side;
        let padding = fragments.clone().fold(0.0, |most, fragment| fragment.padding.max(most));
        let rounding = bounds.reach().max_element() * (4.0 * f32::EPSILON);
        let cube = grown(Aabb { min, max: min + side }, side * MARGIN + padding + rounding).overlap(*bounds);
        let mut reader = group.reader();
        let clip = |fragment: &PrimFragment| {
            if fragment.is_triangle(group) && !cube.contains(fragment.bounds()) {
                fragment.narrowed_to(&clip_to_box(fragment.corners(&mut reader), cube))
            } else {
                Some(fragment.within(cube))
            }
        };
        CellRegion::root(self.input, fragments.filter_map(clip).collect(), cube, self.growth)
    }
}
