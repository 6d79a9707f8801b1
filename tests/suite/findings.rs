//! What the findings lead with, and what they point out.

use serde_json::Value;

use crate::drawn::strings;
use crate::sandbox::Sandbox;
use crate::thinning::{patch, table};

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
        ("kill.hp = 30\nmetrics = { lands = 'hit + crit', dps = 'damage / 6' }", "DPS runs from"),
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

/// What is said to stand out among mobs that take these amounts, give or take `attacker.extra`.
fn outliers(amounts: &[f64], more: &str) -> Vec<String> {
    let rules = "outcomes hit\ninput attacker.extra: float = 0.0\ninput defender.takes: float = 0.0
        output damage: float\ndamage = defender.takes + attacker.extra\nresult hit";
    let sandbox =
        Sandbox::with_rules(rules, &format!("[[sweep]]\ntable = 'mob.csv'\ninto = 'defender'\n{more}"));
    sandbox.write("mob.csv", table("M", "takes", amounts.len(), |row| amounts[row].to_string()));
    findings(&sandbox, "--method exact")
        .into_iter()
        .filter(|sentence| sentence.contains(" out in "))
        .collect()
}

#[test]
fn an_outlier_is_past_three_and_a_half_robust_deviations() {
    // The median is 10 and the median deviation 1, so the bounds are 10 ± 5.19.
    let with = |last: f64| outliers(&[8.0, 9.0, 9.0, 10.0, 10.0, 11.0, last], "");
    assert_eq!(with(15.3), ["M6 (15.3) stands out in mean damage: the median is 10."]);
    assert!(with(15.1).is_empty());
    // A mean and a standard deviation would let each of these two hide the other.
    let extra = "[[sweep]]\nstat = 'attacker.extra'\nvalues = [0, 2]";
    assert_eq!(
        outliers(&[90.0, 8.0, 9.0, 10.0, 11.0, 9.0, 99.0], extra),
        ["M6 (100) and M0 (91) stand out in mean damage, averaged over attacker extra: the median is 11."]
    );
}

#[test]
fn a_trifle_a_short_list_and_a_second_group_are_no_outliers() {
    assert_eq!(outliers(&[10.0, 10.0, 10.0, 10.0, 10.0, 12.0], "").len(), 1);
    assert!(outliers(&[10.0, 10.0, 10.0, 10.0, 10.0, 10.5], "").is_empty());
    assert!(outliers(&[10.0, 10.5, 11.0, 90.0], "").is_empty());
    assert!(outliers(&[10.0, 10.1, 10.2, 10.3, 90.0, 91.0, 92.0], "").is_empty());
}

#[test]
fn noise_makes_no_outlier() {
    // Of 300 mobs that are alike, most see no hit in a small sample, and a few see one or two.
    let rules = "outcomes miss, hit\ninput defender.odds: int = 1\ninput attacker.edge: int = 0
        if below(defender.odds) <= attacker.edge { result hit }\nresult miss";
    let sweeps = "sweep = [{ table = 'mob.csv', into = 'defender' }]\nmetrics.rate = 'hit'\ntrials = 200";
    let sandbox = Sandbox::with_rules(rules, sweeps);
    sandbox.write("mob.csv", table("M", "odds", 300, |row| if row == 9 { "2" } else { "1000" }.into()));
    let said = findings(&sandbox, "--method sample");
    assert!(said[1].starts_with("M9 (") && said[1].contains(") stands out"), "{said:?}");
}

#[test]
fn the_terminal_names_what_a_patch_moved() {
    let moved = "M37 (-25 pp), M23 (+20 pp) and M7 (-15 pp) stand out in the change in hit chance: the median is 0 pp.";
    patch(40, "").run("run x.toml --method exact --format csv").exits(0).prints(moved);
}

#[test]
fn the_words_say_when_their_test_is_stricter_than_the_tables() {
    // A gap of 5 points is 3.5 standard errors in 2,500 trials, 14 in 40,000, and 0.3 in 20.
    let scenario =
        "rules = 'd20'\ncompare.by = 'hit'\nbuild = [{ name = 'A' }, { name = 'B', attacker.bonus = 6 }]";
    let sandbox = Sandbox::with(&[("x.toml", scenario)]);
    for (trials, verdict, lead, explains) in [
        (2500, "better", "too close to call", true),
        (40_000, "better", "B is ahead", false),
        (20, "too close to call", "too close to call", false),
    ] {
        let ran =
            sandbox.run(&format!("run x.toml --format csv --method sample --trials {trials}")).prints(lead);
        assert_eq!(sandbox.table("compare").texts("verdict")[1], verdict);
        assert_eq!(ran.stdout.contains("stricter test than the table's"), explains, "{}", ran.stdout);
    }
}

#[test]
fn a_lone_contender_is_ahead_of_nobody() {
    let said = findings(&patch(3, ""), "--method exact --set build=Next");
    assert_eq!(said[0], "Next is the only contender, so there is nothing to compare.");
    assert!(!said.concat().contains("ahead"), "{said:?}");
}

#[test]
fn a_name_with_a_comma_reads_as_one() {
    let sandbox = patch(3, "");
    sandbox.write("mobs.csv", "name,ac,moved\n\"Skeleton, Archer\",18,1\nWisp,12,1\nRat,12,-1");
    let said = findings(&sandbox, "--method exact");
    assert_eq!(
        said[0],
        "By hit chance, Live is ahead for “Skeleton, Archer” and Wisp; Next is ahead for Rat."
    );
    assert!(said[1].contains("(“Skeleton, Archer”, Next)"), "{said:?}");
}
