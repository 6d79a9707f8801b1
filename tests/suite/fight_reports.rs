//! What people are shown of fights: charts, tables, the page, `explain`, `rules` and `diff`.

use std::fs;

use serde_json::Value;

use crate::drawn::data_in;
use crate::sandbox::Sandbox;

/// With one hit point each, the attacker wins 2/3 of the fights.
const COIN: &str = "outcomes miss, hit
    input attacker.aim: float = 0.5\ninput defender.hp: int = 1\ninput defender.cloak: text = \"grey\"
    derived edge: float\noutput damage: int
    edge = attacker.aim - 0.5
    if not chance(attacker.aim) { result miss \"wide\" }
    damage = 1\nresult hit";
const DUEL: &str = "trials = 2000\nfight.hp = 'defender.hp'\n";
const DUMMY: &str = "trials = 2000\nfight = { limit = 10, strikes = { defender = 0 } }\n";

/// Runs `x.toml`, and returns the header of the table on the terminal.
fn header(sandbox: &Sandbox, flags: &str) -> String {
    let stdout = sandbox.run(&format!("run x.toml --format svg,html,json {flags}")).exits(0).stdout;
    stdout
        .lines()
        .find(|line| line.starts_with("  "))
        .unwrap()
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
}

fn charts(sandbox: &Sandbox) -> String {
    let files = sandbox.files("reports/x");
    files.keys().filter_map(|name| name.strip_suffix(".svg")).collect::<Vec<_>>().join(" ")
}

/// What the page's tooltips read for the chart with this caption.
fn chart_data(sandbox: &Sandbox, caption: &str) -> Value {
    let page = sandbox.read("reports/x/index.html");
    data_in(page.split("class=\"title\">").find(|rest| rest.starts_with(caption)).unwrap())
}

/// The page from the fighters' table on, with a bar for each run of tags.
fn fighters(sandbox: &Sandbox) -> String {
    let page = sandbox.read("reports/x/index.html");
    let rest = page.split("id=\"fighters\"").nth(1).unwrap().split("<script").next().unwrap();
    let texts = rest.split('<').filter_map(|part| Some(part.split_once('>')?.1.trim()));
    texts.filter(|text| !text.is_empty()).collect::<Vec<_>>().join("|")
}

#[test]
fn a_duel_leads_with_who_wins_and_leaves_out_what_never_happens() {
    let sandbox = Sandbox::with_rules(COIN, DUEL);
    assert_eq!(header(&sandbox, ""), "win lose hp_left defender_hp_left strikes duration damage_total");
    assert_eq!(charts(&sandbox), "defender_hp_left-histogram down hp_left-histogram outcomes reasons");
    let json: Value = serde_json::from_str(&sandbox.read("reports/x/results.json")).unwrap();
    assert_eq!(json["findings"][0], "Win chance is 66.67%.");
    assert_eq!(json["findings"][3], "Mean hit points left is 0.6667.");
    assert_eq!(
        chart_data(&sandbox, "How the fight ends")["panels"][0]["steps"],
        serde_json::json!(["win", "lose"])
    );
    let histogram = sandbox.read("reports/x/hp_left-histogram.svg");
    assert!(histogram.contains("Share of fights") && histogram.contains("33.33% end with none"));
}

#[test]
fn a_draw_is_shown_where_it_happens_and_a_chart_that_names_no_column_agrees() {
    let sweep = "sweep = { stat = 'attacker.aim', values = [0.25, 0.5] }\nfight.first = 'together'\n";
    for chart in ["", "[[chart]]\ntitle = 'How the fight ends'"] {
        let sandbox = Sandbox::with_rules(COIN, &format!("{DUEL}{sweep}{chart}"));
        let header = header(&sandbox, "--method exact");
        assert!(
            header.starts_with("attacker.aim win lose draw hp_left") && header.ends_with(" edge"),
            "{header}"
        );
        let data = chart_data(&sandbox, "How the fight ends");
        assert_eq!(data["series"], serde_json::json!(["win", "lose", "draw"]));
        // Both hit in 1/8 of the rounds, of the 5/8 that end the fight; then in 1/4 of 3/4.
        assert_eq!(data["panels"][0]["values"][2], "20.00%\t33.33%");
    }
}

#[test]
fn the_chance_to_be_down_adds_up_moment_by_moment() {
    let sandbox = Sandbox::with_rules(COIN, &format!("{DUEL}fight.every = 3"));
    let curves = |flags: &str| {
        header(&sandbox, flags);
        let data = chart_data(&sandbox, "Chance that each fighter is down");
        assert_eq!(data["series"], serde_json::json!(["defender is down", "attacker is down"]));
        assert_eq!(data["panels"][0]["steps"].as_array().unwrap()[..3], ["by 0", "by 3", "by 6"]);
        let percents = |curve: &Value| -> Vec<f64> {
            let cells = curve.as_str().unwrap().split('\t').take(2);
            cells.map(|cell| cell.trim_end_matches('%').parse().unwrap()).collect()
        };
        data["panels"][0]["values"].as_array().unwrap().iter().flat_map(percents).collect::<Vec<_>>()
    };
    // A quarter of the fights go on to each next round.
    let expected = [50.0, 62.5, 25.0, 31.25];
    assert_eq!(curves("--method exact"), expected);
    assert_eq!(curves(""), expected);
    crate::sandbox::assert_within(&curves("--method sample"), &expected, 4.0);
}

#[test]
fn two_rosters_meet_in_a_heatmap_with_the_attackers_as_rows() {
    let sweeps = "vars.level = 1\nsweep = [{ table = 'foes.csv', name = 'foe', into = 'defender' },
        { stat = 'vars.level', from = 1, to = 9 }, { table = 'heroes.csv', name = 'hero', into = 'attacker' }]";
    let sandbox = Sandbox::with_rules(COIN, &format!("{DUEL}{sweeps}"));
    sandbox.write("foes.csv", "name,hp\nRat,1\nOgre,2\nDrake,3");
    sandbox.write("heroes.csv", "name,aim,hp\nSquire,0.5,1\nArcher,1,1");
    header(&sandbox, "--method exact");
    assert_eq!(charts(&sandbox), "down hp_left-heatmap hp_left reasons win-heatmap win");
    let heatmap = chart_data(&sandbox, "The attacker");
    assert_eq!(heatmap["series"], serde_json::json!(["Squire", "Archer"]));
    assert_eq!(heatmap["panels"].as_array().unwrap().len(), 3);
    assert_eq!(heatmap["panels"][0]["steps"], serde_json::json!(["Rat", "Ogre", "Drake"]));
    // The archer never misses, and must outlive one blow fewer than the foe has hit points.
    assert_eq!(heatmap["panels"][0]["values"][1], "100%\t50.00%\t25.00%");
}

