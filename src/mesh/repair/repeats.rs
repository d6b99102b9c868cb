//! Faces that have the same three positions.

use super::nesting::are_inside;
use crate::mesh::disjoint_sets::{DisjointSets, Labels};
use crate::mesh::weld::Welding;
use crate::mesh::{FaceId, HalfEdgeId, Mesh, NeighborMesh};
use foldhash::{HashMap, HashMapExt};
use glam::DVec3;

/// Whether the two windings of a triangle count as one face.
#[derive(Clone, Copy, PartialEq)]
enum Winding {
    Counts,
    Ignored,
}

impl Mesh {
    /// Keeps the first of the faces that have the same three positions.
    pub(crate) fn drop_repeated_faces(&mut self) {
        let firsts = first_copies(self, Winding::Ignored);
        self.retain_faces(|_, face| firsts[face] as usize == face);
    }
}

/// Drops repeated faces, but for the second side of a wall between two solids. Returns how many have gone.
pub fn drop_needless_repeats(mesh: &mut Mesh) -> usize {
    // In two steps, since solids that touch may be repeated as a whole.
    drop_repeats(mesh, Winding::Counts) + drop_repeats(mesh, Winding::Ignored)
}

fn drop_repeats(mesh: &mut Mesh, winding: Winding) -> usize {
    let firsts = first_copies(mesh, winding);
    let is_first = |face: usize| firsts[face] as usize == face;
    let mut is_repeated = vec![false; firsts.len()];
    for face in (0..firsts.len()).filter(|&face| !is_first(face)) {
        is_repeated[firsts[face] as usize] = true;
    }
    if !is_repeated.contains(&true) {
        return 0;
    }

    let distinct: Vec<usize> = (0..firsts.len()).filter(|&face| is_first(face)).collect();
    let triangles = distinct.iter().map(|&face| mesh.triangles[face]).collect();
    let is_doubled: Vec<bool> = distinct.iter().map(|&face| is_repeated[face]).collect();
    let is_wall = walls(&Mesh::new(mesh.positions.clone(), triangles), &is_doubled, winding);
    let mut lacks_second_side = vec![false; firsts.len()];
    for (&face, is_wall) in distinct.iter().zip(is_wall) {
        lacks_second_side[face] = is_wall;
    }
    mesh.retain_faces(|_, face| is_first(face) || std::mem::take(&mut lacks_second_side[firsts[face] as usize]))
}

/// For each face, the first that has its three positions.
fn first_copies(mesh: &Mesh, winding: Winding) -> Vec<u32> {
    let class_of = Welding::by_position(mesh).class_of;
    let mut seen = HashMap::with_capacity(mesh.triangles.len());
    let mut firsts = Vec::with_capacity(mesh.triangles.len());
    for (face, triangle) in (0..).zip(&mesh.triangles) {
        let [a, b, c] = triangle.map(|vertex| class_of[vertex as usize]);
        let mut key = [a, b, c].min([b, c, a]).min([c, a, b]);
        if winding == Winding::Ignored {
            key.sort_unstable();
        }
        firsts.push(*seen.entry(key).or_insert(face));
    }
    firsts
}

/// Which of the doubled faces of a surface, which has each only once, lie between two solids.
///
/// A wall ends in edges where the skin of the solids goes by. A face that is repeated by mistake is part of the skin
/// itself, and so has one neighbour at an edge.
fn walls(mesh: &Mesh, is_doubled: &[bool], winding: Winding) -> Vec<bool> {
    let surface = NeighborMesh::new(mesh);
    let mut sheets = DisjointSets::new(is_doubled.len());
    let mut votes = Vec::new();
    for edge in surface.edges() {
        let faces = || surface.ring(edge).map(|side| side.face());
        let is_doubled = |face: FaceId| is_doubled[face.index()];
        if faces().all(is_doubled) {
            faces().for_each(|face| sheets.merge(edge.face().0, face.0));
        } else if faces().any(is_doubled) {
            // Copies that are wound alike add nothing to an edge that is closed without them.
            let is_needless = winding == Winding::Counts && is_closed_at(&surface, edge);
            let vote = if faces().count() > 2 && !is_needless { 1 } else { -1 };
            votes.extend(faces().filter(|&face| is_doubled(face)).map(|face| (face, vote)));
        }
    }
    let sheets = sheets.into_labels();
    let mut totals = vec![0_isize; sheets.count];
    for (face, vote) in votes {
        totals[sheets.of[face] as usize] += vote;
    }
    let mut is_wall: Vec<bool> = totals.iter().map(|&total| total > 0).collect();
    if winding == Winding::Ignored {
        for sheet in filled_cavities(mesh, &surface, is_doubled, &sheets) {
            is_wall[sheet] = true;
        }
    }
    sheets.of.iter().map(|&sheet| is_wall[sheet as usize]).collect()
}

/// Whether as many faces run one way along an edge as the other.
fn is_closed_at(surface: &NeighborMesh, edge: HalfEdgeId) -> bool {
    let opposed = surface.ring(edge).filter(|&side| surface.are_opposed(edge, side)).count();
    2 * opposed == surface.ring(edge).count()
}

/// The doubled sheets that have no edge of their own and lie in a solid: the wall round a core that fills a cavity.
fn filled_cavities(mesh: &Mesh, surface: &NeighborMesh, is_doubled: &[bool], sheets: &Labels) -> Vec<usize> {
    let mut face_of_sheet = vec![None; sheets.count];
    for face in surface.faces().filter(|&face| is_doubled[face.index()]) {
        face_of_sheet[sheets.of[face] as usize] = Some(face);
    }
    for edge in surface.edges() {
        let faces = || surface.ring(edge).map(|side| side.face());
        if faces().count() == 1 || !faces().all(|face| is_doubled[face.index()]) {
            faces().for_each(|face| face_of_sheet[sheets.of[face] as usize] = None);
        }
    }
    let closed: Vec<FaceId> = face_of_sheet.into_iter().flatten().collect();
    if closed.is_empty() {
        return Vec::new();
    }
    let center = |&face: &FaceId| surface.triangle(face).into_iter().sum::<DVec3>() / 3.0;
    let points: Vec<DVec3> = closed.iter().map(center).collect();
    let single_faces = surface.faces().filter(|&face| !is_doubled[face.index()]).map(|face| mesh.triangles[face]);
    let skins = Mesh::new(mesh.positions.clone(), single_faces.collect());
    let inside = closed.into_iter().zip(are_inside(&skins, &points)).filter(|&(_, is_inside)| is_inside);
    inside.map(|(face, _)| sheets.of[face] as usize).collect()
}
