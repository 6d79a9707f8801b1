//! What charts and tables show, held against what the run found.

use crate::sandbox::Sandbox;

#[test]
fn a_part_of_a_whole_reads_in_percent_and_a_ratio_does_not() {
    // d20's defaults miss 45%, hit 50% and crit 5% of the time.
    let cases = [
        ("hit / crit", "10"),
        ("hit / (1 - hit)", "1"),
        ("crit / (hit + crit)", "9.09%"),
        ("crit / (1 - miss)", "9.09%"),
        ("hit / lands", "90.91%"),
        ("lands / crit", "11"),
    ];
    for (formula, shown) in cases {
        let scenario = format!("rules = 'd20'\nmetrics = {{ lands = 'hit + crit', asked = '{formula}' }}");
        let ran = Sandbox::with(&[("x.toml", &scenario)]).run("explain x.toml --method exact").exits(0);
        let line = ran.stdout.lines().find(|line| line.contains("asked")).unwrap();
        assert_eq!(line.split_whitespace().last(), Some(shown), "{formula}");
    }
}

#[test]
fn the_note_on_kills_is_on_the_charts_that_rest_on_one() {
    let scenario = "rules = 'd20'\nkill.hp = 20\nsweep = { stat = 'defender.ac', from = 10, to = 12 }
        metrics = { skill_gap = 'hit - miss', seconds = '6 * attacks', minutes = 'seconds / 60' }";
    let sandbox = Sandbox::with(&[("x.toml", scenario)]);
    sandbox.run("run x.toml --format svg --method exact").exits(0);
    let has_note = |chart: &str| sandbox.read(&format!("reports/x/{chart}.svg")).contains("independent");
    assert_eq!(["skill_gap", "damage", "attacks", "minutes"].map(has_note), [false, false, true, true]);
}

#[test]
fn no_chart_takes_a_name_that_windows_keeps_for_a_device() {
    let scenario = "rules = 'd20'\nsweep = { stat = 'defender.ac', from = 10, to = 12 }
        metrics = { con = 'damage', AUX = 'damage', com1 = 'damage', combo = 'damage' }";
    let sandbox = Sandbox::with(&[("x.toml", scenario)]);
    sandbox.run("run x.toml --format svg --method exact").exits(0);
    let files = sandbox.files("reports/x");
    assert!(
        ["con-chart", "AUX-chart", "com1-chart", "combo"]
            .iter()
            .all(|stem| files.contains_key(&format!("{stem}.svg")))
    );
    assert!(["con", "AUX", "com1"].iter().all(|stem| !files.contains_key(&format!("{stem}.svg"))));
}
