//! The sampler on small rules whose distributions are known.

use fearless_simd::Level;
use hitcurve_base::simd::instruction_sets;
use hitcurve_base::source::Place;
use hitcurve_data::value::Value;
use hitcurve_program::specialise;
use hitcurve_rules::Rules;
use hitcurve_sampler::{Sampler, Tally, listing};

fn sample(rules: &Rules, inputs: &[Value], level: Level, trials: u64) -> Tally {
    let program = specialise(rules, &[], inputs.as_ref(), None).unwrap();
    Sampler::new(&program, 7, trials, &|_| Ok(())).unwrap().with_level(level).sample(trials).unwrap()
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
         x += between(d4, 20) + below(d100 * 5000) + highest(d2, d4 + 1, d6) + 2 ^ d6
         y = min(real, 2.5) + exp(real / 10) + ln(uniform(1, 2)) * uniform(1, 3) ^ 1.7 + uniform(0, 1.0 * d6)",
    );
    let on_baseline = sample(&every_kernel, &[], Level::baseline(), 50_001);
    for (_, level) in instruction_sets() {
        assert!(sample(&every_kernel, &[], level, 50_001) == on_baseline, "{level:?}");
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
    for count in [2, 3, 6, 8, 10, 16, 20, 140, 181, 1000, 3000, 21_600, 32_300]
        .into_iter()
        .chain(near(1 << 16))
        .chain(near(1 << 32))
    {
        // A biased mapping favours every so-manyth value, or one end of the range.
        for classes in [count.min(3), count.min(64)] {
            let by_remainder: Vec<f64> = (0..classes)
                .map(|class| ((count - class + classes - 1) / classes) as f64 / count as f64)
                .collect();
            assert_distributed(&format!("x = below({count}) mod {classes}"), &by_remainder);
        }
        let width = (count + 49) / 50;
        let by_interval: Vec<f64> = (0..count)
            .step_by(width as usize)
            .map(|from| width.min(count - from) as f64 / count as f64)
            .collect();
        assert_distributed(&format!("x = below({count}) div {width}"), &by_interval);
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
    let rules = Rules::parse(&Place::whole(
        "example",
        "outcomes hit, miss\nif d20 + 5 < 15 { result miss }\nresult hit",
    ))
    .unwrap();
    let tape =
        listing(&specialise(&rules, &[], &hitcurve_base::index::List::new(), None).unwrap(), 1).unwrap();
    let block: String = tape.lines().skip(1).map(|line| format!("//! {line}\n")).collect();
    assert!(
        include_str!("../src/lib.rs").replace('\r', "").contains(&format!("```text\n{block}//! ```")),
        "{block}"
    );
}

#[test]
fn a_rolled_bound_is_uniform_at_each_of_its_values() {
    // The chance of k + 1 in `between(1, d8)`.
    let chances: Vec<f64> =
        (1..=8).map(|k| (k..=8).map(|sides| 1.0 / 8.0 / f64::from(sides)).sum()).collect();
    for body in [
        "x = between(1, d8) - 1",
        "let low = d20\nx = between(low, low + d8 - 1) - low",
        "x = dice(1 + 0 * d2, d8) - 1",
    ] {
        assert_distributed(body, &chances);
    }
    // Without its redraws, 536 of these values would be 1.5% likelier than the rest.
    assert_distributed("let n = d2\nx = below(1000 + n - n)", &[1.0 / 1000.0; 1000]);
    for count in [999, 21_600, 1_610_612_736] {
        assert_distributed(&format!("x = below({count} - 3 * below(2)) mod 3"), &[1.0 / 3.0; 3]);
    }
    assert_distributed("let top = 1.0 * d2\nx = floor(2 * uniform(0, top))", &[0.375, 0.375, 0.125, 0.125]);
}

#[test]
fn pools_keep_the_right_dice_of_a_rolled_count() {
    for (roll, takes_highest) in [("highest", true), ("lowest", false)] {
        // d2 of d3 + 1 dice, by listing every throw of four.
        let mut chances = [0.0; 8];
        for (kept, count, throw) in (0..6 * 256).map(|way| (way % 2 + 1, way / 2 % 3 + 2, way / 6)) {
            let mut dice: Vec<usize> = (0..count).map(|die| (throw >> (2 * die) & 3) + 1).collect();
            dice.sort_by_key(|&die| if takes_highest { 4 - die } else { die });
            chances[dice[..kept].iter().sum::<usize>() - 1] += 1.0 / (6.0 * 256.0);
        }
        assert_distributed(&format!("x = {roll}(d2, d3 + 1, 4) - 1"), &chances);
    }
}

/// The values of `x`, from a program that is tabulated for so many trials or not at all.
fn values_of_x(body: &str, tabulated_for: u64) -> hitcurve_base::error::Result<Vec<i64>> {
    let rules = rules_with(body);
    let program = specialise(&rules, &[], [].as_slice().as_ref(), None)?;
    let tally = Sampler::new(&program, 7, tabulated_for, &|_| Ok(()))?.sample(20_000)?;
    Ok(tally.yields[0].bins.iter().map(|bin| bin.least.int()).collect())
}

#[test]
fn lanes_past_what_a_vector_form_takes_get_the_right_value() {
    const BIG: i64 = 9_000_000_000_000_000_007;
    let cases: [(&str, &[i64]); 8] = [
        ("n + d2", &[8, 9, BIG + 1, BIG + 2]),
        ("n div (d2 + 1)", &[2, 3, BIG / 3, BIG / 2]),
        ("n mod 10", &[7]),
        ("-n", &[-BIG, -7]),
        ("floor(n / 2)", &[3, 4_500_000_000_000_000_000]),
        ("min(n, 2_000_000) ^ 3", &[343, 8_000_000_000_000_000_000]),
        ("between(n, n + 1)", &[7, 8, BIG, BIG + 1]),
        ("round(ln(exp(uniform(0, 0.1) + min(n, 705))))", &[7, 705]),
    ];
    for (value, expected) in cases {
        let body = format!("let n = if d2 == 1 {{ 7 }} else {{ {BIG} }}\nx = {value}");
        for tabulated_for in [0, 1 << 30] {
            assert_eq!(values_of_x(&body, tabulated_for).unwrap(), expected, "{value}");
        }
    }
}

#[test]
fn a_step_fails_only_for_trials_that_take_it() {
    let cases = [
        ("12 div (n - 1)", "division by zero"),
        ("12 mod (n - 1)", "division by zero"),
        ("floor(12 / (n - 1))", "division by zero"),
        ("floor(sqrt(n - 2))", "not a number"),
        ("floor(ln(uniform(0, 0.5) + n - 2))", "not a number"),
        ("floor((uniform(0, 0.5) + n - 2) ^ 1.5)", "not a number"),
        ("floor(exp(uniform(0, 1) + 800 * (2 - min(n, 2))))", "overflow"),
        ("9_223_372_036_854_775_807 + (2 - n)", "overflow"),
        ("3_000_000_000_000_000_000 * (5 - n) div 10", "overflow"),
        ("2 ^ (n - 2)", "negative power"),
        ("between(2, n)", "empty range"),
        ("floor(uniform(2, n))", "empty range"),
        ("clamp(d6, 2, n)", "empty range"),
        ("dice(2, n - 1)", "empty range"),
        ("dice(n - 2, 6)", "negative"),
        ("highest(2, n, 6)", "more dice are kept"),
    ];
    for (value, fault) in cases {
        for tabulated_for in [0, 1 << 30] {
            let guarded = |least| {
                values_of_x(
                    &format!("let n = d4\nif n >= {least} and d2 == 1 {{ x = {value} }}"),
                    tabulated_for,
                )
            };
            assert!(guarded(2).is_ok(), "{value}");
            let error = guarded(1).expect_err(value);
            assert!(error.message().contains(fault), "{value}: {error}");
        }
    }
}

#[test]
fn a_tabulated_program_gives_each_trial_what_the_plain_one_does() {
    // No roll here is only compared, so both draw the same bits.
    for body in [
        "y = (2d6 + 3) * 0.85",
        "x = 3 ^ d4 + d6\ny = exp(x / 10)",
        "let guard = below(5)\nx = 40 + 2d10\nif guard != 0 { x = x div guard }",
        "y = 1.0 * d2 - d3\nif chance(0.2) { y -= 2 }\nif y != 1 and y <= 0 { y = 0\nresult done }\ny = y / 3",
        "let a = d20 - 10\nlet b = d12\ny = sqrt(abs(a * b))\nif floor(y * 7) mod 3 == 0 { x = a ^ 2 mod b }",
        "for i in 1 to 6 { y += d4 / 4\nif y * y > 9 { break } }",
    ] {
        let rules = rules_with(body);
        let program = specialise(&rules, &[], [].as_slice().as_ref(), None).unwrap();
        let [mut plain, mut tabulated] =
            [0, 1 << 30].map(|trials| Sampler::new(&program, 7, trials, &|_| Ok(())).unwrap());
        let is_tabulated = |trials| listing(&program, trials).unwrap().starts_with("Tabulated");
        assert!(!is_tabulated(1) && is_tabulated(1 << 30), "{body}");
        assert!(plain.sample(50_001).unwrap() == tabulated.sample(50_001).unwrap(), "{body}");
    }
}

#[test]
fn trials_that_share_a_random_word_share_no_bits() {
    // Were two of a word's four trials alike, the counts would spread as those of fewer trials do.
    let rules = rules_with("x = below(16)");
    let program = specialise(&rules, &[], [].as_slice().as_ref(), None).unwrap();
    let mut sampler = Sampler::new(&program, 7, 0, &|_| Ok(())).unwrap();
    let mut statistic = 0.0;
    for _ in 0..200 {
        let bins = sampler.sample(4096).unwrap().yields.remove(0).bins;
        statistic += bins.iter().map(|bin| (bin.count as f64 - 256.0).powi(2) / 256.0).sum::<f64>();
    }
    // Chi-square with 3,000 degrees of freedom has a standard deviation of 77.
    assert!((statistic - 3000.0).abs() < 370.0, "{statistic}");
}
