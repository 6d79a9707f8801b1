//! People are shown only the digits that mean something.

use crate::drawn::{Drawn, draw};
use crate::sandbox::Sandbox;

const COIN: &str = "outcomes tails, heads\ninput context.bias: float = 0.4426\nif chance(context.bias) { result heads }\nresult tails";

#[test]
fn a_small_sample_shows_fewer_digits_than_the_exact_answer() {
    let sandbox = Sandbox::with_rules(COIN, "trials = 20_000");
    sandbox.run("run x.toml --format csv").exits(0).prints("44.26%");
    let printed = draw(&sandbox, "--method sample");
    let heads = sandbox.results("--method sample").first("heads");
    let expected = format!("{:.1}%", 100.0 * heads);
    assert!(printed.contains(&format!(" {expected}\n")), "{printed}");
    draw(&sandbox, "--method sample");
    assert_eq!(Drawn::named(&sandbox, "outcomes").values(0, 0)[1], expected);
}

#[test]
fn the_hit_points_left_of_a_hopeless_fight_are_no_power_of_ten() {
    // The attacker must hit with twenty 20s before it is hit once.
    let scenario = "
        rules = 'd20'
        attacker = { hp = 1, bonus = -100, ac = 1, weapon = '1' }
        defender = { hp = 20, bonus = 100, weapon = '1' }
        sweep = { stat = 'defender.ac', values = [10, 11, 12] }
        fight = {}
        metrics.tiny = 'attacker.ac * 1e-7'";
    let sandbox = Sandbox::with(&[("x.toml", scenario)]);
    let printed = draw(&sandbox, "--method exact --set defender.hp=5");
    assert!(
        printed.contains("<0.0001") && printed.matches("e-").count() == printed.matches("1e-7").count(),
        "{printed}"
    );
    assert!(printed.contains("1e-7"), "a metric keeps its digits: {printed}");
    let chart = Drawn::named(&sandbox, "hp_left");
    assert_eq!(chart.values(0, 0), ["<0.0001"; 3]);
}
