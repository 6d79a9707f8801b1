//! Each of our parsers, fed mutated and random text: it may refuse, but it never panics, and
//! what it accepts gets a sample and an exact answer that agree.

use std::fs;

use hitcurve::{Format, Overrides, Results, RunOptions, Scenario};
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::sandbox::{Sandbox, in_project};

const SCRAPS: [&str; 40] = [
    "",
    "0",
    "-1",
    "0.5",
    "1e308",
    "9223372036854775807",
    "-9223372036854775808",
    "nan",
    "é",
    "𝄞",
    "\0",
    "\u{feff}",
    "\n",
    "\r",
    "\t",
    " ",
    "\"",
    "'",
    "(",
    ")",
    "{",
    "}",
    "[",
    "]",
    ",",
    ";",
    ":",
    ".",
    "=",
    "-",
    "*",
    "^",
    "%",
    "#",
    "_",
    "&",
    "$",
    "d6",
    "if",
    "else",
];

fn mutated(text: &str, rng: &mut Xoshiro256PlusPlus) -> String {
    let is_break = |a: &char, b: &char| a.is_alphanumeric() && b.is_alphanumeric();
    let words: Vec<String> =
        text.chars().collect::<Vec<_>>().chunk_by(is_break).map(String::from_iter).collect();
    let scrap = |rng: &mut Xoshiro256PlusPlus| {
        if rng.random() {
            SCRAPS.choose(rng).unwrap().to_string()
        } else {
            words.choose(rng).unwrap().clone()
        }
    };
    if rng.random_ratio(1, 10) {
        return (0..rng.random_range(0..40)).map(|_| scrap(rng)).collect();
    }
    let mut changed = words.clone();
    for _ in 0..rng.random_range(1..3) {
        let numbers: Vec<usize> =
            (0..changed.len()).filter(|&at| changed[at].parse::<u32>().is_ok()).collect();
        let at = rng.random_range(0..changed.len());
        match (rng.random_range(0..8), numbers.choose(rng)) {
            (0, _) => changed.truncate(at + 1),
            (1 | 2, _) => changed.insert(at, scrap(rng)),
            (3..6, Some(&number)) => changed[number] = SCRAPS[rng.random_range(1..7)].into(),
            _ => changed[at] = scrap(rng),
        }
    }
    changed.concat()
}

/// Runs `scenario` with `file` mutated. `HITCURVE_MUTATIONS` asks for more cases.
fn survives(file: &str, originals: &[String], scenario: &str) {
    survives_within(file, originals, scenario, |text| text);
}

/// `frame` makes the file of the mutated text.
fn survives_within(file: &str, originals: &[String], scenario: &str, frame: fn(String) -> String) {
    let cases = std::env::var("HITCURVE_MUTATIONS").map_or(400, |cases| cases.parse().unwrap());
    let (sandbox, mut ran) = (Sandbox::with(&[("x.toml", scenario)]), 0);
    for seed in 0..cases {
        let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
        let text = frame(mutated(originals.choose(&mut rng).unwrap(), &mut rng));
        sandbox.write(file, &text);
        let run = || {
            let scenario = Scenario::load_with(sandbox.path("x.toml"), &Overrides::default().trials(2048))?;
            scenario.warnings();
            let formats = if seed % 4 == 0 { &[Format::Csv, Format::Html, Format::Json][..] } else { &[] };
            let results = scenario.run(&RunOptions::default().threads(1))?;
            assert_agreement(&results);
            results.write(sandbox.path("reports"), formats)
        };
        let outcome = std::panic::catch_unwind(|| run().map_err(|error| error.to_string()));
        ran += u64::from(outcome.unwrap_or_else(|_| panic!("seed {seed}:\n{text}")).is_ok());
    }
    assert!(ran > cases / 50 && ran < cases, "{ran} of {cases} ran");
}

