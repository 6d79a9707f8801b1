//! Seeded choices of gear under `gear.rules`, whose best set a plain loop finds by trying them all.

use hitcurve::{MemoryFiles, Method, Overrides, RunOptions, Scenario};
use rand::{RngExt, SeedableRng};

use super::Effort;
use crate::tally::Generator;

const PROBLEMS: u64 = 100;
/// The items in each slot: about 10^5 sets in each case.
const SHAPES: [&[usize]; 4] = [&[10; 5], &[7; 6], &[18; 4], &[30, 12, 8, 6, 6]];
const COLUMNS: [&str; 7] = ["aim", "power", "crit", "haste", "pierce", "pieces", "weight"];

type Item = [i64; COLUMNS.len()];

struct Problem {
    slots: Vec<Vec<Item>>,
    armour: i64,
    most_weight: i64,
}

/// It has two stats, and now and then a drawback. The stronger weigh more, and a set's pieces are weak by themselves.
fn item(rng: &mut Generator) -> Item {
    let is_piece = rng.random_range(0..6) == 0;
    let mut item = [0; COLUMNS.len()];
    for _ in 0..2 {
        item[rng.random_range(0..5)] += rng.random_range(4..=if is_piece { 14 } else { 20 });
    }
    if rng.random_range(0..4) == 0 {
        item[rng.random_range(0..5)] -= rng.random_range(1..=8);
    }
    item[6] = (item.iter().sum::<i64>() / 3 + rng.random_range(-3..=3)).max(1);
    item[5] = is_piece.into();
    item
}

impl Problem {
    fn new(seed: u64) -> Self {
        let rng = &mut Generator::seed_from_u64(seed);
        let shape = SHAPES[seed as usize % SHAPES.len()];
        let slots: Vec<Vec<Item>> =
            shape.iter().map(|&items| (0..items).map(|_| item(rng)).collect()).collect();
        let usual_weight =
            |slot: &Vec<Item>| slot.iter().map(|item| item[6]).sum::<i64>() / slot.len() as i64;
        let most_weight = slots.iter().map(usual_weight).sum::<i64>() + rng.random_range(-2..=6);
        Self { slots, armour: rng.random_range(15..=45), most_weight }
    }

    /// The most mean damage with these `slots` still to fill.
    fn best(&self, slots: &[Vec<Item>], worn: Item) -> f64 {
        let Some((slot, later)) = slots.split_first() else { return self.damage(worn) };
        let with = |item: &Item| self.best(later, std::array::from_fn(|stat| worn[stat] + item[stat]));
        slot.iter().map(with).fold(0.0, f64::max)
    }

    fn damage(&self, [aim, power, crit, haste, pierce, pieces, weight]: Item) -> f64 {
        let blow =
            100 + 2 * power - if pierce < self.armour { 35 } else { 0 } + if pieces >= 3 { 40 } else { 0 };
        let hits = (55 + aim).clamp(0, 95) * (100 + (5 + crit).clamp(0, 50));
        if weight <= self.most_weight { (hits * blow * (4 + haste / 25)) as f64 / 1e4 } else { 0.0 }
    }

    fn scenario(&self, tries: usize) -> Scenario {
        let names: Vec<String> = (0..self.slots.len()).map(|slot| format!("slot{slot}")).collect();
        let sum = |column: &str| {
            names.iter().map(|name| format!("{name}.{column}")).collect::<Vec<_>>().join(" + ")
        };
        let mut text = format!("rules = 'gear.rules'\ndefender.armour = {}\n", self.armour);
        for column in &COLUMNS[..6] {
            text += &format!("attacker.{column} = '{}'\n", sum(column));
        }
        text += &format!("[compare]\nby = 'damage'\nacross = {names:?}\ntop = 1\ntries = {tries}\n");
        text += &format!("where = '{} <= {}'\n", sum("weight"), self.most_weight);
        let mut files = MemoryFiles::default().with("gear.rules", include_str!("gear.rules"));
        for (name, slot) in names.iter().zip(&self.slots) {
            text += &format!("[[sweep]]\ntable = '{name}.csv'\n");
            files = files.with(format!("{name}.csv"), super::table(&COLUMNS, slot));
        }
        Scenario::load_from(&files.with("gear.toml", text), "gear.toml", &Overrides::default())
            .expect("it is valid")
    }
}

pub fn searched_as_if_too_large() -> String {
    let mut found = 0;
    let mut most_seen: f64 = 0.0;
    let mut worst: f64 = 0.0;
    for problem in (0..PROBLEMS).map(Problem::new) {
        let sets: usize = problem.slots.iter().map(Vec::len).product();
        let scenario = problem.scenario(sets / 20);
        let (results, effort) = Effort::of(&scenario, RunOptions::default().method(Method::Exact));
        let best = problem.best(&problem.slots, [0; COLUMNS.len()]);
        let gap = 1.0 - super::values(&results)[0] / best;
        assert!(gap > -1e-9, "the search found more than there is");
        found += u32::from(gap < 1e-9);
        worst = worst.max(gap);
        most_seen = most_seen.max(effort.sets as f64 / sets as f64);
    }
    format!(
        "the exhaustive best in **{found}** of them, from at most {:.2}% of the sets; the worst falls {:.1}% short",
        most_seen * 100.0,
        worst * 100.0
    )
}
