//! Titles, labels, findings and footers have words, and no formulas.

use crate::drawn::{Drawn, draw};
use crate::sandbox::Sandbox;

const GRID: &str = "
rules = 'd20'
vars.level = 1
attacker = { bonus = 'vars.level + 2', damage_bonus = 4 }
sweep = [{ stat = 'defender.ac', values = [10, 15] }, { stat = 'vars.level', values = [1, 5] }]
build = [{ name = 'Plain' }, { name = 'Keen', attacker.crit_from = 19 }]
";

#[test]
fn what_is_ranked_by_reads_as_a_phrase() {
    for (formula, phrase) in [
        ("mean(crit over defender.ac, vars.level)", "crit chance averaged over defender AC and level"),
        (
            "min(mean(damage over vars.level) over defender.ac)",
            "the lowest mean damage averaged over level across defender AC",
        ),
        ("(hit + crit) * 2", "(hit chance plus crit chance) times 2"),
        ("share(crit and damage >= 12)", "share of trials with crit and damage at least 12"),
        ("mean(crit > 7% over defender.ac)", "share of defender AC where crit chance is above 7%"),
        ("if hit > 50% { damage } else { 0 }", "score"),
    ] {
        let sandbox = Sandbox::with(&[("x.toml", &format!("{GRID}compare.by = '{formula}'"))]);
        let printed = draw(&sandbox, "--method exact");
        assert!(printed.contains(&format!("By {phrase}")) && !printed.contains(formula), "{printed}");
        let chart = Drawn::named(&sandbox, "compare");
        assert!(chart.says(&phrase[1..]) && !chart.says(formula), "{:?}", chart.texts());
    }
}

#[test]
fn a_footer_has_two_lines_with_no_formula_and_the_page_has_all_its_notes() {
    let stats: String = (1..30).map(|number| format!("vars.number_{number} = {number}\n")).collect();
    let chart = "kill.hp = 30\nchart = { y = 'attacks', where = 'miss <= 70% and vars.level > 0' }";
    let sandbox = Sandbox::with(&[("x.toml", &format!("{stats}{GRID}{chart}"))]);
    draw(&sandbox, "--trials 1000 --method sample");
    let chart = Drawn::named(&sandbox, "attacks-lines");
    assert_eq!(chart.svg.matches("font-size=\"44\"").count(), 2);
    let condition = "Only where miss chance is at most 70% and level is above 0.";
    assert!(
        chart.says(condition) && chart.says("Fixed: ") && !chart.says("level + 2"),
        "{:?}",
        chart.texts()
    );
    let page = sandbox.read("reports/x/index.html");
    assert!(page.contains(&format!("identical. {condition} Bands are 95% intervals.</p>")));
}

#[test]
fn spent_points_name_their_stats_but_keep_their_cells() {
    let scenario = "
        rules = 'd20'
        sweep = { name = 'points', spend = 2, on = ['attacker.bonus', 'attacker.damage_bonus'] }
        compare = { by = 'damage', across = ['points'] }";
    let sandbox = Sandbox::with(&[("x.toml", scenario)]);
    draw(&sandbox, "--method exact");
    // A point of damage adds a seventh and more, and a point to hit under a tenth.
    let chart = Drawn::named(&sandbox, "compare");
    assert_eq!(chart.steps(0), ["2 damage bonus", "1 bonus + 1 damage bonus", "2 bonus"]);
    assert_eq!(sandbox.results("--method exact").texts("points"), ["2 + 0", "1 + 1", "0 + 2"]);
}
