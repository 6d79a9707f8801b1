//! Times, totals, and stats as a fight begins and ends.

use crate::sandbox::{Sandbox, assert_within};

const SWORDS: &str =
    "outcomes hit\ninput attacker.speed: float = 1\ninput defender.hp: int = 30\noutput damage: int
    damage = d6\nresult hit\nfight hp = defender.hp";

#[test]
fn times_tie_only_to_rounding() {
    for every in ["10", "'10 + 0 * damage + min(damage, 0)'", "'10 + (damage div 7)'"] {
        let scenario = format!(
            "attacker.speed = 333\ndefender.speed = 334\nfight = {{ start = '1 / attacker.speed', every = {every} }}"
        );
        let results = Sandbox::with_rules(SWORDS, &scenario).results("");
        assert_within(&results.numbers("win_exact"), &[0.4024], 0.00005);
    }
    // The attacker's 1,701st blow and the defender's 101st are both due at 100, and a tie goes to `first`.
    let rules = "outcomes hit\noutput damage: int\ndamage = 1\nresult hit";
    for (first, win) in [("attacker", 1.0), ("defender", 0.0)] {
        let scenario = format!(
            "[fight]\nhp = {{ attacker = 101, defender = 1701 }}\nevery = {{ attacker = '1 / 17', defender = 1 }}\nfirst = '{first}'"
        );
        let results = Sandbox::with_rules(rules, &scenario).results("--trials 100");
        assert_eq!(["win", "win_exact"].map(|column| results.first(column)), [win; 2]);
    }
}

#[test]
fn a_total_of_fractions_has_no_dust() {
    for (blow, blows, total) in
        [("0.2", 50, "10"), ("10 / 3", 3, "10"), ("100.1", 5000, "500500"), ("1e-13", 10, "0.99e-12")]
    {
        let rules = format!("outcomes hit\noutput damage: float\ndamage = {blow}\nresult hit");
        let scenario = format!(
            "fight.strikes = {{ attacker = {blows}, defender = 0 }}\nmetrics.full = 'share(damage_total >= {total})'"
        );
        for method in ["exact", "sample"] {
            let results =
                Sandbox::with_rules(&rules, &scenario).results(&format!("--trials 100 --method {method}"));
            assert_eq!(results.first("full"), 1.0, "{blow} by {method}");
        }
    }
}
