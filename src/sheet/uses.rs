//! What becomes of each column of a sheet, so that a shared page need hold no other.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Use {
    /// Its header should be there, as for `ignore`, but no cell matters.
    Named,
    Read,
}

/// Shared by a sheet, its copies, and the tables that are made of them.
#[derive(Clone, Default)]
pub(crate) struct Uses(Arc<Mutex<BTreeMap<usize, Use>>>);

impl Uses {
    pub fn note(&self, column: usize, noted: Use) {
        let mut uses = self.0.lock().expect("nothing panics under this lock");
        let known = uses.entry(column).or_insert(noted);
        *known = noted.max(*known);
    }

    pub fn of(&self, column: usize) -> Option<Use> {
        self.0.lock().expect("nothing panics under this lock").get(&column).copied()
    }
}
