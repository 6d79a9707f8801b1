//! `hitcurve new --example`.

use std::fs;
use std::path::{Path, PathBuf};

use crate::sandbox::{Sandbox, in_project};

fn scenarios_in(folder: &Path) -> Vec<PathBuf> {
    let mut found = Vec::new();
    for path in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(scenarios_in(&path));
        } else if path.extension().is_some_and(|extension| extension == "toml") {
            found.push(path);
        }
    }
    found
}

#[test]
fn every_shipped_scenario_is_offered_and_checks_once_copied() {
    let scenarios = scenarios_in(&in_project("scenarios"));
    assert!(!scenarios.is_empty());
    for scenario in scenarios {
        let name = scenario.file_stem().unwrap().to_str().unwrap();
        let sandbox = Sandbox::new();
        sandbox.run("new --help").exits(0).prints(name);
        sandbox.run(&format!("new mine/x --example {name}")).exits(0);
        assert_eq!(sandbox.read("mine/x.toml"), fs::read_to_string(&scenario).unwrap());
        sandbox.run("check mine/x.toml --trials 1000").exits(0);
    }
}

#[test]
fn examples_share_a_table_but_replace_nothing() {
    let sandbox = Sandbox::new();
    sandbox.run("new a --example remixed-bestiary").exits(0).prints("remixed-mobs.csv");
    sandbox.run("new b --example remixed-weapons").exits(0);
    sandbox.run("new a --example d20-advantage").refuses(&["a.toml exists"]);
    sandbox.write("tables/remixed-mobs.csv", "mine");
    sandbox.run("new c --example remixed-bestiary").refuses(&["remixed-mobs.csv exists"]);
    assert_eq!(sandbox.read("tables/remixed-mobs.csv"), "mine");
    assert!(!sandbox.path("c.toml").exists());
}

#[test]
fn an_unknown_example_gets_the_list() {
    Sandbox::new().run("new a --example remixed-bestary").refuses(&["remixed-bestiary", "d20-advantage"]);
}
