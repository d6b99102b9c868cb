//! Typed indices into the flat arrays of the mesh structures.

use std::ops::{Index, IndexMut};

macro_rules! handle {
    ($(#[$doc:meta])* $id:ident) => {
        $(#[$doc])*
        ///
        /// It is an index into the structure that gave it. One that is out of range panics, as the index of a `Vec` does.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $id(pub u32);

        impl $id {
            /// Stands for `None` in arrays, where an `Option` would double the size.
            pub(super) const NONE: Self = Self(u32::MAX);

            /// The position in an array that has an entry for each.
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }

            #[inline]
            pub(super) fn to_option(self) -> Option<Self> {
                if self == Self::NONE { None } else { Some(self) }
            }

            pub(super) fn all(count: usize) -> impl ExactSizeIterator<Item = Self> + Clone {
                (0..count as u32).map(Self)
            }
        }

        impl<T> Index<$id> for Vec<T> {
            type Output = T;

            #[inline]
            fn index(&self, id: $id) -> &T {
                &self[id.index()]
            }
        }

        impl<T> IndexMut<$id> for Vec<T> {
            #[inline]
            fn index_mut(&mut self, id: $id) -> &mut T {
                &mut self[id.index()]
            }
        }
    };
}

handle!(
    /// A vertex of a surface. The indexed mesh's vertices with equal positions share one.
    VertexId
);
handle!(
    /// A triangle, numbered as in the indexed mesh.
    FaceId
);
handle!(
    /// An edge of a [`WingedMesh`](super::WingedMesh).
    EdgeId
);
handle!(
    /// A side of a triangle, and the corner at which it starts. Face `f` has the numbers `3f` to `3f + 2`.
    HalfEdgeId
);

impl FaceId {
    /// Its sides, counter-clockwise.
    #[inline]
    pub fn sides(self) -> [HalfEdgeId; 3] {
        [0, 1, 2].map(|side| HalfEdgeId(3 * self.0 + side))
    }
}

impl HalfEdgeId {
    /// The triangle that it belongs to.
    #[inline]
    pub fn face(self) -> FaceId {
        FaceId(self.0 / 3)
    }

    /// Which of its triangle's sides it is: 0, 1 or 2.
    #[inline]
    pub fn place(self) -> usize {
        self.index() % 3
    }

    /// The side that starts where this one ends.
    #[inline]
    #[must_use]
    pub fn next(self) -> Self {
        Self(if self.place() == 2 { self.0 - 2 } else { self.0 + 1 })
    }

    /// The side that ends where this one starts.
    #[inline]
    #[must_use]
    pub fn previous(self) -> Self {
        Self(if self.place() == 0 { self.0 + 2 } else { self.0 - 1 })
    }
}
