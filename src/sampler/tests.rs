use fearless_simd::Level;

use super::{Sampler, Tally};
use crate::program::specialise;
use crate::rules::{Rules, builtin};
use crate::source::Place;
use crate::value::Value;

/// Every instruction set that this machine can run.
pub(super) fn instruction_sets() -> Vec<Level> {
    let mut levels = vec![Level::baseline(), Level::new()];
    #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
    levels.extend(
        [Level::new().as_sse4_2().map(Level::Sse4_2), Level::new().as_avx2().map(Level::Avx2)]
            .into_iter()
            .flatten(),
    );
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

fn sample(rules: &Rules, inputs: &[Value], level: Level, trials: u64) -> Tally {
    let program = specialise(rules, &[], inputs.as_ref(), None).unwrap();
    Sampler { level, ..Sampler::new(&program, 7, trials, &|_| Ok(())).unwrap() }.sample(trials).unwrap()
}

fn rules_with(body: &str) -> Rules {
    Rules::parse(&Place::whole(
        "test",
        format!("outcomes done\noutput x: int\noutput y: float\n{body}\nresult done"),
    ))
    .unwrap()
}

#[test]
fn every_instruction_set_counts_the_same() {
    let every_kernel = rules_with(
        "let wide = between(-3_000_000_000, 1_000_000_000) div 7 + below(100_000) mod d20
         let real = f32(uniform(-3, 9) * sqrt(1.0 * d100)) / d4
         x = wide + highest(2, 4, 6) - lowest(1, 3, 8) + dice(d3, 6) + floor(real) + ceil(real) + round(real) + trunc(real)
         if chance(real / 20) or uniform(0, 3) < uniform(1, 2) or below(40_000) < below(3000) { x = abs(x) }
         y = min(real, 2.5) + exp(real / 10)",
    );
    let builtins = builtin::names().map(|name| Rules::parse(&builtin::source(name).unwrap()).unwrap());
    for rules in builtins.chain([every_kernel]) {
        let inputs: Vec<Value> = rules.inputs.iter().map(|input| input.default).collect();
        let on_baseline = sample(&rules, &inputs, Level::baseline(), 50_001);
        for level in instruction_sets() {
            assert!(sample(&rules, &inputs, level, 50_001) == on_baseline, "{level:?}: {}", rules.doc);
        }
    }
}

/// Holds `x` against the given chance of each of 0, 1, 2, …, by a chi-square test at about one in a million.
fn assert_distributed(body: &str, chances: &[f64]) {
    const TRIALS: u64 = 2_000_000;
    let mut counts = vec![0.0; chances.len()];
    for bin in &sample(&rules_with(body), &[], Level::new(), TRIALS).yields[0].bins {
        counts[bin.least.int() as usize] += bin.count as f64;
    }
    let expected = chances.iter().map(|chance| chance * TRIALS as f64);
    let statistic: f64 =
        counts.iter().zip(expected).map(|(seen, expected)| (seen - expected).powi(2) / expected).sum();
    // Wilson and Hilferty's approximation of the quantile, 4.75 standard deviations out.
    let freedom = (chances.len() - 1) as f64;
    let spread = 2.0 / (9.0 * freedom);
    assert!(statistic < freedom * (1.0 - spread + 4.75 * spread.sqrt()).powi(3), "{body}: {statistic}");
}

#[test]
fn rolls_are_uniform_also_near_the_word_sizes() {
    let near = |size: i64| [size / 4 * 3, size / 2 + 1, size - 1000, size - 1, size, size + 1];
    for count in
        [2, 3, 20, 140, 1000, 3000, 21_600, 32_300].into_iter().chain(near(1 << 16)).chain(near(1 << 32))
    {
        // A biased mapping favours every so-manyth value, or one end of the range.
        for classes in [count.min(3), count.min(64)] {
            let by_remainder: Vec<f64> = (0..classes)
                .map(|class| ((count - class + classes - 1) / classes) as f64 / count as f64)
                .collect();
            assert_distributed(&format!("x = below({count}) mod {classes}"), &by_remainder);
        }
        let width = (count + 49) / 50;
        let by_stretch: Vec<f64> = (0..count)
            .step_by(width as usize)
            .map(|from| width.min(count - from) as f64 / count as f64)
            .collect();
        assert_distributed(&format!("x = below({count}) div {width}"), &by_stretch);
    }
}

#[test]
fn every_value_of_a_narrow_roll_that_rejects_often_is_as_likely() {
    // Without its redraws, 912 of these values would be a ninth likelier than the rest.
    assert_distributed("x = below(8078)", &[1.0 / 8078.0; 8078]);
}

#[test]
fn chances_are_right_past_the_digits_drawn_at_once() {
    for chance in [0.5, 1.0 / 3.0, 0.05, 0.0003, 0.9999] {
        assert_distributed(&format!("if chance({chance}) {{ x = 1 }}"), &[1.0 - chance, chance]);
    }
}

#[test]
fn contests_of_uniforms_are_right_also_in_near_ties() {
    assert_distributed("if uniform(0, 20) < uniform(0, 12) { x = 1 }", &[0.7, 0.3]);
    // All of this chance lies within one step of the 16-bit grid.
    assert_distributed("if uniform(0, 20_000) <= uniform(0, 1) { x = 1 }", &[1.0 - 2.5e-5, 2.5e-5]);
    assert_distributed(
        "if uniform(-50_000, 1) > uniform(-1, 1) { x = 1 }",
        &[1.0 - 1.0 / 50_001.0, 1.0 / 50_001.0],
    );
}

#[test]
fn rolls_of_one_trial_are_independent() {
    let body = "x = 16 * below(4) + 4 * trunc(uniform(0, 4)) + (if chance(0.5) { 2 } else { 0 }) + (if d6 > 3 { 1 } else { 0 })";
    assert_distributed(body, &[1.0 / 64.0; 64]);
}

#[test]
fn the_attacks_tape_is_printed_as_shown() {
    use crate::program::tests::{ATTACK, assert_shown, program, rules};
    let tape = super::lower::lower(&program(&rules(ATTACK))).unwrap();
    assert_shown(include_str!("mod.rs"), &tape);
}
