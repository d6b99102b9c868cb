//! Writing files so that a failure loses nothing. Every file that the library writes goes through a [`FileSet`].

mod checks;
mod file_set;
mod lock;
mod paths;

pub(crate) use checks::check_not_checkpoint;
pub use checks::{
    check_checkpoint_writable, check_distinct, check_extension, check_no_link, check_not_input, check_writable,
};
pub use file_set::{FileSet, write_atomically};
pub(crate) use lock::FileLock;
pub(super) use {file_set::OutputFile, paths::has_extension};

#[cfg(test)]
mod tests;
