//! Loops on all cores.
//!
//! rayon's iterators compile its scheduler again for every closure, which is slow to build. These functions all go
//! through one copy of it, and call back once per task. Results keep the order of their inputs.

use rayon::prelude::*;
use std::ops::Range;
use std::sync::Mutex;

/// With this many tasks for each thread, one slow task leaves the others little time idle.
const TASKS_PER_THREAD: usize = 32;

/// Runs tasks numbered from 0, any of which may be long.
pub(crate) fn tasks(count: usize, task: &(dyn Fn(usize) + Sync)) {
    match count {
        0 => {}
        1 => task(0),
        _ => (0..count).into_par_iter().with_max_len(1).for_each(task),
    }
}

/// Runs two tasks, at once if a thread is free.
pub(crate) fn join<A: Send, B: Send>(first: impl FnOnce() -> A + Send, second: impl FnOnce() -> B + Send) -> (A, B) {
    fn join_erased(first: &mut (dyn FnMut() + Send), second: &mut (dyn FnMut() + Send)) {
        rayon::join(first, second);
    }
    let mut first = Some(first);
    let mut second = Some(second);
    let mut first_result = None;
    let mut second_result = None;
    let mut run_first = || first_result = first.take().map(|task| task());
    let mut run_second = || second_result = second.take().map(|task| task());
    join_erased(&mut run_first, &mut run_second);
    first_result.zip(second_result).expect("both tasks have run")
}

/// Makes a task of each item, such as each of `chunks_mut`. An item costs a lock, so it should be worth microseconds.
pub(crate) fn for_each<T: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) + Sync) {
    let items = TakeOnce::new(items);
    tasks(items.0.len(), &|index| work(items.take(index)));
}

/// Like [`for_each`], and keeps what each task returns.
pub(crate) fn map_each<T: Send, U: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> U + Sync) -> Vec<U> {
    let items = TakeOnce::new(items);
    map(items.0.len(), 1, |index| work(items.take(index)))
}

/// The value of each index below `count`. No task takes fewer than `grain` of them, so small inputs stay on this thread.
pub(crate) fn map<U: Send>(count: usize, grain: usize, value: impl Fn(usize) -> U + Sync) -> Vec<U> {
    let mut values = Vec::with_capacity(count);
    for_each_mut(&mut values.spare_capacity_mut()[..count], grain, |index, place| {
        place.write(value(index));
    });
    // SAFETY: every one of the first `count` places has been written, or a panic has skipped this line.
    unsafe { values.set_len(count) };
    values
}

/// Like [`map`], over the elements of a slice.
pub(crate) fn map_slice<'a, T: Sync, U: Send>(
    items: &'a [T],
    grain: usize,
    value: impl Fn(&'a T) -> U + Sync,
) -> Vec<U> {
    map(items.len(), grain, |index| value(&items[index]))
}

/// A value for each run of `length` indices below `count`. The runs do not depend on the number of threads, so sums
/// over them round alike everywhere.
pub(crate) fn map_ranges<U: Send>(count: usize, length: usize, value: impl Fn(Range<usize>) -> U + Sync) -> Vec<U> {
    map(count.div_ceil(length), 1, |run| value(run * length..count.min((run + 1) * length)))
}

/// Changes each element of a slice, given its index. No task takes fewer than `grain` of them.
pub(crate) fn for_each_mut<T: Send>(items: &mut [T], grain: usize, change: impl Fn(usize, &mut T) + Sync) {
    let length = task_length(items.len(), grain);
    let chunks = TakeOnce::new(items.chunks_mut(length));
    tasks(chunks.0.len(), &|chunk| {
        for (offset, item) in chunks.take(chunk).iter_mut().enumerate() {
            change(chunk * length + offset, item);
        }
    });
}

fn task_length(count: usize, grain: usize) -> usize {
    count.div_ceil(TASKS_PER_THREAD * rayon::current_num_threads()).max(grain).max(1)
}

/// Items that threads take by number.
struct TakeOnce<T>(Vec<Mutex<Option<T>>>);

impl<T> TakeOnce<T> {
    fn new(items: impl IntoIterator<Item = T>) -> Self {
        let items = items.into_iter();
        let mut slots = Vec::with_capacity(items.size_hint().0);
        for item in items {
            slots.push(Mutex::new(Some(item)));
        }
        Self(slots)
    }

    fn take(&self, index: usize) -> T {
        match self.0[index].lock().as_deref_mut().map(Option::take) {
            Ok(Some(item)) => item,
            _ => unreachable!("each task runs once"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn results_keep_their_order_at_every_size() {
        for count in [0, 1, 2, 63, 1000, 4097] {
            let indices: Vec<usize> = (0..count).collect();
            for grain in [0, 1, 100] {
                assert_eq!(map(count, grain, |index| index), indices);
                assert_eq!(map_slice(&indices, grain, |&index| index), indices);
            }
            assert_eq!(map_each(indices.clone(), |index| index), indices);
            assert_eq!(map_ranges(count, 7, Vec::from_iter).concat(), indices);

            let mut filled = vec![0; count];
            for_each(filled.iter_mut().enumerate(), |(index, place)| *place = index);
            assert_eq!(filled, indices);
        }
        assert_eq!(join(|| 1, || "two"), (1, "two"));
    }
}
