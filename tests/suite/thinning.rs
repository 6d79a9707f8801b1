//! What charts and tables keep where not all fits.

use crate::drawn::{Drawn, chart_names, draw};
use crate::page_inputs;
use crate::sandbox::Sandbox;

/// A table of `count` rows named `{name}0` and so on, with these columns.
pub fn table(name: &str, columns: &str, count: usize, cells: impl Fn(usize) -> String) -> String {
    let rows: String = (0..count).map(|row| format!("{name}{row},{}\n", cells(row))).collect();
    format!("name,{columns}\n{rows}")
}

/// Two builds against so many mobs. The patch moves the armour of three by 3, -4 and 5, and each point is 5%.
pub fn patch(mobs: usize, more: &str) -> Sandbox {
    let scenario = format!(
        "rules = 'd20'\nsweep = {{ table = 'mobs.csv', name = 'mob' }}\ncompare.by = 'hit'
         build = [{{ name = 'Live', defender.ac = 'mob.ac' }}, {{ name = 'Next', defender.ac = 'mob.ac + mob.moved' }}]\n{more}"
    );
    let cells = |row: usize| match row {
        7 => "14,3".into(),
        23 => "14,-4".into(),
        37 => "14,5".into(),
        _ => format!("{},0", 10 + row % 9),
    };
    Sandbox::with(&[("x.toml", &scenario), ("mobs.csv", &table("M", "ac,moved", mobs, cells))])
}

#[test]
fn too_many_builds_keep_the_baseline_the_winner_and_the_worst_wherever_they_stand() {
    for winner in [3, 16, 28] {
        let bonus = |row: usize| {
            if row == winner {
                40
            } else if row == 21 {
                0
            } else {
                10 + row % 5
            }
        };
        let builds: String = (0..30)
            .map(|row| format!("[[build]]\nname = 'B{row}'\nattacker.damage_bonus = {}\n", bonus(row)))
            .collect();
        let scenario = format!(
            "rules = 'd20'\ncompare.by = 'damage'\nsweep = {{ stat = 'defender.ac', from = 10, to = 20 }}\n{builds}"
        );
        let sandbox = Sandbox::with(&[("x.toml", &scenario)]);
        let stdout = draw(&sandbox, "--method exact");
        let winner = format!("B{winner}");
        for name in ["compare", "damage"] {
            let chart = Drawn::named(&sandbox, name);
            assert_eq!(chart.series()[..2], ["B0", winner.as_str()]);
            assert!(chart.series().contains(&"B21") && chart.says("12 of 30 steps of build (the baseline,"));
        }
        assert!(Drawn::named(&sandbox, "damage-histogram").says(&format!("{winner}:")));
        assert!(stdout.lines().any(|line| line.starts_with(&format!("  {winner} "))), "{stdout}");
    }
}

#[test]
fn a_leader_at_one_step_alone_is_kept_before_those_that_are_better_on_the_whole() {
    // The gambler's bonus grows with the armour, and passes the others' only at the last step.
    let steady: String =
        (0..20).map(|row| format!("{{ name = 'S{row}', attacker.damage_bonus = {} }},", 50 + row)).collect();
    let scenario = format!(
        "rules = 'd20'\ncompare.by = 'damage'\nsweep = {{ stat = 'defender.ac', from = 10, to = 20 }}
         build = [{steady} {{ name = 'Gambler', attacker.damage_bonus = 'if defender.ac == 20 {{ 70 }} else {{ 49 }}' }}]"
    );
    let sandbox = Sandbox::with(&[("x.toml", &scenario)]);
    draw(&sandbox, "--method exact");
    assert!(Drawn::named(&sandbox, "compare").series().contains(&"Gambler"));
}

#[test]
fn a_patch_keeps_the_mobs_that_moved_in_charts_and_on_the_terminal() {
    let sandbox = patch(150, "");
    let stdout = draw(&sandbox, "--method exact");
    for mob in ["M7", "M23", "M37"] {
        for name in ["compare", "damage-heatmap", "stacked"] {
            assert!(Drawn::named(&sandbox, name).steps(0).contains(&mob), "{mob} in {name}");
        }
        assert_eq!(
            stdout.lines().filter(|line| line.split_whitespace().nth(1) == Some(mob)).count(),
            2,
            "{stdout}"
        );
    }
    assert!(stdout.contains("of 300 rows: the largest movers and the extremes)"), "{stdout}");
}

#[test]
fn a_roster_keeps_its_highest_and_its_lowest_as_bars_rows_and_panels() {
    let ac = |row: usize| {
        if row == 31 {
            24
        } else if row == 58 {
            7
        } else {
            13 + row % 3
        }
        .to_string()
    };
    let scenario = "rules = 'd20'
        sweep = [{ stat = 'attacker.bonus', from = 4, to = 6 }, { table = 'mobs.csv', name = 'mob', into = 'defender' }]
        chart = [{ y = 'hit' }, { y = 'hit', kind = 'heatmap' }, { y = 'hit', kind = 'bars', x = 'mob' }, { kind = 'stacked' }]";
    let sandbox = Sandbox::with(&[("x.toml", scenario), ("mobs.csv", &table("M", "ac", 90, ac))]);
    draw(&sandbox, "--method exact");
    for name in chart_names(&sandbox) {
        let chart = Drawn::named(&sandbox, &name);
        assert!(
            chart.says("M31") && chart.says("M58") && chart.says("(the highest and the lowest)"),
            "{name}"
        );
    }
}

