//! An 8-wide bounding volume hierarchy.
//!
//! A `build` goes from `prim_ref`s through a `binary` tree, to the wide nodes that `emit` writes in their `layout`.
//! The kinds of BVH differ only in their `splitter`: by `sah`, whose top `reinsert` then improves, in a `classic` way,
//! or by `linear` order.
//! The `tracer` takes rays that go the same way as a `packet`, and all others as a `stream`.

mod binary;
mod binary_node;
mod build;
mod classic;
mod emit;
mod layout;
mod linear;
mod packet;
mod precalc;
mod prim_ref;
mod reinsert;
mod sah;
mod splitter;
mod stacks;
mod statistics;
mod stream;
mod tracer;
#[cfg(test)]
mod validate;

pub(super) use layout::Bvh;
pub(super) use tracer::BvhTracer;
