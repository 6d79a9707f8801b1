//! Hit, miss and crit chances for any game's combat rules: sampled fast, and checked against exact answers.
//!
//! Load a [`Scenario`], [run](Scenario::run) it, then read its [`Results`] or [write](Results::write) a report.
//!
//! ```
//! use hitcurve::{Overrides, RunOptions, Scenario};
//!
//! let text = r#"
//!     rules = "d20"
//!     [[sweep]]
//!     stat = "defender.ac"
//!     values = [10, 15, 20]
//! "#;
//! let overrides = Overrides::default().set("attacker.edge", "advantage");
//! let scenario = Scenario::parse(text, "advantage.toml", &overrides)?;
//! let results = scenario.run(&RunOptions::default())?;
//!
//! // Both dice must show 9 or less to miss armour class 15.
//! assert_eq!(results.value(1, "defender.ac"), Some(15.0));
//! assert!((results.value(1, "miss_exact").unwrap() - 0.45 * 0.45).abs() < 1e-12);
//! assert!(results.passed());
//! # Ok::<(), hitcurve::Error>(())
//! ```

mod analysis;
mod cli;
mod error;
mod files;
mod host;
mod index;
mod limits;
mod live;
mod moddamage;
mod number;
#[cfg_attr(not(test), expect(dead_code))]
mod pack;
mod program;
mod report;
mod rules;
mod sampler;
mod scenario;
mod sheet;
mod solver;
mod source;
mod table;
mod value;

pub use analysis::{Method, Progress, Results, RunOptions, SearchProgress};
#[doc(hidden)]
pub use cli::main as command_line;
pub use error::{Error, Location, Result};
pub use files::{Files, MemoryFiles};
pub use host::Disk;
pub use report::{Cell, Format, ReportFile, Table};
pub use scenario::{Overrides, Scenario, StatInfo, StatType};
