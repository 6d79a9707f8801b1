//! Records which rows and columns of a sheet are read, so that a shared page need hold no others.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex};

/// How much of a column is needed. The greater use includes the lesser.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum ColumnUse {
    /// Only the header is needed, as for `ignore`.
    Named,
    /// The cells are needed too.
    Read,
}

/// Which columns and rows of a sheet are used. Shared by the sheet, its copies, and the tables made of them.
#[derive(Clone, Default)]
pub struct ColumnUses {
    columns: Arc<Mutex<BTreeMap<usize, ColumnUse>>>,
    /// Whether each row is read, by its number in the sheet. Lookups set these as the points are worked out.
    rows: Arc<[AtomicBool]>,
}

impl ColumnUses {
    pub(super) fn new(last_row: usize) -> Self {
        Self { columns: Arc::default(), rows: (0..=last_row).map(|_| AtomicBool::new(false)).collect() }
    }

    /// Records a use of `column`, unless a greater one is known.
    pub fn note(&self, column: usize, noted: ColumnUse) {
        let mut uses = self.columns.lock().expect("nothing panics under this lock");
        let known = uses.entry(column).or_insert(noted);
        *known = noted.max(*known);
    }

    /// The greatest use of `column` so far.
    pub fn of(&self, column: usize) -> Option<ColumnUse> {
        self.columns.lock().expect("nothing panics under this lock").get(&column).copied()
    }

    pub fn set_row(&self, number: usize, is_read: bool) {
        // Every thread reads the same rows, and a write would take their cache line from the others.
        if self.has_row(number) != is_read {
            self.rows[number].store(is_read, Ordering::Relaxed);
        }
    }

    /// Whether the row of this number is read.
    pub fn has_row(&self, number: usize) -> bool {
        self.rows[number].load(Ordering::Relaxed)
    }
}
