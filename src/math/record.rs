//! Records that lie in memory one by one, and are worked on sixteen at a time.
//!
//! [`record!`] declares a struct and its twin on lanes, with the same field names. Going from one to the other is a
//! transposition of 32-bit words, which only this file counts.

use super::frame::Matrices;
use super::lanes::{Floats, Ints, LANES, Mask};
use super::vectors::Vectors;
use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use glam::{Mat3, Vec3};

/// A value that a record may hold.
pub(crate) trait Field: Pod {
    /// Sixteen of it.
    type Lanes<S: Simd>: Copy;
    const WORDS: usize = size_of::<Self>() / 4;

    /// From the vectors at the start of `words`, one for each word of the value.
    fn read<S: Simd>(words: &[Floats<S>]) -> Self::Lanes<S>;
    fn write<S: Simd>(lanes: &Self::Lanes<S>, words: &mut [Floats<S>]);
}

/// A struct that [`record!`] has declared.
pub(crate) trait Record: Field + Default {
    /// Reads one record for each lane.
    fn gather<'a, S: Simd>(simd: S, record: impl Fn(usize) -> &'a Self) -> Self::Lanes<S>;
    /// The record of each lane.
    fn scatter<S: Simd>(simd: S, lanes: &Self::Lanes<S>) -> [Self; LANES];
}

