//! Morton codes: the bits of coordinates, interleaved, so that near points mostly get near codes.

use std::ops::{BitAnd, BitOr, Shl};

/// The code of a point in the plane. `x` has the lowest bit.
#[inline(always)]
pub(crate) fn encode_2d(x: u32, y: u32) -> u64 {
    let spread = |coordinate: u32| {
        let mut bits = u64::from(coordinate);
        bits = (bits | bits << 16) & 0x0000_ffff_0000_ffff;
        bits = (bits | bits << 8) & 0x00ff_00ff_00ff_00ff;
        bits = (bits | bits << 4) & 0x0f0f_0f0f_0f0f_0f0f;
        bits = (bits | bits << 2) & 0x3333_3333_3333_3333;
        (bits | bits << 1) & 0x5555_5555_5555_5555
    };
    spread(x) | spread(y) << 1
}

/// The bits of each coordinate that a 32-bit code in space has room for.
pub(crate) const BITS_3D: u32 = 10;

/// Moves bit `n` of a coordinate, or of each in a vector of them, to bit `3 * n`.
#[inline(always)]
pub(crate) fn spread_3d<T>(mut bits: T) -> T
where
    T: Copy + BitOr<Output = T> + BitAnd<u32, Output = T> + Shl<u32, Output = T>,
{
    bits = (bits | bits << 16) & 0x0300_00ff;
    bits = (bits | bits << 8) & 0x0300_f00f;
    bits = (bits | bits << 4) & 0x030c_30c3;
    (bits | bits << 2) & 0x0924_9249
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_bit_lands_in_its_place() {
        for bit in 0..32 {
            assert_eq!(encode_2d(1 << bit, 0), 1 << (2 * bit));
            assert_eq!(encode_2d(0, 1 << bit), 2 << (2 * bit));
        }
        assert!((0..BITS_3D).all(|bit| spread_3d(1u32 << bit) == 1 << (3 * bit)));
        assert_eq!(encode_2d(u32::MAX, u32::MAX), u64::MAX);
        assert_eq!(spread_3d(1023u32).count_ones(), 10);
    }
}
