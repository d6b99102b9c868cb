//! Disjoint sets (union-find).

/// The numbers below some count, in sets that can be merged.
pub(crate) struct DisjointSets {
    /// No parent is higher than its child, so each set's root is its lowest member.
    parents: Vec<u32>,
}

/// A set number for each member, in the order in which the sets first appear.
pub(crate) struct Labels {
    pub of: Vec<u32>,
    pub count: usize,
}

impl DisjointSets {
    pub fn new(count: usize) -> Self {
        Self { parents: (0..count as u32).collect() }
    }

    /// The root of a member's set, with path halving.
    fn find(&mut self, mut member: u32) -> u32 {
        while self.parents[member as usize] != member {
            let parent = self.parents[member as usize];
            let grandparent = self.parents[parent as usize];
            self.parents[member as usize] = grandparent;
            member = grandparent;
        }
        member
    }

    pub fn merge(&mut self, a: u32, b: u32) {
        let root_a = self.find(a);
        let root_b = self.find(b);
        self.parents[root_a.max(root_b) as usize] = root_a.min(root_b);
    }

    pub fn into_labels(self) -> Labels {
        // Parents come before their children, so labels can replace them in place.
        let mut labels = Labels { of: self.parents, count: 0 };
        for member in 0..labels.of.len() {
            let parent = labels.of[member] as usize;
            let is_root = parent == member;
            labels.of[member] = if is_root { labels.count as u32 } else { labels.of[parent] };
            labels.count += usize::from(is_root);
        }
        labels
    }
}
