//! Arithmetic on sixteen values at once.
//!
//! The width is the same on every instruction set, and only operations that round alike on all of them are used:
//! no fused multiply-add, no approximate reciprocal, and polynomials of our own for the elementary functions.

use fearless_simd::{f32x4, f32x8, f32x16, mask32x16, prelude::*, u32x16};
use std::f32::consts::{FRAC_PI_2, LOG2_E, PI, TAU};

pub(crate) const LANES: usize = 16;

/// The largest number below 1.
pub(crate) const ONE_MINUS_EPSILON: f32 = 1.0 - f32::EPSILON / 2.0;

/// Added to a small whole number, this leaves it in the lowest bits of the float.
const INTEGER_IN_LOW_BITS: f32 = 12_582_912.0;

pub(crate) type Floats<S> = f32x16<S>;
pub(crate) type Ints<S> = u32x16<S>;
pub(crate) type Mask<S> = mask32x16<S>;

/// The positions of a mask's set bits, from the lowest.
#[derive(Clone, Copy)]
pub(crate) struct Bits(pub u64);

impl Iterator for Bits {
    type Item = usize;

    #[inline(always)]
    fn next(&mut self) -> Option<usize> {
        if self.0 == 0 {
            return None;
        }
        let position = self.0.trailing_zeros() as usize;
        self.0 &= self.0 - 1;
        Some(position)
    }
}

/// Turns sixteen records of `N` numbers, laid end to end, into one vector per field. `N` is 4, 8 or 16.
#[inline(always)]
pub(crate) fn to_fields<S: Simd, const N: usize>(mut vectors: [Floats<S>; N]) -> [Floats<S>; N] {
    for _ in 0..N.ilog2() {
        let before = vectors;
        for pair in 0..N / 2 {
            (vectors[pair], vectors[pair + N / 2]) = before[2 * pair].deinterleave(before[2 * pair + 1]);
        }
    }
    vectors
}

/// The fields of sixteen records of `N` numbers each. `N` is 4, 8 or 16.
#[inline(always)]
pub(crate) fn gather<'a, S: Simd, const N: usize>(simd: S, record: impl Fn(usize) -> &'a [f32; N]) -> [Floats<S>; N] {
    let mut vectors = [Floats::splat(simd, 0.0); N];
    for (index, vector) in vectors.iter_mut().enumerate() {
        let first = index * LANES / N;
        *vector = match N {
            16 => Floats::from_slice(simd, record(first)),
            8 => f32x8::from_slice(simd, record(first)).combine(f32x8::from_slice(simd, record(first + 1))),
            _ => {
                let low = f32x4::from_slice(simd, record(first)).combine(f32x4::from_slice(simd, record(first + 1)));
                let high =
                    f32x4::from_slice(simd, record(first + 2)).combine(f32x4::from_slice(simd, record(first + 3)));
                low.combine(high)
            }
        };
    }
    to_fields(vectors)
}

/// The inverse of [`gather`]: one record per lane. `N` is 4, 8 or 16.
#[inline(always)]
pub(crate) fn to_records<S: Simd, const N: usize>(mut fields: [Floats<S>; N]) -> [[f32; N]; LANES] {
    for _ in 0..N.ilog2() {
        let before = fields;
        for pair in 0..N / 2 {
            (fields[2 * pair], fields[2 * pair + 1]) = before[pair].interleave(before[pair + N / 2]);
        }
    }
    let mut records = [[0.0; N]; LANES];
    for (index, vector) in fields.iter().enumerate() {
        vector.store_slice(&mut records.as_flattened_mut()[index * LANES..][..LANES]);
    }
    records
}

/// `if_true` where the mask is set, and 0 elsewhere, even where `if_true` is NaN.
#[inline(always)]
pub(crate) fn only<S: Simd>(mask: Mask<S>, if_true: Floats<S>) -> Floats<S> {
    mask.select(if_true, Floats::splat(if_true.simd, 0.0))
}

/// The first `count` lanes, or all of them.
#[inline(always)]
pub(crate) fn first_lanes<S: Simd>(simd: S, count: usize) -> Mask<S> {
    Mask::from_bitmask(simd, (1 << count.min(LANES)) - 1)
}