#[test]
fn a_test_on_a_dummy_leads_with_its_metrics_and_totals() {
    let more = "sweep = { stat = 'attacker.aim', values = [0.5, 0.8] }\nmetrics.dps = 'damage_total / 10'";
    let sandbox = Sandbox::with_rules(COIN, &format!("{DUMMY}{more}"));
    assert_eq!(header(&sandbox, ""), "attacker.aim dps damage_total miss hit edge");
    assert_eq!(charts(&sandbox), "damage_total-histogram damage_total dps reasons");
    assert_eq!(chart_data(&sandbox, "Mean damage total")["panels"][0]["values"][0], "5\t8");
}

#[test]
fn a_foregone_fight_shows_how_long_it_takes() {
    let more = "fight.strikes.defender = 0\nsweep = { stat = 'defender.hp', values = [1, 2] }";
    let sandbox = Sandbox::with_rules(COIN, &format!("{DUEL}{more}"));
    assert_eq!(header(&sandbox, ""), "defender.hp win strikes duration damage_total");
    assert_eq!(charts(&sandbox), "down duration outcomes reasons");
    assert_eq!(chart_data(&sandbox, "Mean duration")["panels"][0]["values"][0], "1\t3");
}

#[test]
fn the_page_sets_the_fighters_side_by_side() {
    let more = "fight.every = { defender = 2 }\ndefender = { hp = 'attacker.hp * 2', cloak = '<b>' }
        sweep = { stat = 'attacker.hp', from = 1, to = 3 }
        build = [{ name = 'Keen', attacker.aim = 0.75 }, { name = 'Plain' }]";
    let sandbox = Sandbox::with_rules(COIN, &format!("{DUEL}{more}"));
    header(&sandbox, "--method exact");
    let page = fighters(&sandbox);
    for row in [
        "|aim|0.5 to 0.75|(by build)|0.5 (default) for Plain|0.5 (default)|",
        "|hp|1 to 3|(swept)|2 to 6|=|attacker.hp * 2|",
        "|cloak|grey (default)|&lt;b&gt;|",
        "|every|1 (default)|for the attacker,|2|for the defender|",
        "|first|attacker (default)|",
    ] {
        assert!(page.contains(row), "no `{row}` in {page}");
    }
}

