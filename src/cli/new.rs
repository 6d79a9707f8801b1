//! `new`: a scenario to start from, made from the rules' own inputs.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::Write as _;
use std::path::{Path, PathBuf};

use super::run::has_extension;
use super::terminal::{self, print_lines};
use crate::error::{Error, Result};
use crate::host::Disk;
use crate::index::List;
use crate::program::specialise;
use crate::rules::{GROUPS, Input, Rules, StatId, builtin};
use crate::scenario::RulesFile;
use crate::solver::solve;
use crate::value::{Type, Value};

/// The sweep has this many steps past its first.
const STEPS: i64 = 20;

pub(super) fn new(name: &Path, rules_name: &str) -> Result<()> {
    let path = if has_extension(name, &["toml"]) { name.into() } else { name.with_added_extension("toml") };
    let RulesFile { rules, warnings, .. } = RulesFile::load(rules_name, Path::new(""), &Disk)?;
    terminal::warn(&warnings);
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    let written = fs::create_dir_all(folder).and_then(|()| {
        let rules_name = match builtin::source(rules_name) {
            Some(_) => rules_name.into(),
            None => relative(&Path::new(rules_name).canonicalize()?, &folder.canonicalize()?)
                .to_string_lossy()
                .into_owned(),
        };
        let text = scenario(&path.file_stem().unwrap_or_default().to_string_lossy(), &rules_name, &rules);
        File::create_new(&path)?.write_all(text.as_bytes())
    });
    written.map_err(|cause| Error::io("create", &path, &cause))?;
    print_lines([format!("Wrote {0}. Edit it, then: hitcurve run {0}", path.display())])
}

/// The way from `folder` to `target`, both absolute.
fn relative(target: &Path, folder: &Path) -> PathBuf {
    let shared = target.components().zip(folder.components()).take_while(|(a, b)| a == b).count();
    folder
        .components()
        .skip(shared)
        .map(|_| std::path::Component::ParentDir)
        .chain(target.components().skip(shared))
        .collect()
}

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn scenario(title: &str, rules_name: &str, rules: &Rules) -> String {
    let mut text = format!("title = {}\nrules = {}\n", quoted(title), quoted(rules_name));
    text += "trials = 1_000_000   # for each point; or instead: precision = 0.001\nseed = 0\n";
    let sweep = most_telling_sweep(rules);
    text += "\n# Every input, at its default. Take the # off a line to change it.\n";
    for group in GROUPS {
        let _ = writeln!(text, "[{group}]");
        for input in
            rules.inputs.iter().filter(|input| sweep.is_none_or(|(swept, ..)| swept.name != input.name))
        {
            let Some(key) = input.name.strip_prefix(group).and_then(|rest| rest.strip_prefix('.')) else {
                continue;
            };
            let value = if matches!(input.ty, Type::Text | Type::Choice(_)) {
                quoted(&input.default_text)
            } else {
                input.default_text.clone()
            };
            let choices = if (1..=8).contains(&input.ty.choices().len()) {
                format!("{}. ", input.ty)
            } else {
                String::new()
            };
            let note = format!("# {choices}{}", input.doc);
            let _ = writeln!(
                text,
                "{}",
                format!("{:<34} {note}", format!("# {key} = {value}")).trim_end_matches([' ', '#'])
            );
        }
        text.push('\n');
    }
    if let Some((input, from, step)) = sweep {
        let (name, to) = (quoted(&input.name), from + step * STEPS);
        let _ = writeln!(
            text,
            "# The first sweep is the x axis; a second makes a grid.\n[[sweep]]\nstat = {name}\nfrom = {from}\nto = {to}\nstep = {step}\n"
        );
    }
    if rules.inputs.iter().any(|input| input.name == "defender.hp") && !rules.outputs.is_empty() {
        text += "# The attacks that it takes to deal this much.\n# [kill]\n# hp = \"defender.hp\"\n\n";
    }
    let _ = writeln!(
        text,
        "# `hitcurve check` fails unless this holds at every point.\n# [[expect]]\n# that = \"{} <= 95%\"",
        rules.outcomes.raw[0].name
    );
    text
}

/// The input, first value and step of the sweep along which the results change the most.
fn most_telling_sweep(rules: &Rules) -> Option<(&Input, i64, i64)> {
    let defaults: List<StatId, Value> = rules.inputs.iter().map(|input| input.default).collect();
    let candidates =
        rules.inputs.iter_enumerated().filter(|(_, input)| input.ty.is_number()).take(100).filter_map(
            |(index, input)| {
                let step = (input.default.float().abs().min(1e12) / 10.0).round().max(1.0) as i64;
                let from = input.bounds.map_or(0, |bounds| bounds.low.float().clamp(0.0, 1e12).ceil() as i64);
                let results_at = |count: i64| {
                    let (mut values, number) = (defaults.clone(), from + step * count);
                    values[index] =
                        if input.ty == Type::Int { Value::Int(number) } else { Value::Float(number as f64) };
                    input.bounds.is_none_or(|bounds| bounds.contains(values[index])).then_some(())?;
                    let program = specialise(rules, &[], &values, None).ok()?;
                    let (solution, mut results) = (solve(&program).ok()?, vec![0.0; rules.outcomes.len()]);
                    for (&ending, chance) in program.endings.iter().zip(solution.endings?) {
                        results[usize::from(rules.endings[ending].outcome)] += chance;
                    }
                    results.extend(solution.yields.iter().map(|output| output.mean.abs().ln_1p() / 100.0));
                    Some(results)
                };
                let curve: Vec<_> = (0..=STEPS).map(results_at).collect::<Option<_>>()?;
                // Roots make a steady climb count for more than one jump.
                let pairs = curve.windows(2).flat_map(|pair| pair[0].iter().zip(&pair[1]));
                let changes = (pairs.map(|(a, b)| (a - b).abs().sqrt()).sum::<f64>() * 1000.0) as u64;
                Some((changes, (input, from, step)))
            },
        );
    candidates.min_by_key(|(changes, _)| std::cmp::Reverse(*changes)).map(|(_, sweep)| sweep)
}
