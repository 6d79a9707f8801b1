//! What the findings lead with, and what they point out.

use serde_json::Value;

use crate::drawn::strings;
use crate::sandbox::Sandbox;

#[track_caller]
fn findings(sandbox: &Sandbox, flags: &str) -> Vec<String> {
    sandbox.run(&format!("run x.toml --format json {flags}")).exits(0);
    let json: Value = serde_json::from_str(&sandbox.read("reports/x/results.json")).unwrap();
    strings(&json["findings"]).into_iter().map(str::to_owned).collect()
}

#[test]
fn findings_lead_with_what_is_asked_and_never_with_what_is_constant() {
    // The damage bonus moves no outcome.
    let sweep =
        "rules = 'd20'\ntrials = 2000\nsweep = { stat = 'attacker.damage_bonus', from = 0, to = 9 }\n";
    for (question, lead) in [
        ("", "Mean damage runs from"),
        ("kill.hp = 30", "Attacks to kill runs from"),
        ("kill.hp = 30\nmetrics = { lands = 'hit + crit', dps = 'damage / 6' }", "Dps runs from"),
        ("kill.hp = 30\nexpect.that = 'miss < 60% and damage_p95 < 100'", "Damage p95 runs from"),
        (
            "kill.hp = 30\nexpect.that = 'max(damage over attacker.damage_bonus) < 100'",
            "Mean damage runs from",
        ),
        ("metrics.landed = 'mean(hit + crit over attacker.damage_bonus)'", "Landed is 5"),
    ] {
        let sandbox = Sandbox::with(&[("x.toml", &format!("{sweep}{question}"))]);
        let exact = findings(&sandbox, "--method exact");
        assert!(exact[0].starts_with(lead) && exact.last().unwrap().ends_with("throughout."), "{exact:?}");
    }
    let sampled = findings(&Sandbox::with(&[("x.toml", sweep)]), "--method sample");
    assert!(
        sampled[0].starts_with("Mean damage") && sampled[1].ends_with("may be noise alone."),
        "{sampled:?}"
    );
}
