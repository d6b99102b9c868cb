//! An `--array` of the user's own, which takes the place of the program's.

use crate::cli::console;
use raywright::{Error, Result};

/// Shards in one array. Slurm's `MaxArraySize` allows no index over 1,000 by default.
pub const ARRAY_SIZE: u32 = 1000;

/// Refuses an array with a task that is no shard, and warns of one that may not lead to a merge.
pub fn check(array: &str, shards: u32, has_part: &dyn Fn(u32) -> bool) -> Result<()> {
    let last = shards - 1;
    let Some(is_run) = shards_run_by(array, shards) else {
        return Err(Error::new(format!("sbatch's --array={array} must name only shards, which are 0 to {last}")));
    };
    if let Some(shard) = (0..shards).find(|&shard| !is_run[shard as usize] && !has_part(shard)) {
        let message = format!("--array leaves out shard {shard}, which has no part yet, so the merge will fail");
        console::warning(&Error::new(message));
    }
    if is_run.iter().skip(ARRAY_SIZE as usize + 1).any(|&is_run| is_run) {
        let message = format!(
            "--array goes over {ARRAY_SIZE}, which Slurm refuses unless MaxArraySize is raised; \
             without it, the shards go in several arrays"
        );
        console::warning(&Error::new(message));
    }
    Ok(())
}

/// For each shard, whether a list such as `0,4-15:2%8` has it. `None` if the list has anything else.
fn shards_run_by(array: &str, shards: u32) -> Option<Vec<bool>> {
    let mut is_run = vec![false; shards as usize];
    let list = array.split('%').next()?.trim_matches(['[', ']']);
    for item in list.split(',') {
        let (range, step) = item.split_once(':').unwrap_or((item, "1"));
        let (first, last) = range.split_once('-').unwrap_or((range, range));
        let step = step.parse().ok().filter(|&step| step > 0)?;
        for task in (first.parse::<usize>().ok()?..=last.parse().ok()?).step_by(step) {
            *is_run.get_mut(task)? = true;
        }
    }
    Some(is_run)
}
