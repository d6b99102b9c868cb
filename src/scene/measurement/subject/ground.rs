//! A ground: a level sheet or thin slab that runs on under a model and reaches far beyond it.
//!
//! A table top has its legs below it, a chessboard is hardly wider than its men, and the plain of a landscape does not
//! run on under its hills. So none of those is one.

use super::pieces::{Piece, Pieces};
use super::specks::{self, Found};
use crate::math::DAabb;
use glam::{DVec3, Vec3Swizzles};
use std::ops::RangeInclusive;

/// These three are shares of the ground's width. Its rim is all that comes this near to its sides.
const RIM: f64 = 0.01;
const THICKEST_SHEET: f64 = 0.001;
const THICKEST_SLAB: f64 = 0.025;
/// How many times as wide as the model's longest side a ground is. A slab is more often a real part, such as a base.
const SHEET_WIDTH: f64 = 2.0;
const SLAB_WIDTH: f64 = 4.0;
/// What rises less than this share of its own length is a mark on a flat model.
const LEAST_RISE: f64 = 0.02;

/// What stands on the ground, if the pieces have one.
pub(super) fn leave_out(pieces: &Pieces, all: &Found) -> Option<Found> {
    let size = all.bounds.size();
    let width = size.xz().min_element();
    if all.bounds.is_empty() || size.y * SHEET_WIDTH > width {
        return None;
    }
    let rim = rim_bounds(pieces, all, RIM * width);
    let thickness = rim.size().y;
    if rim.is_empty() || thickness > THICKEST_SLAB * width {
        return None;
    }

    let rounding = 0.1 * thickness + 1e-7 * rim.reach().y;
    let heights = rim.min.y - rounding..=rim.max.y + rounding;
    let mut selection = all.selection.clone();
    selection.grounds.push(heights.clone());
    let rest = specks::leave_out(pieces, selection, all.bounds);
    if rest.bounds.is_empty() {
        return None;
    }

    let is_sheet = thickness <= THICKEST_SHEET * width;
    let length = rest.bounds.size().max_element();
    let rise = rest.bounds.max.y - rim.max.y;
    let depth = rim.min.y - rest.bounds.min.y;
    let is_wide = width > length * if is_sheet { SHEET_WIDTH } else { SLAB_WIDTH };
    let stands_on_it = rise > LEAST_RISE * length && rise > 2.0 * depth && (is_sheet || rise > thickness);
    // A slab's underside runs on even under what is one solid with it.
    let top = if is_sheet { heights } else { rim.center().y..=*heights.end() };
    (is_wide && stands_on_it && runs_under(pieces, &top, summit(pieces, &rest)?)).then_some(rest)
}

/// The box around the pieces that come within `margin` of the sides of their own box.
fn rim_bounds(pieces: &Pieces, all: &Found, margin: f64) -> DAabb {
    let add = |rim: &mut DAabb, piece: &Piece| {
        let inset = (piece.bounds.min - all.bounds.min).min(all.bounds.max - piece.bounds.max);
        if inset.xz().min_element() <= margin && all.selection.contains(piece) {
            *rim = rim.join(piece.bounds);
        }
    };
    pieces.summaries(DAabb::EMPTY, add).into_iter().fold(DAabb::EMPTY, DAabb::join)
}

/// The middle of a piece that reaches highest.
fn summit(pieces: &Pieces, found: &Found) -> Option<DVec3> {
    let add = |summit: &mut Option<DVec3>, piece: &Piece| {
        if piece.bounds.max.y == found.bounds.max.y && found.selection.contains(piece) {
            *summit = Some(piece.corners.map_or(piece.bounds.center(), |[a, b, c]| (a + b + c) / 3.0));
        }
    };
    pieces.summaries(None, add).into_iter().flatten().next()
}

/// Whether a piece within some heights lies straight below a point.
fn runs_under(pieces: &Pieces, heights: &RangeInclusive<f64>, point: DVec3) -> bool {
    let add = |is_found: &mut bool, piece: &Piece| *is_found |= piece.lies_within(heights) && is_below(piece, point);
    pieces.summaries(false, add).contains(&true)
}

fn is_below(piece: &Piece, point: DVec3) -> bool {
    let Some(corners) = piece.corners else {
        return point.xz().cmpge(piece.bounds.min.xz()).all() && point.xz().cmple(piece.bounds.max.xz()).all();
    };
    let [a, b, c] = corners.map(|corner| (corner - point).xz());
    let sides = DVec3::new(a.perp_dot(b), b.perp_dot(c), c.perp_dot(a));
    sides != DVec3::ZERO && (sides.min_element() >= 0.0 || sides.max_element() <= 0.0)
}
