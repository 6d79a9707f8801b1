//! ModDamage configs. The expected values are those of the plugin's wiki page, and of its parser where the two differ.

mod faults;
mod routines;
mod secrets;
mod yaml;

use crate::sandbox::{Sandbox, assert_exact};

const AXES: &str =
    "Aliases:\n  Material:\n    axe: ['WOOD_AXE', 'STONE_AXE', 'IRON_AXE', 'GOLD_AXE', 'DIAMOND_AXE']\n";

fn file_name(config: &str) -> &'static str {
    if config.starts_with("on ") { "config.mdscript" } else { "config.yml" }
}

fn with_config(config: &str) -> Sandbox {
    let file = file_name(config);
    Sandbox::with(&[(file, config), ("x.toml", &format!("rules = '{file}'\ntrials = 20_000"))])
}

fn flags(start: f64, scene: &str) -> String {
    scene
        .split_whitespace()
        .fold(format!("--set context.value={start}"), |flags, setting| format!("{flags} --set {setting}"))
}

/// Holds the exact distribution against `expected`, whose repeats make a value likelier.
#[track_caller]
fn assert_yields(config: &str, start: f64, scene: &str, expected: &[f64]) {
    println!("{config}\n{scene}");
    let sandbox = with_config(config);
    sandbox.results(&flags(start, scene));
    let runs =
        expected.chunk_by(|a, b| a == b).flat_map(|run| [run[0], run.len() as f64 / expected.len() as f64]);
    assert_exact(
        &sandbox.distribution().into_iter().flat_map(|(value, chance)| [value, chance]).collect::<Vec<_>>(),
        &runs.collect::<Vec<_>>(),
    );
}

fn damage(routines: &[&str]) -> String {
    routines.iter().fold("Damage:\n".into(), |config, routine| format!("{config}  - {routine}\n"))
}
