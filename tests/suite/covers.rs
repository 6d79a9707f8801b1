//! A report's first chart shows its answer, under its own title.

use crate::drawn::{Drawn, chart_names, draw};
use crate::sandbox::Sandbox;

const ARMOUR: &str = "rules = 'd20'\nsweep = { stat = 'defender.ac', from = 10, to = 20 }\n";

#[test]
fn flat_lines_and_a_lone_value_are_no_cover() {
    // Only the damage moves along this sweep.
    let flat = "rules = 'd20'\nsweep = { stat = 'attacker.sides', from = 4, to = 12 }\n";
    for (scenario, cover) in [
        (flat.to_owned(), "damage"),
        (format!("{flat}kill = {{ hp = 20, within = [3] }}"), "kill-within"),
        (format!("{flat}chart = [{{ y = 'hit' }}, {{ y = 'damage' }}]"), "damage-lines"),
        (
            "rules = 'd20'\nchart = [{ kind = 'bars', y = 'hit' }, { kind = 'histogram' }]".into(),
            "damage-histogram",
        ),
        (ARMOUR.into(), "outcomes"),
    ] {
        for method in ["exact", "sample --trials 2000"] {
            let sandbox = Sandbox::with(&[("x.toml", &scenario)]);
            draw(&sandbox, &format!("--method {method}"));
            assert_eq!(chart_names(&sandbox)[0], cover, "{scenario}");
        }
    }
}

#[test]
fn a_chart_s_own_title_is_on_the_page_even_if_it_repeats_another() {
    let rest = "build = [{ name = 'A' }, { name = 'B', attacker.bonus = 7 }]\ncompare.by = 'damage'
        chart = [{ y = 'damage', title = 'What a turn deals' }, { y = 'damage', title = 'Said again' }]";
    let sandbox = Sandbox::with(&[("x.toml", &format!("{ARMOUR}{rest}"))]);
    draw(&sandbox, "--method exact");
    let page = sandbox.read("reports/x/index.html");
    let titles: Vec<&str> =
        page.split("<span class=\"title\">").skip(1).map(|rest| rest.split('<').next().unwrap()).collect();
    assert_eq!(titles[..2], ["What a turn deals", "Said again"]);
}

/// Two rosters, and a patch that gives the armoured 2 more to hit and takes 1 from the others.
fn patched() -> Sandbox {
    let rules = "outcomes miss, hit\ninput attacker.aim: int = 0\ninput defender.ac: int = 0
        if d20 + attacker.aim >= defender.ac { result hit }\nresult miss";
    let scenario = "
        sweep = [{ table = 'hero.csv', into = 'attacker' }, { table = 'foe.csv', into = 'defender' }]
        build = [{ name = 'Today' }, { name = 'Next', rules = 'next.rules' }]
        compare.by = 'hit'";
    let sandbox = Sandbox::with_rules(rules, scenario);
    let change = "attacker.aim + (if defender.ac == 18 { attacker.aim } else if defender.ac == 10 { attacker.aim - 4 } else { 0 }) >=";
    sandbox.write("next.rules", rules.replace("attacker.aim >=", change));
    sandbox.write("hero.csv", "name,aim\nMage,1\nRogue,2\nKnight,3");
    sandbox.write("foe.csv", "name,ac\nRat,10\nOrc,14\nGolem,18");
    sandbox
}

#[test]
fn a_patch_says_whom_it_helps_and_hurts_most_and_leads_with_its_heatmap() {
    let sandbox = patched();
    let printed = draw(&sandbox, "--method exact");
    let answer = "By hit chance, Next helps most for Knight against Golem (+15 pp), and hurts most for Mage against Rat (-15 pp). \
        Of 9 cases, it helps 3 and hurts 3.";
    assert_eq!(printed.lines().nth(3), Some(answer));
    assert_eq!(chart_names(&sandbox)[0], "delta-heatmap");
    assert_eq!(Drawn::named(&sandbox, "delta-heatmap").values(0, 0), ["-15 pp", "0 pp", "+5 pp"]);
}

#[test]
fn a_heatmap_of_the_win_chance_is_centred_on_an_even_fight() {
    // One hit kills, and a coin says who starts, so equal armour is an even fight.
    let scenario = "
        rules = 'd20'
        attacker = { hp = 1, bonus = 5 }
        defender = { hp = 1, bonus = 5 }
        sweep = [{ stat = 'defender.ac', values = [10, 12] }, { stat = 'attacker.ac', values = [12, 20] }]
        fight.first = 'random'
        chart = { kind = 'heatmap', y = 'win' }";
    let sandbox = Sandbox::with(&[("x.toml", scenario)]);
    draw(&sandbox, "--method exact");
    let chart = Drawn::named(&sandbox, "win-heatmap");
    assert!(chart.says("0% 100% Win chance") && chart.values(0, 0)[1] == "50.00%", "{:?}", chart.texts());
    // The neutral colour is in the key, and in that one cell.
    assert_eq!(chart.svg.matches("<path fill=\"#FAFAFA\"").count(), 2);
}

#[test]
fn two_rosters_print_as_a_matrix() {
    let rows = |printed: &str| {
        printed
            .lines()
            .map(|line| line.split_whitespace().collect::<Vec<_>>().join(" "))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let sandbox = patched();
    let printed = rows(&draw(&sandbox, "--method exact"));
    assert!(
        printed.contains("hero Rat Orc Golem\nMage -15 pp 0 pp +5 pp\nRogue -10 pp 0 pp +10 pp\n"),
        "{printed}"
    );

    // A d20 + 1 misses armour class 10 on 8 faces, 14 on 12, and 18 on 16.
    sandbox.write("x.toml", "rules = 'x.rules'\nvars.level = 0
        sweep = [{ table = 'hero.csv', into = 'attacker' }, { table = 'foe.csv', into = 'defender' }, { stat = 'vars.level', from = 1, to = 9 }]");
    let printed = rows(&draw(&sandbox, "--method exact"));
    assert!(
        printed.contains("averaged over level:\n\nhero Rat Orc Golem\nMage 40.00% 60.00% 80.00%\n"),
        "{printed}"
    );
    assert!(!printed.contains(" rows"), "{printed}");
}

#[test]
fn a_first_column_of_levels_gives_curves_and_one_of_ids_bars() {
    let scenario = "rules = 'd20'\nsweep = { table = 'lv.csv', into = 'defender' }\nmetrics.third = 'if lv == \"3\" { 1 } else { 0 }'";
    let sandbox = Sandbox::with(&[("x.toml", scenario)]);
    for (header, has_curves) in [("level", true), ("mob id", false)] {
        sandbox.write("lv.csv", format!("{header},ac\n1,13\n2,13\n3,14\n10,17"));
        draw(&sandbox, "--method exact");
        assert_eq!(Drawn::named(&sandbox, "outcomes").svg.contains("<circle"), has_curves);
        assert_eq!(sandbox.results("--method exact").texts("third"), ["0", "0", "1", "0"]);
    }
}
