//! Holds the graph against the walk, which shares none of its method, on seeded loops that both can finish.

use hitcurve_base::source::Place;
use hitcurve_data::value::mix;
use hitcurve_program::specialise;
use hitcurve_rules::Rules;

use super::StateGraph;
use crate::budget::{Budget, WORK};
use crate::walk::failures::Failures;
use crate::walk::liveness::live_before;
use crate::walk::{WalkOptions, walk};

const STATEMENTS: [&str; 14] = [
    "a = clamp(a + d4 - 2, 0, 6)",
    "if d20 > 13 { b = min(b + 1, 4) }",
    "if a > 4 and chance(0.3) { result hit }",
    "if b == 3 and d6 == 1 { break }",
    "if a < 2 { a += d2 }",
    "let die = d8\nif die == 8 { a = 0 } else if die >= 5 { b = max(b - 1, 0) }",
    "let die = d3\nif chance(0.5) { a = min(6, a + die) } else { b = min(4, b + die - 1) }",
    "for each in 1 to b { if d100 <= 20 { a = max(0, a - 1) } }",
    "if lit { a = between(0, a) }\nlit = b > 1",
    "if 2d4 <= a { result miss 'early' }",
    "if a > b { b = count(3 of d6 >= 5) }",
    "if highest(1, 2 of d4) > b + 1 { lit = not lit }",
    "if b > 0 { scale = if chance(b / 5) { 0.5 } else { -1.5 } }",
    "if a == 6 { lit = d10 < a }",
];

#[test]
fn seeded_loops_have_the_answers_that_a_walk_finds() {
    let mut solved = 0;
    for seed in 0..150 {
        let statement = |place: u64| {
            format!(
                "if true {{ {} }}\n",
                STATEMENTS[mix(seed, place) as usize % STATEMENTS.len()].replace('\'', "\"")
            )
        };
        let body: String = (0..2 + seed % 3).map(statement).collect();
        let text = format!(
            "outcomes miss, hit\noutput a: int\noutput b: int\noutput scale: float\nlet lit = false
            a = d6\nb = d4\nfor turn in 1 to 24 {{\n{body}}}\nif lit {{ result hit }}\nresult miss"
        );
        let rules = Rules::parse(&Place::whole("test", text.clone())).unwrap();
        let program = specialise(&rules, &[], Default::default(), None).unwrap();
        let program = program.for_solver();
        let mut budget = Budget::of(WORK);
        let live = live_before(program, true, &mut budget).ok().unwrap();
        let Some(mut graph) = StateGraph::new(program, &live, &mut budget) else { continue };
        let found = graph.solve(0.0, &mut budget).ok().unwrap();
        let options = WalkOptions { with_yields: true, floor: None, work: WORK };
        let expected = walk(program, options, &Failures::default()).ok().unwrap();

        let is_near = |ours: f64, theirs: f64| (ours - theirs).abs() <= theirs * 1e-11;
        assert!(found.endings.iter().zip(&expected.endings).all(|(&a, &b)| is_near(a, b)), "{text}");
        for (found, expected) in found.yields.iter().zip(&expected.yields) {
            let [found, expected] = [found, expected].map(|marginal| marginal.values.as_ref().unwrap());
            assert_eq!(found.len(), expected.len(), "{text}");
            assert!(found.iter().zip(expected).all(|(a, b)| a.0 == b.0 && is_near(a.1, b.1)), "{text}");
        }
        solved += 1;
    }
    assert!(solved > 120, "the graph took only {solved}");
}
