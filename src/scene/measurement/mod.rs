//! What a scene amounts to as drawn. The cost goes with stored nodes where it can, and not with paths.

mod area;
pub(super) mod drawn;
pub(super) mod outline;
mod point_tree;
pub(super) mod subject;
pub(super) mod summary;
mod support;
#[cfg(test)]
pub(super) mod tests;
