//! Fights that the random programs once found to go wrong, each with its right answer.

use crate::sandbox::{Sandbox, assert_exact};

fn with_float_damage(bounds: &str, fight: &str) -> Sandbox {
    let rules = format!(
        "outcomes hit\ninput defender.hp: int = 2 in {bounds}\noutput damage: float\ndamage = 0.75\nresult hit"
    );
    Sandbox::with_rules(&rules, &format!("trials = 100\n[fight]\nhp = 'defender.hp'\n{fight}"))
}

#[test]
fn an_int_stat_is_within_its_bounds_if_its_hit_points_round_up_to_them() {
    // 2, 1.25, 0.5, and down.
    let results = with_float_damage("1 to 9", "").results("");
    assert_exact(&[results.first("strikes"), results.first("strikes_exact")], &[3.0, 3.0]);
    // -0.25 is seen as 0, so it takes one more.
    let results = with_float_damage("0 to 9", "down = 'defender.hp < 0'").results("");
    assert_exact(&[results.first("strikes"), results.first("strikes_exact")], &[4.0, 4.0]);
    with_float_damage("0 to 9", "down = 'defender.hp < -1'")
        .run("run x.toml")
        .refuses(&["past its bounds of 0 to 9"]);
}

#[test]
fn every_is_not_read_after_the_last_strike() {
    let rules = "outcomes hit\nstate attacker.arrows: int = 3\nattacker.arrows -= 1\nresult hit";
    let scenario = "trials = 100\n[fight]\nevery = '2 / attacker.arrows'\nstrikes = 3";
    let results = Sandbox::with_rules(rules, scenario).results("");
    assert_exact(&[results.first("duration"), results.first("duration_exact")], &[1.0 + 2.0; 2]);
}