const STATEFUL: &str = "outcomes hit\ntable blows = \"blows.csv\"\ninput attacker.arm: int = 1
    state attacker.rage: int = 0\noutput damage: int
    attacker.rage += 1\ndamage = attacker.rage * blows[attacker.arm].weight\nresult hit";

fn stateful(scenario: &str) -> Sandbox {
    let sandbox = Sandbox::with_rules(STATEFUL, scenario);
    sandbox.write("blows.csv", "arm,weight\n1,5\n2,7");
    sandbox
}

#[test]
fn only_a_report_without_a_fight_speaks_of_the_first_attack() {
    for (scenario, says_so) in [("trials = 100", true), (DUMMY, false)] {
        let sandbox = stateful(scenario);
        let stdout = sandbox.run("run x.toml --format html").exits(0).stdout;
        let said =
            [stdout, sandbox.read("reports/x/index.html")].map(|text| text.contains("the first attack"));
        assert_eq!(said, [says_so; 2]);
    }
}

#[test]
fn rules_lists_state_and_tables_apart_from_inputs() {
    let stdout = stateful("").run("rules x.rules").exits(0).stdout;
    let sections: Vec<String> = stdout
        .split("\n\n")
        .map(|section| section.split_whitespace().collect::<Vec<_>>().join(" "))
        .collect();
    assert_eq!(sections[1], "Inputs and their defaults attacker.arm = 1 int");
    assert!(sections[2].ends_with("starts attacker.rage = 0 int defender.rage = 0 int"), "{stdout}");
    assert_eq!(sections[3], "Tables blows 2 rows arm, weight");
}

#[test]
fn explain_gives_the_fight_and_then_the_attack() {
    let words = |sandbox: Sandbox| {
        let stdout = sandbox.run("explain x.toml --method exact").exits(0).stdout;
        stdout.split_whitespace().collect::<Vec<_>>().join(" ")
    };
    let duel = words(Sandbox::with_rules(COIN, DUEL));
    assert!(duel.contains("for the attacker win 66.67% lose 33.33% hp_left 0.6667"), "{duel}");
    assert!(duel.contains("miss: wide 50.00%") && duel.contains("damage 0.5 on average"), "{duel}");
    // 5 × (1 + 2 + … + 10)
    let dummy = words(stateful(DUMMY));
    assert!(dummy.contains("for the attacker damage_total 275 on average"), "{dummy}");
    assert!(dummy.contains("damage = 5 ") && dummy.contains("damage 27.5 on average"), "{dummy}");
}

