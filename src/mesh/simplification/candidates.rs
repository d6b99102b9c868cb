//! Which edges a round tries to collapse, and in what order.

use crate::mesh::FaceId;
use crate::mesh::neighbor::pair_key;

/// The cost of a half-edge that is not to be tried until something near it changes.
pub(super) const BLOCKED: f32 = f32::INFINITY;

/// The cost of collapsing each side of a face.
pub(super) struct FaceCosts {
    pub face: FaceId,
    pub costs: [f32; 3],
}

/// The half-edges to try, each as three times its face's place in the table plus its own place in that face.
/// `surplus` is the number of faces that are still to go. The nearer the goal, the fewer are tried.
pub(super) fn cheapest(table: &[FaceCosts], surplus: usize) -> Vec<u32> {
    let mut keys = Vec::new();
    for (row, face) in table.iter().enumerate() {
        for (place, &cost) in face.costs.iter().enumerate() {
            if cost < BLOCKED {
                // Costs are not negative, so their bits are in their order.
                keys.push(pair_key(cost.to_bits(), (3 * row + place) as u32));
            }
        }
    }
    let needed = surplus / 2;
    let count = needed.clamp(table.len() / 64 + 1, table.len() / 8 + 1);
    if count < keys.len() {
        keys.select_nth_unstable(count);
        keys.truncate(count);
    }
    if count > needed {
        // The round may end early, so the cheapest must come first.
        keys.sort_unstable();
        keys.into_iter().map(|key| key as u32).collect()
    } else {
        in_memory_order(&keys, 3 * table.len())
    }
}

/// The indices in some keys, which differ and are below `limit`, sorted by way of a set of bits.
fn in_memory_order(keys: &[u64], limit: usize) -> Vec<u32> {
    let mut words = vec![0_u64; limit.div_ceil(64)];
    for &key in keys {
        let index = key as u32 as usize;
        words[index / 64] |= 1 << (index % 64);
    }
    let mut indices = Vec::with_capacity(keys.len());
    for (word, mut bits) in words.into_iter().enumerate() {
        while bits != 0 {
            indices.push(64 * word as u32 + bits.trailing_zeros());
            bits &= bits - 1;
        }
    }
    indices
}
