//! Runs a scenario from Rust, and reads its results: `cargo run --example best_edge`.

#![allow(clippy::disallowed_macros, reason = "an example prints")]

use hitcurve::{Overrides, RunOptions, Scenario};

const SCENARIO: &str = r#"
    rules = "d20"

    [[sweep]]
    stat = "attacker.edge"
    values = ["disadvantage", "none", "advantage"]

    [kill]
    hp = "defender.hp"
"#;

fn main() -> hitcurve::Result<()> {
    let scenario = Scenario::parse(SCENARIO, "edge.toml", &Overrides::default().set("defender.ac", 17))?;
    let results = scenario.run(&RunOptions::default())?;
    for point in 0..results.points() {
        if let Some((edge, attacks)) =
            results.label(point, "attacker.edge").zip(results.value(point, "attacks"))
        {
            println!("{edge}: {attacks:.1} attacks to kill");
        }
    }
    Ok(())
}