/// `record! { pub struct Name / NameLanes { field: Type, .. } }`, of up to sixteen words. It is padded to 4, 8 or 16,
/// so a literal ends in `..Default::default()`.
macro_rules! record {
    (
        $(#[$attribute:meta])*
        $visibility:vis struct $name:ident / $lanes:ident { $($(#[$doc:meta])* $field:ident: $type:ty,)+ }
    ) => {
        $(#[$attribute])*
        #[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        #[repr(C)]
        $visibility struct $name {
            $($(#[$doc])* pub $field: $type,)+
            pub padding: [u32; $crate::math::record::padding(0 $(+ size_of::<$type>())+)],
        }

        #[derive(Clone, Copy)]
        $visibility struct $lanes<S: fearless_simd::Simd> {
            $(pub $field: <$type as $crate::math::record::Field>::Lanes<S>,)+
        }

        const _: () = {
            use fearless_simd::prelude::*;
            use std::mem::offset_of;
            use $crate::math::lanes::{self, Floats, LANES};
            use $crate::math::record::{Field, Record};

            impl Default for $name {
                #[inline(always)]
                fn default() -> Self {
                    bytemuck::Zeroable::zeroed()
                }
            }

            impl Field for $name {
                type Lanes<S: Simd> = $lanes<S>;

                #[inline(always)]
                fn read<S: Simd>(words: &[Floats<S>]) -> $lanes<S> {
                    $lanes { $($field: <$type>::read(&words[offset_of!(Self, $field) / 4..]),)+ }
                }

                #[inline(always)]
                fn write<S: Simd>(lanes: &$lanes<S>, words: &mut [Floats<S>]) {
                    $(<$type>::write(&lanes.$field, &mut words[offset_of!(Self, $field) / 4..]);)+
                }
            }

            impl Record for $name {
                #[inline(always)]
                fn gather<'a, S: Simd>(simd: S, record: impl Fn(usize) -> &'a Self) -> $lanes<S> {
                    let words = lanes::gather::<S, { $name::WORDS }>(
                        simd,
                        #[inline(always)]
                        |lane| bytemuck::cast_ref(record(lane)),
                    );
                    Self::read(&words)
                }

                #[inline(always)]
                fn scatter<S: Simd>(simd: S, lanes: &$lanes<S>) -> [Self; LANES] {
                    let mut words = [Floats::splat(simd, 0.0); $name::WORDS];
                    Self::write(lanes, &mut words);
                    bytemuck::cast(lanes::to_records(words))
                }
            }
        };
    };
}
pub(crate) use record;

/// The words that bring a record of some bytes up to a size that can be transposed.
pub(crate) const fn padding(bytes: usize) -> usize {
    let words = bytes / 4;
    assert!(words <= LANES, "a record holds at most sixteen words");
    if words <= 4 { 4 - words } else { words.next_power_of_two() - words }
}

/// A `bool` that fills a word. On lanes it is a mask.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(transparent)]
pub(crate) struct Flag(u32);

impl From<bool> for Flag {
    #[inline(always)]
    fn from(is_set: bool) -> Self {
        Self(is_set.into())
    }
}

impl Flag {
    #[inline(always)]
    pub fn is_set(self) -> bool {
        self.0 != 0
    }
}

impl Field for Flag {
    type Lanes<S: Simd> = Mask<S>;

    #[inline(always)]
    fn read<S: Simd>(words: &[Floats<S>]) -> Mask<S> {
        u32::read(words).simd_eq(1)
    }

    #[inline(always)]
    fn write<S: Simd>(lanes: &Mask<S>, words: &mut [Floats<S>]) {
        let simd = words[0].simd;
        u32::write(&lanes.select(Ints::splat(simd, 1), Ints::splat(simd, 0)), words);
    }
}

impl Field for f32 {
    type Lanes<S: Simd> = Floats<S>;

    #[inline(always)]
    fn read<S: Simd>(words: &[Floats<S>]) -> Floats<S> {
        words[0]
    }

    #[inline(always)]
    fn write<S: Simd>(lanes: &Floats<S>, words: &mut [Floats<S>]) {
        words[0] = *lanes;
    }
}

impl Field for u32 {
    type Lanes<S: Simd> = Ints<S>;

    #[inline(always)]
    fn read<S: Simd>(words: &[Floats<S>]) -> Ints<S> {
        words[0].bitcast()
    }

    #[inline(always)]
    fn write<S: Simd>(lanes: &Ints<S>, words: &mut [Floats<S>]) {
        words[0] = lanes.bitcast();
    }
}

impl Field for Vec3 {
    type Lanes<S: Simd> = Vectors<S>;

    #[inline(always)]
    fn read<S: Simd>(words: &[Floats<S>]) -> Vectors<S> {
        Vectors::new(words[0], words[1], words[2])
    }

    #[inline(always)]
    fn write<S: Simd>(lanes: &Vectors<S>, words: &mut [Floats<S>]) {
        words[0] = lanes.x;
        words[1] = lanes.y;
        words[2] = lanes.z;
    }
}

impl<T: Field> Field for [T; 3] {
    type Lanes<S: Simd> = [T::Lanes<S>; 3];

    #[inline(always)]
    fn read<S: Simd>(words: &[Floats<S>]) -> Self::Lanes<S> {
        [T::read(words), T::read(&words[T::WORDS..]), T::read(&words[2 * T::WORDS..])]
    }

    #[inline(always)]
    fn write<S: Simd>(lanes: &Self::Lanes<S>, words: &mut [Floats<S>]) {
        for (index, element) in lanes.iter().enumerate() {
            T::write(element, &mut words[index * T::WORDS..]);
        }
    }
}

impl Field for Mat3 {
    type Lanes<S: Simd> = Matrices<S>;

    #[inline(always)]
    fn read<S: Simd>(words: &[Floats<S>]) -> Matrices<S> {
        let [x, y, z] = <[Vec3; 3]>::read(words);
        Matrices { x, y, z }
    }

    #[inline(always)]
    fn write<S: Simd>(lanes: &Matrices<S>, words: &mut [Floats<S>]) {
        <[Vec3; 3]>::write(&[lanes.x, lanes.y, lanes.z], words);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::math::{Isa, with_simd};

    record! {
        struct Sample / SampleLanes {
            number: u32,
            point: Vec3,
            is_odd: Flag,
        }
    }

    fn check<S: Simd>(simd: S) {
        let samples: [Sample; LANES] = std::array::from_fn(|lane| Sample {
            number: lane as u32,
            point: Vec3::new(1.0, 2.0, 3.0) * lane as f32,
            is_odd: (lane % 2 == 1).into(),
            ..Default::default()
        });
        let lanes = Sample::gather(simd, |lane| &samples[lane]);
        assert_eq!(lanes.number[5], 5);
        assert_eq!(lanes.point.lane(5), samples[5].point);
        assert_eq!(lanes.is_odd.to_bitmask(), 0xaaaa);
        assert_eq!(bytemuck::bytes_of(&Sample::scatter(simd, &lanes)), bytemuck::bytes_of(&samples));
    }

    #[test]
    fn fields_reach_their_lanes_and_come_back() {
        for isa in Isa::ALL {
            with_simd!(isa, simd => check(simd));
        }
    }
}
