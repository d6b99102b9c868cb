//! A parallel radix sort.

use super::{Pages, parallel};
use crate::Result;
use bytemuck::{Pod, Zeroable};

const DIGIT_BITS: u32 = 10;
const BUCKETS: usize = 1 << DIGIT_BITS;
/// The least share of a thread. Fewer entries than this are not worth the buckets.
const CHUNK: usize = 1 << 12;

/// What is sorted, by its key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Keyed {
    pub key: u32,
    pub value: u32,
}

/// Sorts entries whose keys have at most `bits` bits. Equal keys keep their order.
pub(crate) fn sort(entries: &mut [Keyed], bits: u32) -> Result<()> {
    if entries.len() < CHUNK {
        entries.sort_by_key(|entry| entry.key);
        return Ok(());
    }
    let mut spare = Pages::dense(entries.len())?;
    let mut from = entries;
    let mut to = &mut spare[..];
    let passes = bits.div_ceil(DIGIT_BITS);
    for pass in 0..passes {
        distribute(from, to, pass * DIGIT_BITS);
        std::mem::swap(&mut from, &mut to);
    }
    if passes % 2 == 1 {
        to.copy_from_slice(from);
    }
    Ok(())
}

/// One pass: each thread counts its chunk's digits, and then fills its own part of every bucket.
fn distribute(from: &[Keyed], mut to: &mut [Keyed], shift: u32) {
    let digit = |entry: &Keyed| (entry.key >> shift) as usize % BUCKETS;
    let chunks = from.chunks(from.len().div_ceil(2 * rayon::current_num_threads()).max(CHUNK));
    let count = |chunk: &[Keyed]| {
        let mut counts = vec![0; BUCKETS];
        for entry in chunk {
            counts[digit(entry)] += 1;
        }
        counts
    };
    let counts: Vec<Vec<usize>> = parallel::map_each(chunks.clone(), count);
    let mut parts: Vec<_> = counts.iter().map(|_| Vec::with_capacity(BUCKETS)).collect();
    for bucket in 0..BUCKETS {
        for (parts, counts) in parts.iter_mut().zip(&counts) {
            parts.push(to.split_off_mut(..counts[bucket]).expect("every entry is counted once").iter_mut());
        }
    }
    parallel::for_each(chunks.zip(parts), |(chunk, mut parts)| {
        for entry in chunk {
            *parts[digit(entry)].next().expect("a part has room for what was counted") = *entry;
        }
    });
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_sorts_as_a_stable_sort_does() {
        let mut rng = fastrand::Rng::with_seed(1);
        for (count, bits) in [(0, 8), (100, 5), (20_000, 3), (20_001, 17), (50_000, 30)] {
            let mut entries: Vec<_> = (0..count).map(|value| Keyed { key: rng.u32(..1 << bits), value }).collect();
            let mut expected = entries.clone();
            expected.sort_by_key(|entry| entry.key);
            sort(&mut entries, bits).unwrap();
            assert!(entries == expected, "{count} keys of {bits} bits");
        }
    }
}
