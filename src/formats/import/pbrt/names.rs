//! Things that a scene refers to by name.
//!
//! pbrt-v4 lets a name be used before its one definition. pbrt-v3 lets it be defined again, until the end of a block.
//! So a name means the definition that was in force where it was used, or else the first.

use foldhash::HashMap;
use std::rc::Rc;

/// How many directives have been read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Moment(pub u64);

/// A use of a name.
#[derive(Clone)]
pub struct Reference {
    pub name: Rc<str>,
    pub moment: Moment,
}

struct Binding {
    since: Moment,
    index: usize,
}

/// A definition that comes back when a block ends.
struct Shadowed {
    name: Rc<str>,
    index: usize,
    depth: usize,
}

/// The index in some list that each name has stood for.
#[derive(Default)]
pub struct Names {
    history: HashMap<Rc<str>, Vec<Binding>>,
    shadowed: Vec<Shadowed>,
}

impl Names {
    /// `depth` is the number of open blocks.
    pub fn define(&mut self, name: Rc<str>, index: usize, since: Moment, depth: usize) {
        let bindings = self.history.entry(name.clone()).or_default();
        if let Some(old) = bindings.last() {
            self.shadowed.push(Shadowed { name, index: old.index, depth });
        }
        bindings.push(Binding { since, index });
    }

    /// `depth` is the number of blocks that are still open.
    pub fn end_block(&mut self, since: Moment, depth: usize) {
        while let Some(Shadowed { name, index, .. }) = self.shadowed.pop_if(|last| last.depth > depth) {
            self.history.entry(name).or_default().push(Binding { since, index });
        }
    }

    pub fn find(&self, name: &str, moment: Moment) -> Option<usize> {
        let bindings = self.history.get(name)?;
        let earlier = bindings.partition_point(|binding| binding.since < moment);
        Some(bindings[earlier.saturating_sub(1)].index)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_means_what_was_in_force_or_else_the_first() {
        let mut names = Names::default();
        names.define("a".into(), 0, Moment(2), 0);
        names.define("a".into(), 1, Moment(4), 1);
        names.end_block(Moment(6), 0);
        assert_eq!([1, 3, 4, 5, 7].map(|moment| names.find("a", Moment(moment)).unwrap()), [0, 0, 0, 1, 0]);
        assert_eq!(names.find("b", Moment(9)), None);
    }
}