/// Held between 0 and 1.
#[inline(always)]
pub(crate) fn saturate<S: Simd>(value: Floats<S>) -> Floats<S> {
    value.max(0.0).min(1.0)
}

/// The square root, where rounding may have made the argument slightly negative.
#[inline(always)]
pub(crate) fn safe_sqrt<S: Simd>(value: Floats<S>) -> Floats<S> {
    value.max(0.0).sqrt()
}

/// A polynomial, with coefficients from the constant term up.
#[inline(always)]
fn polynomial<S: Simd, const N: usize>(x: Floats<S>, coefficients: [f32; N]) -> Floats<S> {
    let mut sum = Floats::splat(x.simd, coefficients[N - 1]);
    for power in (0..N - 1).rev() {
        sum = sum * x + coefficients[power];
    }
    sum
}

/// The sine and cosine of an angle in whole turns.
#[inline(always)]
pub(crate) fn sin_cos<S: Simd>(turns: Floats<S>) -> (Floats<S>, Floats<S>) {
    // Taylor series within a quarter turn of the nearest half turn.
    let halves = (turns * 2.0).round_ties_even();
    let x = (turns - halves * 0.5) * TAU;
    let sin = x * polynomial(x * x, [1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0, 1.0 / 362_880.0, -2.47e-8]);
    let cos = polynomial(x * x, [1.0, -0.5, 1.0 / 24.0, -1.0 / 720.0, 1.0 / 40320.0, -1.0 / 3_628_800.0, 2.06e-9]);
    let sign = (halves + INTEGER_IN_LOW_BITS).bitcast::<Ints<S>>() << 31;
    let sin = (sin.bitcast::<Ints<S>>() ^ sign).bitcast();
    let cos = (cos.bitcast::<Ints<S>>() ^ sign).bitcast();
    (sin, cos)
}

/// The angle of the point `(x, y)`, from -π to π.
#[inline(always)]
pub(crate) fn atan2<S: Simd>(y: Floats<S>, x: Floats<S>) -> Floats<S> {
    let ratio = x.abs().min(y.abs()) / x.abs().max(y.abs()).max(f32::MIN_POSITIVE);
    // Abramowitz and Stegun, 4.4.49.
    let series = [
        1.0,
        -0.333_331_45,
        0.199_935_51,
        -0.142_089,
        0.106_562_64,
        -0.075_289_64,
        0.042_909_61,
        -0.016_165_74,
        0.002_866_23,
    ];
    let angle = ratio * polynomial(ratio * ratio, series);
    let angle = y.abs().simd_gt(x.abs()).select(FRAC_PI_2 - angle, angle);
    x.simd_lt(0.0).select(PI - angle, angle).copysign(y)
}

/// The natural logarithm of a positive, normal number.
#[inline(always)]
pub(crate) fn ln<S: Simd>(value: Floats<S>) -> Floats<S> {
    // The offset brings the mantissa between sqrt(1/2) and sqrt(2), where the series of artanh is short.
    const ROOT_HALF: u32 = 0x3f35_04f3;
    let bits = value.bitcast::<Ints<S>>() + (0x3f80_0000 - ROOT_HALF);
    let exponent = (bits >> 23).cast_signed().to_float::<Floats<S>>() - 127.0;
    let mantissa: Floats<S> = ((bits & 0x007f_ffff) + ROOT_HALF).bitcast();
    let x = (mantissa - 1.0) / (mantissa + 1.0);
    exponent / LOG2_E + x * polynomial(x * x, [2.0, 2.0 / 3.0, 2.0 / 5.0, 2.0 / 7.0, 2.0 / 9.0])
}

/// e to a power, which is held between -87 and 87.
#[inline(always)]
pub(crate) fn exp<S: Simd>(power: Floats<S>) -> Floats<S> {
    let twos = power.max(-87.0).min(87.0) * LOG2_E;
    let whole = twos.round_ties_even();
    let series = [1.0, 1.0, 0.5, 1.0 / 6.0, 1.0 / 24.0, 1.0 / 120.0, 1.0 / 720.0];
    let scale = ((whole + INTEGER_IN_LOW_BITS).bitcast::<Ints<S>>() + 127) << 23;
    polynomial((twos - whole) / LOG2_E, series) * scale.bitcast::<Floats<S>>()
}

