//! What a report says of how its numbers came about.

use crate::sandbox::Sandbox;

/// On the terminal and on the page.
#[track_caller]
fn says(sandbox: &Sandbox, flags: &str, sentence: &str) {
    sandbox.run(&format!("run x.toml --format html,csv {flags}")).exits(0).prints(sentence);
    assert!(sandbox.read("reports/x/index.html").contains(sentence), "the page lacks `{sentence}`");
}

#[test]
fn the_defaults_that_fighters_got_are_named() {
    let sandbox = Sandbox::with(&[("x.toml", "rules = 'd20'\ntrials = 100\ndefender.hp = 200\n[fight]")]);
    says(&sandbox, "", "defaults: attacker.hp = 30, ");
    let ran =
        sandbox.run("run x.toml --format csv").prints("defender.ac = 15").prints("defender.weapon = 1d8+3");
    assert!(!ran.stdout.contains("defender.hp ="));
}

#[test]
fn the_share_of_attacks_that_heal_is_given() {
    let rules = "outcomes miss, hit\ninput defender.armour: int = 6\noutput damage: int\n\
        if chance(0.2) { result miss }\ndamage = d12 - defender.armour\nresult hit";
    // Four attacks in five land, and five faces of twelve lie below 6.
    for section in ["[kill]\nhp = 30", "[fight]\nhp = 30\nstrikes = 5\n[attacker]\narmour = 0"] {
        says(&Sandbox::with_rules(rules, section), "", "below 0 in 33.3");
    }
    let of_defender = Sandbox::with_rules(rules, "defender.armour = 0\n[fight]\nhp = 30\nstrikes = 5");
    says(&of_defender, "", "below 0 in 33.3");
    let clamped =
        Sandbox::with_rules(&rules.replace("d12 - defender.armour", "max(0, d12 - 6)"), "kill.hp = 30");
    assert!(!clamped.run("run x.toml --format csv").exits(0).stdout.contains("heal"));
}

#[test]
fn the_share_of_fights_that_are_cut_off_is_given() {
    let rules = "outcomes hit\noutput damage: int\nif chance(0.0001) { damage = 1 }\nresult hit";
    let sandbox = Sandbox::with_rules(rules, "trials = 1000\n[fight]\nhp = 1\nstrikes.defender = 0");
    // 0.9999 to the power of 10,000
    says(&sandbox, "", "36.79% of fights are cut off after 10,000 attacks");
}

#[test]
fn precision_goes_on_for_outputs_and_the_heading_says_how_far_it_got() {
    let rules = |damage: &str| format!("outcomes hit\noutput damage: float\ndamage = {damage}\nresult hit");
    let wide = Sandbox::with_rules(&rules("uniform(0, 100)"), "precision = 0.01");
    // An outcome of 50% needs (1.96 / 0.02)² trials, which give this mean 1.96 × 28.87 / 98.
    says(&wide, "", "chances sampled to ±0.01, mean damage to ±0.58");
    assert_eq!(wide.table("results").first("trials"), 9604.0);

    let narrow = Sandbox::with_rules(&rules("uniform(0, 1)"), "precision = 0.01");
    says(&narrow, "", "rules, sampled to ±0.01, seed");
    let results = narrow.table("results");
    assert!(
        results.first("damage_high") - results.first("damage") <= 0.01 && results.first("trials") < 9604.0
    );
}

#[test]
fn diff_finds_the_legend_in_a_fresh_clone() {
    // By its name alone, this metric would pass for a share.
    let scenario = "rules = 'd20'\nmethod = 'exact'\nmetrics.kill_within_reach = 'damage / 10'";
    let sandbox = Sandbox::with(&[("x.toml", scenario)]);
    for (out, armour) in [("old", 15), ("new", 10)] {
        sandbox.run(&format!("run x.toml --format csv --out {out} --set defender.ac={armour}")).exits(0);
    }
    let diff = || sandbox.run("diff old new").exits(1).stdout;
    let with_manifests = diff();
    let remove = |file: &str| {
        ["old", "new"].map(|out| std::fs::remove_file(sandbox.path(&format!("{out}/x/{file}"))).unwrap())
    };
    remove(".hitcurve");
    assert_eq!(diff(), with_manifests);
    remove("legend.csv");
    assert_ne!(diff(), with_manifests);
}

#[test]
fn a_script_may_set_with_a_sign() {
    for (line, damage) in [
        ("set.damage = 7", 7.0),
        ("set damage to 2 * 4", 8.0),
        ("Set.damage *= 1 + 2", 12.0),
        ("set damage -= 1", 3.0),
    ] {
        let script = format!("on Damage\n    set.damage: 4\n    {line}");
        let sandbox = Sandbox::with(&[("x.toml", "rules = 'c.mdscript'"), ("c.mdscript", &script)]);
        assert_eq!(sandbox.results("--method exact").numbers("value"), [damage], "{line}");
    }
}
