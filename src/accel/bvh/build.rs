//! From groups to a finished tree.

use super::binary::BinaryTree;
use super::emit::emit;
use super::layout::Bvh;
use super::prim_ref::PrimRef;
use super::splitter::Splitter;
use crate::Result;
use crate::accel::{Group, Options};
use crate::math::{Isa, parallel};

impl Bvh {
    pub fn new(groups: &[Group], options: &Options, isa: Isa) -> Result<Self> {
        let trees = parallel::map_slice(groups, 1, |group| binary_tree(group, options, isa));
        let trees = trees.into_iter().collect::<Result<Vec<_>>>()?;
        emit(groups, &trees, isa)
    }
}

fn binary_tree(group: &Group, options: &Options, isa: Isa) -> Result<BinaryTree> {
    let mut prims = PrimRef::of_group(group)?;
    let splitter = Splitter::new(options.structure, &mut prims, isa)?;
    BinaryTree::new(group, &mut prims, &splitter, options, isa)
}