#[test]
fn no_chart_is_taller_than_two_screens() {
    let scenario = "rules = 'd20'\nattacker.bonus = 'hero.skill'\ncompare = { by = 'hit', across = 'hero' }
        sweep = [{ table = 'mobs.csv', name = 'mob', into = 'defender' }, { table = 'heroes.csv', name = 'hero' },
            { stat = 'attacker.sides', values = [4, 6, 8, 10] }]
        chart = [{ kind = 'bars' }, { kind = 'bars', y = 'hit' }, { kind = 'heatmap', x = 'hero' }, { kind = 'stacked' }]";
    let sandbox = Sandbox::with(&[
        ("x.toml", scenario),
        (
            "mobs.csv",
            &table("The ancient and most terrible guardian of gate ", "ac", 40, |row| {
                (8 + row % 15).to_string()
            }),
        ),
        ("heroes.csv", &table("H", "skill", 12, |row| row.to_string())),
    ]);
    draw(&sandbox, "--method exact");
    for name in chart_names(&sandbox) {
        let chart = Drawn::named(&sandbox, &name);
        assert!(chart.height() <= 1800.0 && chart.panels() >= 1, "{name}: {}", chart.height());
    }
    assert!(Drawn::named(&sandbox, "hit-bars").says("of 40 steps of mob"));
}

#[test]
fn a_table_too_long_for_the_page_keeps_a_winner_from_its_end() {
    let name = "x".repeat(400);
    let scenario = "rules = 'd20'\nattacker.bonus = 'a.skill + b.skill'\noutputs = []
        sweep = [{ table = 'a.csv' }, { table = 'b.csv' }]\ncompare = { by = 'hit', across = ['a', 'b'] }\nchart.y = 'hit'";
    let rows = table(&name, "skill", 70, |row| if row == 68 { "4" } else { "0" }.into());
    let sandbox = Sandbox::with(&[("x.toml", scenario), ("a.csv", &rows), ("b.csv", &rows)]);
    sandbox.run("run x.toml --format html --method exact").exits(0);
    let rows = page_inputs::rows(&sandbox.read("reports/x/index.html"), "table");
    assert!(rows.len() < 4900 && rows.iter().any(|row| row.starts_with(&format!("{name}68|{name}68|"))));
}

#[test]
fn the_terminal_chooses_rows_by_a_column_that_varies() {
    let scenario = "rules = 'd20'\nsweep = { table = 'heroes.csv', into = 'attacker' }";
    let heroes = table("H", "damage_bonus", 90, |row| if row == 61 { "9" } else { "2" }.into());
    let sandbox = Sandbox::with(&[("x.toml", scenario), ("heroes.csv", &heroes)]);
    sandbox.run("run x.toml --format csv --method exact").exits(0).prints("\n  H61 ");
}

#[test]
fn long_names_in_the_legend_and_over_the_panels_do_not_make_curves_too_tall() {
    let scenario = "rules = 'd20'\nchart = [{ y = 'hit' }, { kind = 'at_least', where = 'defender.ac == 9' }]
        sweep = [{ stat = 'defender.ac', values = [9, 12] }, { table = 'a.csv', into = 'attacker' }, { table = 'b.csv', into = 'attacker' }]";
    let long = "The most ancient and terrible guardian of the northern gate of the citadel of ";
    let rows = |stat: &str| table(long, stat, 12, |row| row.to_string());
    let title = long.repeat(2);
    let scenario =
        &format!("title = '{title}'\n{scenario}").replace("[{ y", &format!("[{{ title = '{title}', y"));
    let sandbox =
        Sandbox::with(&[("x.toml", scenario), ("a.csv", &rows("bonus")), ("b.csv", &rows("damage_bonus"))]);
    draw(&sandbox, "--method exact");
    for name in chart_names(&sandbox) {
        let chart = Drawn::named(&sandbox, &name);
        assert!(chart.height() <= 1800.0 && chart.panels() >= 9, "{name}: {}", chart.height());
    }
    assert!(Drawn::named(&sandbox, "hit-lines").says("of 12 steps of b"));
}

#[test]
fn of_many_matchups_the_close_ones_are_kept() {
    // The first blow decides, and lands as often as the mob's odds say.
    let rules =
        "outcomes miss, hit\ninput attacker.edge: int = 0\ninput defender.odds: int = 0\noutput damage: int
        if below(100) >= defender.odds + attacker.edge { result miss }\ndamage = 1\nresult hit";
    let scenario = "fight = { hp = 1, strikes = 1, first = 'attacker' }
        sweep = [{ stat = 'attacker.edge', from = 0, to = 2 }, { table = 'mobs.csv', name = 'mob', into = 'defender' }]";
    let odds = |row: usize| match row {
        5 => "-9",
        13 => "30",
        22 => "50",
        27 => "80",
        _ => "100",
    };
    let sandbox = Sandbox::with_rules(rules, scenario);
    sandbox.write("mobs.csv", table("M", "odds", 30, |row| odds(row).into()));
    draw(&sandbox, "--method exact");
    for name in ["win", "down"] {
        let chart = Drawn::named(&sandbox, name);
        for words in ["M5", "M13", "M22", "M27", "the closest fights and the extremes"] {
            assert!(chart.says(words), "{name}: {words}");
        }
    }
}
