//! Large arrays on huge pages, which spare random reads most of their TLB misses and first writes their faults.

use crate::{Error, ErrorKind, Result};
use bytemuck::Pod;
use memmap2::MmapMut;
use std::marker::PhantomData;
use std::ops::{Deref, DerefMut};

/// A zeroed array of fixed length.
pub(crate) struct Pages<T> {
    map: MmapMut,
    element: PhantomData<T>,
}

impl<T: Pod> Pages<T> {
    /// An array that will be written from end to end.
    pub fn dense(length: usize) -> Result<Self> {
        let pages = Self::sparse(length)?;
        // Only advice: without huge pages the array works all the same.
        #[cfg(target_os = "linux")]
        let _ = pages.map.advise(memmap2::Advice::HugePage);
        Ok(pages)
    }

    /// An array that takes memory only where it is written.
    pub fn sparse(length: usize) -> Result<Self> {
        let bytes = length.saturating_mul(size_of::<T>());
        let map = MmapMut::map_anon(bytes).map_err(|_| out_of_memory(bytes as u64))?;
        Ok(Self { map, element: PhantomData })
    }
}

impl<T: Pod> Deref for Pages<T> {
    type Target = [T];

    #[inline(always)]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.map)
    }
}

impl<T: Pod> DerefMut for Pages<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [T] {
        bytemuck::cast_slice_mut(&mut self.map)
    }
}

/// Fails if a block of memory could not be had, where an allocation would end the program.
pub(crate) fn check_memory(bytes: u64) -> Result<usize> {
    match usize::try_from(bytes) {
        Ok(length) if MmapMut::map_anon(length).is_ok() => Ok(length),
        _ => Err(out_of_memory(bytes)),
    }
}

fn out_of_memory(bytes: u64) -> Error {
    Error::of_kind(ErrorKind::Limit, format!("needs {} MiB, which is over this machine's limit", bytes >> 20))
}
