//! The results of regression tests, as a page for people and as JUnit XML for CI systems.

mod entry;
mod html;
mod junit;
mod pictures;

pub use entry::{Entry, Status, tally};
pub use html::write_html;
pub use junit::write_junit;
pub use pictures::Pictures;