#[test]
fn diff_tells_a_change_of_a_fight_from_noise_with_or_without_the_manifest() {
    let scenario = "rules = 'd20'\ntrials = 500\nfight.hp = 'defender.hp'
        sweep = { stat = 'attacker.hp', from = 1, to = 41, step = 4 }";
    let sandbox = Sandbox::with(&[("x.toml", scenario)]);
    let runs = [
        ("old", "--method sample"),
        ("seed", "--method sample --seed 1"),
        ("both", "--seed 2"),
        ("exact", "--method exact"),
        ("buffed", "--method exact --set attacker.damage_bonus=5"),
    ];
    for (folder, flags) in runs {
        sandbox.run(&format!("run x.toml --format csv --out {folder} {flags}")).exits(0);
    }
    let compare = || {
        for pair in ["old seed", "old both", "old exact", "exact both"] {
            sandbox.run(&format!("diff {pair}")).exits(0);
        }
        sandbox.run("diff old buffed").exits(1);
        sandbox.run("diff exact buffed").exits(1).stdout
    };
    let with_manifest = compare();
    for (folder, _) in runs {
        fs::remove_file(sandbox.path(&format!("{folder}/x/.hitcurve"))).unwrap();
    }
    assert_eq!(compare(), with_manifest);
}

#[test]
fn diff_without_a_manifest_reads_a_mean_for_each_attack_as_no_share() {
    for (outputs, aim, row) in [
        ("", "1", "| damage | 0.5 | 1 | +0.5 |"),
        ("outputs = ['damage']", "0.75", "| damage | 1.5 | 2.25 | +0.75 |"),
    ] {
        let rules = if outputs.is_empty() { COIN.into() } else { COIN.replace("damage = 1", "damage = 3") };
        let sandbox = Sandbox::with_rules(&rules, &format!("{DUMMY}{outputs}"));
        sandbox.run("run x.toml --format csv --out old").exits(0);
        sandbox.run(&format!("run x.toml --format csv --out new --set attacker.aim={aim}")).exits(0);
        for folder in ["old", "new"] {
            fs::remove_file(sandbox.path(&format!("{folder}/x/.hitcurve"))).unwrap();
        }
        sandbox.run("diff old new").exits(1).prints(row).prints("| hit | 50.00% |");
    }
}

#[test]
fn diff_passes_over_a_mean_whose_condition_one_sample_never_met() {
    let sandbox = Sandbox::new();
    let header = "trials,quick,quick_low,quick_high\n";
    sandbox.write("old/results.csv", format!("{header}100,,,\n"));
    sandbox.write("new/results.csv", format!("{header}100,5,3,7\n"));
    sandbox.write("solved/results.csv", format!("{header}0,,,\n"));
    sandbox.run("diff old new").exits(0);
    sandbox.run("diff solved new").exits(1);
}

/// Each attack takes `attacker.power` off five hit points.
fn blows(stats: &str) -> Sandbox {
    let rules = "outcomes hit\ninput attacker.power: int = 0\noutput damage: int\ndamage = attacker.power\nresult hit";
    Sandbox::with_rules(rules, &format!("method = 'sample'\ntrials = 5000\nfight.hp = 5\n{stats}"))
}

#[test]
fn the_heading_counts_only_the_fights_that_were_played() {
    for (powers, heading) in [
        ("[0]", " 1,024 fights a point, seed"),
        ("[1, 0]", " 5,000 fights a point (only 1,024 fights where most are undecided), seed"),
        ("[1, 2]", " 5,000 fights a point, seed"),
    ] {
        let sandbox = blows(&format!("sweep = {{ stat = 'attacker.power', values = {powers} }}"));
        sandbox.run("run x.toml --format csv").exits(0).prints(heading);
    }
}

#[test]
fn a_fight_in_which_no_attack_does_damage_is_told_so() {
    let harmless = "no attack does any damage";
    blows("").run("run x.toml --format csv").exits(0).warns(harmless);
    let ran = blows("attacker.power = 1\nfight.down = 'false'").run("run x.toml --format csv").exits(0);
    assert!(!ran.warns("its `strikes` or a `limit`").stderr.contains(harmless));
}
