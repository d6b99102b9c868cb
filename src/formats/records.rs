//! Writing long runs of records, which are encoded on all threads.

use crate::math::parallel;
use std::io::{self, Write};
use std::ops::Range;

/// Batches that wait in memory for each thread.
const BATCHES_PER_THREAD: usize = 4;

/// Writes `count` records in order. `encode` appends the record of an index, and a task encodes `batch` of them.
pub fn write_records(
    file: &mut dyn Write,
    count: usize,
    batch: usize,
    encode: impl Fn(&mut Vec<u8>, usize) + Sync,
) -> io::Result<()> {
    write_batches(file, count, batch, &|bytes, records| {
        for record in records {
            encode(bytes, record);
        }
    })
}

type EncodeBatch<'a> = &'a (dyn Fn(&mut Vec<u8>, Range<usize>) + Sync);

fn write_batches(file: &mut dyn Write, count: usize, batch: usize, encode: EncodeBatch) -> io::Result<()> {
    let mut buffers = vec![Vec::new(); BATCHES_PER_THREAD * rayon::current_num_threads()];
    for first in (0..count).step_by(batch * buffers.len()) {
        buffers.truncate((count - first).div_ceil(batch));
        parallel::for_each(buffers.iter_mut().enumerate(), |(index, buffer)| {
            let start = first + index * batch;
            buffer.clear();
            encode(buffer, start..count.min(start + batch));
        });
        for buffer in &buffers {
            file.write_all(buffer)?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_record_is_written_once_and_in_order() {
        for count in [0, 1, 3, 4, 1000] {
            let mut file = Vec::new();
            write_records(&mut file, count, 3, |bytes, record| bytes.push(record as u8)).unwrap();
            assert!(file.into_iter().eq((0..count).map(|record| record as u8)), "{count}");
        }
    }
}
