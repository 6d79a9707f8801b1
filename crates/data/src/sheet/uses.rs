//! What becomes of each row and column of a sheet, so that a page need hold no other.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColumnUse {
    /// Its header should be there, as for `ignore`, but no cell matters.
    Named,
    Read,
}

/// Shared by a sheet, its copies, and the tables that are made of them.
#[derive(Clone, Default)]
pub struct ColumnUses {
    columns: Arc<Mutex<BTreeMap<usize, ColumnUse>>>,
    /// By their numbers in the sheet. A row that is looked up is known only as the points are worked out.
    rows: Arc<[AtomicBool]>,
}

impl ColumnUses {
    pub(super) fn new(last_row: usize) -> Self {
        Self { columns: Arc::default(), rows: (0..=last_row).map(|_| AtomicBool::new(false)).collect() }
    }

    pub fn note(&self, column: usize, noted: ColumnUse) {
        let mut uses = self.columns.lock().expect("nothing panics under this lock");
        let known = uses.entry(column).or_insert(noted);
        *known = noted.max(*known);
    }

    pub fn of(&self, column: usize) -> Option<ColumnUse> {
        self.columns.lock().expect("nothing panics under this lock").get(&column).copied()
    }

    pub fn set_row(&self, number: usize, is_read: bool) {
        // Every thread reads the same rows, and a write would take their cache line from the others.
        if self.has_row(number) != is_read {
            self.rows[number].store(is_read, Ordering::Relaxed);
        }
    }

    pub fn has_row(&self, number: usize) -> bool {
        self.rows[number].load(Ordering::Relaxed)
    }
}
