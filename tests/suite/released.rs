//! Files stored with each released format version still open, and still mean the same.
//!
//! Never edit what is under `tests/released/`; a new format version gets a folder of its own.

use crate::sandbox::{Sandbox, Table, in_project};

#[test]
fn format_1_scenarios_give_their_stored_reports() {
    let (sandbox, stored) = (Sandbox::new(), in_project("tests/released/1"));
    sandbox.run(&format!("run {} --format csv", stored.display())).exits(0);
    // New columns may come, and they are all that `diff` may find.
    let ran = sandbox.run(&format!("diff {}/reports reports", stored.display()));
    assert!(
        ran.stderr.is_empty() && !ran.stdout.contains("moved") && !ran.stdout.contains("Removed"),
        "{}{}",
        ran.stdout,
        ran.stderr
    );
    for table in ["results", "reasons", "distributions", "compare", "weights"] {
        let path = format!("reports/everything/{table}.csv");
        let (old, new) = (
            Table::parse(&std::fs::read_to_string(stored.join(&path)).unwrap()),
            Table::parse(&sandbox.read(&path)),
        );
        assert!(
            old.header.iter().all(|column| new.header.contains(column)) && old.rows.len() == new.rows.len(),
            "{table}"
        );
    }
}
