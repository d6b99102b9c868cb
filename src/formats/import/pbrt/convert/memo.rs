//! Builds each texture and material once, or once for each place if it depends on where its mesh is.
//!
//! pbrt lays solid textures, bumps and grids out in the world, and we in a mesh's own space.

use foldhash::HashMap;
use glam::DAffine3;
use std::hash::Hash;

/// Where the mesh is whose material is being built.
#[derive(Default)]
pub struct Placement {
    to_world: DAffine3,
    reads: u64,
}

/// The start of some work, which may or may not read the placement.
#[derive(Clone, Copy)]
pub struct Mark(u64);

impl Placement {
    pub fn set(&mut self, to_world: DAffine3) {
        self.to_world = to_world;
    }

    pub fn read(&mut self) -> DAffine3 {
        self.reads += 1;
        self.to_world
    }

    pub fn mark(&self) -> Mark {
        Mark(self.reads)
    }

    /// Wraps the result of the work since a mark.
    pub fn remember<T>(&self, mark: Mark, value: T) -> Remembered<T> {
        Remembered { value, only_at: (self.reads != mark.0).then(|| Box::new(self.to_world)) }
    }

    /// `None` if it was built for another place.
    pub fn recall<T: Clone>(&mut self, remembered: &Remembered<T>) -> Option<T> {
        let is_valid = remembered.only_at.as_deref().is_none_or(|&place| place == self.read());
        is_valid.then(|| remembered.value.clone())
    }
}

pub struct Remembered<T> {
    value: T,
    only_at: Option<Box<DAffine3>>,
}

pub struct Memo<K, T>(HashMap<K, Remembered<T>>);

impl<K, T> Default for Memo<K, T> {
    fn default() -> Self {
        Self(HashMap::default())
    }
}

impl<K: Eq + Hash, T: Clone> Memo<K, T> {
    pub fn get(&self, key: &K, placement: &mut Placement) -> Option<T> {
        placement.recall(self.0.get(key)?)
    }

    pub fn insert(&mut self, key: K, remembered: Remembered<T>) {
        self.0.insert(key, remembered);
    }
}

/// The factor by which a transform changes lengths, on the whole.
pub fn mean_scale(matrix: DAffine3) -> f64 {
    libm::cbrt(matrix.matrix3.determinant().abs())
}
