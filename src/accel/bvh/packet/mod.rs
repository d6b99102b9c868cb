//! Traces 64 rays that go nearly the same way as one: camera rays, and the shadow rays of what they see.
//!
//! A node's children are culled once for the whole packet, by the `frustum` of its origins and directions. Each child
//! that is left is then tested against every ray, on lanes, and so are the triangles.

mod frustum;
mod hits;
mod rays;
mod traversal;

pub(super) use rays::PACKET;
pub(super) use traversal::PacketTracer;
