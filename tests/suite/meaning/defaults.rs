//! What a stat is where the scenario does not set it.

use crate::sandbox::{Sandbox, assert_exact, in_project, results_of};

#[test]
fn rules_can_refuse_inputs_that_make_no_sense() {
    let rules = "outcomes hit\ninput attacker.arms: int = 2\nlet fail = attacker.arms > 2
        if fail { fail \"nobody has so many\" }\nresult hit";
    let sandbox = Sandbox::with_rules(rules, "");
    sandbox.run("check x.toml").exits(0);
    sandbox.run("check x.toml --set attacker.arms=3").refuses(&["nobody has so many", "x.rules:4"]);
}