/// A mutation may break an `[[expect]]`, but nothing else may keep a run from passing.
fn assert_agreement(results: &Results<'_>) {
    if results.passed() {
        return;
    }
    let sandbox = Sandbox::new();
    results.write(sandbox.path("reports"), &[Format::Json]).unwrap();
    let report: serde_json::Value = serde_json::from_str(&sandbox.read("reports/x/results.json")).unwrap();
    assert_eq!(report["agreement"]["agrees"], true, "sample and exact answer disagree");
    assert!(report["expectations"].as_array().unwrap().iter().any(|expectation| expectation["failed"] != 0));
}

fn shipped(paths: &[&str]) -> Vec<String> {
    paths.iter().map(|path| fs::read_to_string(in_project(path)).unwrap()).collect()
}

#[test]
fn rules() {
    let rules = ["d20", "elin", "osrs", "remixed-dungeon", "wow-classic"]
        .map(|name| format!("scenarios/rules/{name}.rules"));
    survives("x.rules", &shipped(&rules.each_ref().map(String::as_str)), "rules = 'x.rules'\nkill.hp = 20");
}

#[test]
fn scenarios() {
    survives(
        "x.toml",
        &shipped(&["tests/released/1/everything.toml"])
            .iter()
            .map(|text| without_files(text))
            .collect::<Vec<_>>(),
        "",
    );
}

fn without_files(scenario: &str) -> String {
    let folder = in_project("tests/released/1");
    scenario
        .replace("\"house.rules\"", &format!("'{}/house.rules'", folder.display()))
        .replace("\"rings.csv\"", &format!("'{}/rings.csv'", folder.display()))
}

#[test]
fn tables() {
    let scenario = "rules = 'd20'\nmetrics.m = 'mobs.dr'\n[[sweep]]\ntable = 'mobs.csv'\ninto = 'defender'";
    survives(
        "mobs.csv",
        &[
            "Title\nname,ac,hp,dr\nRat,12,\"1,000\",1.5\n\nOgre,15,,2\n".into(),
            "name;ac;dr\r\nRat;12;1,5\r\n".into(),
        ],
        scenario,
    );
}

#[test]
fn json_tables() {
    let scenario =
        "rules = 'd20'\nmetrics.m = 'mobs.skills_dr'\n[[sweep]]\ntable = 'mobs.json'\ninto = 'defender'";
    let originals = [
        r#"[{"name": "Rat", "ac": 12, "skills": {"dr": 1.5}, "tags": ["a", 1]}, {"name": "Ogre", "hp": null, "skills": {"dr": 2}}]"#,
        r#"{"version": 1, "mobs": {"R\u00e2t": {"ac": 12, "skills": {"dr": 1}}, "Ogre": {"ac": "15", "skills": {"dr": 2e0}}}}"#,
    ];
    survives("mobs.json", &originals.map(String::from), scenario);
}

#[test]
fn dice_text() {
    let scenario = "rules = 'd20'\nmetrics.m = 'mean(arms.hurt)'\nattacker.weapon = 'arms.hurt'\n[[sweep]]\ntable = 'arms.csv'";
    let texts = ["2d6+1", "1 D 8 + 1d6 - 1", "3-7", "2 to 12", "59 (7d10 + 21)", "d% − d4", "1d8 (1d10)"];
    survives_within("arms.csv", &texts.map(String::from), scenario, |text| {
        format!("name,hurt\nAxe,\"{}\"", text.replace('"', "\"\""))
    });
}

#[test]
fn lookup_tables() {
    let scenario = "rules = 'd20'\ntables.t = 't.csv'\nattacker.weapon = 't[4].hurt'\nmetrics.m = 'share(damage > t[damage, 2])'";
    let table = "roll,hurt,1-3\n<1,2,0\n1 to 3,d4,1\n4,2d6+1,2\n5-9,3-7,3\n10+,1,4\n";
    survives("t.csv", &[table.into()], scenario);
}

#[test]
fn yaml_configs() {
    survives(
        "config.yml",
        &shipped(&["scenarios/moddamage/config.yml"]),
        "rules = 'config.yml'\ncontext.value = 5",
    );
}

#[test]
fn scripts() {
    survives(
        "config.mdscript",
        &shipped(&["tests/released/1/config.mdscript"]),
        "rules = 'config.mdscript'\ncontext.value = 5",
    );
}