/// The error function, to within 4e-7 (Abramowitz and Stegun, 7.1.26).
#[inline(always)]
pub(crate) fn erf<S: Simd>(x: Floats<S>) -> Floats<S> {
    let t = 1.0 / (1.0 + 0.327_591_1 * x.abs());
    let tail = t * polynomial(t, [0.254_829_6, -0.284_496_72, 1.421_413_8, -1.453_152, 1.061_405_4]);
    (1.0 - tail * exp(-(x * x).min(40.0))).copysign(x)
}

/// The inverse of [`erf`], between -1 and 1 (Giles 2010).
#[inline(always)]
pub(crate) fn erf_inverse<S: Simd>(x: Floats<S>) -> Floats<S> {
    const CENTER: [f32; 8] = [
        1.501_409_4,
        0.246_640_73,
        -4.177_681_6e-3,
        -1.253_725e-3,
        2.185_808_7e-4,
        -4.391_506_5e-6,
        -3.523_387_7e-6,
        3.432_739_4e-7,
    ];
    const TAIL: [f32; 8] = [
        2.832_976_8,
        1.001_674,
        9.438_870_5e-3,
        -7.622_461_3e-3,
        5.739_507_7e-3,
        -3.673_428_4e-3,
        1.349_343_2e-3,
        1.009_505_6e-4,
    ];
    let w = -ln((1.0 - x) * (1.0 + x));
    x * w.simd_lt(5.0).select(polynomial(w - 2.5, CENTER), polynomial(safe_sqrt(w) - 3.0, TAIL))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Isa, with_simd};
    use fearless_simd_macros::simd;

    #[simd]
    fn functions<S: Simd>(simd: S, x: f32) -> [f32; 5] {
        let x = Floats::splat(simd, x);
        let (sin, cos) = sin_cos(x);
        [sin[0], cos[0], atan2(sin, cos)[0], ln(x.abs() + 0.01)[0], exp(x)[0]]
    }

    #[test]
    fn elementary_functions_are_accurate_and_alike_on_every_instruction_set() {
        for x in (-2000..2000).map(|step| step as f32 / 997.0) {
            let found = Isa::ALL.map(|isa| with_simd!(isa, simd => functions(simd, x)));
            assert!(found.iter().all(|values| *values == found[0]));
            let x = f64::from(x);
            let (sin, cos) = (x * std::f64::consts::TAU).sin_cos();
            for (ours, exact) in found[0].into_iter().zip([sin, cos, sin.atan2(cos), (x.abs() + 0.01).ln(), x.exp()]) {
                assert!((f64::from(ours) - exact).abs() < 6e-7 * exact.abs().max(1.0), "{ours} for {exact} at {x}");
            }
        }
    }

    #[simd]
    fn error_functions<S: Simd>(simd: S, x: f32) -> [f32; 2] {
        let x = Floats::splat(simd, x);
        [erf(3.0 * x)[0], erf_inverse(x)[0]]
    }

    #[test]
    fn the_error_function_and_its_inverse_are_accurate() {
        for x in (-9999..10_000).step_by(7).map(|step| step as f32 / 1e4) {
            let [forwards, backwards] = with_simd!(Isa::Baseline, simd => error_functions(simd, x));
            assert!((forwards - libm::erff(3.0 * x)).abs() < 1e-6, "{x}");
            assert!((libm::erff(backwards) - x).abs() < 2e-5, "{x}");
        }
    }

    #[simd]
    fn transposes<S: Simd, const N: usize>(simd: S) {
        let records: [[f32; N]; LANES] = std::array::from_fn(|lane| std::array::from_fn(|n| (100 * lane + n) as f32));
        let fields = gather(simd, |lane| &records[lane]);
        assert!((0..N).all(|field| (0..LANES).all(|lane| fields[field][lane] == records[lane][field])));
        assert_eq!(to_records(fields), records);
    }

    #[test]
    fn records_become_fields_and_back() {
        for isa in Isa::ALL {
            with_simd!(isa, simd => (transposes::<_, 4>(simd), transposes::<_, 8>(simd), transposes::<_, 16>(simd)));
        }
    }
}
