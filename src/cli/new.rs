//! `new`: a scenario to start from, made from the rules' own inputs or copied from an example.

use std::fmt::Write as _;
use std::fs::{self, File};
use std::io::Write as _;
use std::path::{Path, PathBuf};

use hitcurve_base::error::{Error, Result};
use hitcurve_data::value::Type;
use hitcurve_rules::fight::Team;
use hitcurve_rules::{GROUPS, Input, PLAY, Rules};

use super::examples;
use super::run::has_extension;
use super::terminal::{self, print_lines};
use crate::analysis::starter_sweep::{StarterSweep, starter_sweep};
use crate::builtin;
use crate::host::Disk;
use crate::scenario::RulesFile;

pub(super) fn new(name: &Path, rules_name: &str) -> Result<()> {
    let path = scenario_path(name);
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
    print_lines([next_step(&path)])
}

/// Copies an example with its files. It writes nothing if a different file is in the way of any of them.
pub(super) fn from_example(name: &Path, example: &str) -> Result<()> {
    let path = scenario_path(name);
    let mut missing = Vec::new();
    for (file, contents) in examples::files(example, &path)? {
        if !file.exists() {
            missing.push((file, contents));
        } else if fs::read(&file).map_err(|cause| Error::io("read", &file, &cause))? != contents {
            let error = Error::new(format!("{} exists, and differs from the example's", file.display()));
            return Err(error.help("move it, or give a name in another folder"));
        }
    }
    for (file, contents) in &missing {
        fs::create_dir_all(file.parent().unwrap_or(Path::new("")))
            .and_then(|()| File::create_new(file)?.write_all(contents))
            .map_err(|cause| Error::io("create", file, &cause))?;
    }
    let others = missing.iter().filter(|(file, _)| *file != path);
    print_lines(others.map(|(file, _)| format!("Wrote {}.", file.display())).chain([next_step(&path)]))
}

fn scenario_path(name: &Path) -> PathBuf {
    if has_extension(name, &["toml"]) { name.into() } else { name.with_added_extension("toml") }
}

fn next_step(path: &Path) -> String {
    format!("Wrote {0}. Edit it, then: hitcurve run {0}", path.display())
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

/// The text of a starter scenario for `rules`.
fn scenario(title: &str, rules_name: &str, rules: &Rules) -> String {
    let mut text = format!("title = {}\nrules = {}\n", quoted(title), quoted(rules_name));
    text += "trials = 1_000_000   # for each point; or instead: precision = 0.001\nseed = 0\n";
    let sweep = starter_sweep(rules);
    text += "\n# Every input, at its default. Take the # off a line to change it.\n";
    for group in GROUPS {
        let _ = writeln!(text, "[{group}]");
        let unswept =
            rules.inputs.iter().filter(|input| sweep.is_none_or(|sweep| sweep.input.name != input.name));
        let is_play = |input: &&Input| !rules.actions.is_empty() && input.name == format!("{group}.{PLAY}");
        let (plays, others): (Vec<&Input>, Vec<&Input>) = unswept.partition(is_play);
        text.extend(plays.iter().map(|_| line_of_play(rules)));
        text.extend(others.into_iter().filter_map(|input| commented_line(input, group)));
        text.push('\n');
    }
    if let Some(sweep @ StarterSweep { input, from, step }) = sweep {
        text += "# The first sweep is the x axis; a second makes a grid.\n[[sweep]]\n";
        let _ = writeln!(
            text,
            "stat = {}\nfrom = {from}\nto = {}\nstep = {step}\n",
            quoted(&input.name),
            sweep.to()
        );
    }
    if let Some(hp) = rules.likely_hp(Team::Defender).filter(|_| !rules.outputs.is_empty()) {
        let hp = format!("# hp = {}\n\n", quoted(&rules.inputs[hp].name));
        let _ = write!(text, "# The attacks that it takes to fell the defender.\n# [kill]\n{hp}");
        text += "# Whole fights, in which the two take turns and each has every stat. Use fewer `trials`.\n";
        let _ = write!(text, "# [fight]\n{hp}");
    }
    text += "# `hitcurve check` fails unless this holds at every point.\n# [[expect]]\n";
    let _ = writeln!(text, "# that = \"{} <= 95%\"", rules.outcomes.raw[0].name);
    text
}

/// A `play` of the first action, since to have none is an error where there is a choice.
fn line_of_play(rules: &Rules) -> String {
    let names: Vec<&str> = rules.declared_actions().iter().map(|action| action.name.as_str()).collect();
    let setting = format!("{PLAY} = [{}]", quoted(names[0]));
    format!("{setting:<34} # The preferred first, each with any `if`: {}.\n", names.join(", "))
}

/// The commented-out line that sets `input` to its default; `None` for an input of another group.
fn commented_line(input: &Input, group: &str) -> Option<String> {
    let key = input.name.strip_prefix(group)?.strip_prefix('.')?;
    let is_word = matches!(input.ty, Type::Text | Type::Dice | Type::Choice(_));
    let value = if is_word { quoted(&input.default_text) } else { input.default_text.clone() };
    let has_few_choices = (1..=8).contains(&input.ty.choices().len());
    let choices = if has_few_choices { format!("{}. ", input.ty) } else { String::new() };
    let setting = format!("# {key} = {value}");
    let line = format!("{setting:<34} # {choices}{}", input.doc);
    Some(format!("{}\n", line.trim_end_matches([' ', '#'])))
}
