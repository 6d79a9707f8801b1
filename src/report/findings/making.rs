//! How a report was made.

use indexmap::IndexSet;

use crate::analysis::{Method, Results, most_trials};
use crate::number::{counted, grouped, shortest};
use crate::report::words::{caveat_in_words, listed};
use crate::scenario::{Effort, Prominence, Scenario};

/// The rules, the trials and the seed.
pub(crate) fn method(results: &Results<'_>) -> String {
    let scenario = results.scenario();
    let seed = scenario.seed();
    let trials = if scenario.fight().is_some() { "fights" } else { "trials" };
    let points = (0..results.points()).map(|point| results.point(point));
    let mut cut_short = points.filter(|point| point.fight.as_ref().is_some_and(|fight| fight.is_endless));
    let played = cut_short.next().map(|point| point.trials);
    let (effort, proviso) = match played {
        Some(played) if 1 + cut_short.count() == results.points() => (Effort::Trials(played), String::new()),
        Some(played) if played < most_trials(scenario.effort()) => {
            (scenario.effort(), format!(" (only {} where most are undecided)", counted(played, "fight")))
        }
        _ => (scenario.effort(), String::new()),
    };
    let how = match (results.method(), effort) {
        (Method::Exact, _) if results.is_only_bounded() => "solved, attacks to kill within bounds".into(),
        (Method::Exact, _) => "solved exactly".into(),
        (_, Effort::Trials(count)) => format!("{} {trials} a point{proviso}, seed {seed}", grouped(count)),
        (_, Effort::Precision(reach)) => format!("sampled to ±{}{proviso}, seed {seed}", shortest(reach)),
    };
    let rules: IndexSet<&String> = scenario.editions().map(|edition| &edition.sources().rules).collect();
    format!("{} rules, {how}", listed(rules.into_iter().cloned().collect()))
}

/// What the columns that people are shown take for granted, each thing once.
pub(crate) fn caveats(scenario: &Scenario) -> Vec<&'static str> {
    let mut sentences = Vec::new();
    let shown = scenario.columns().iter().filter(|column| column.about.prominence != Prominence::Hidden);
    for caveat in
        shown.chain(scenario.compare().map(|compare| &compare.by)).filter_map(|column| column.about.caveat)
    {
        let sentence = caveat_in_words(caveat).in_report;
        if !sentences.contains(&sentence) {
            sentences.push(sentence);
        }
    }
    sentences
}

/// The command that makes this report again, from the scenario's folder.
pub(crate) fn command(results: &Results<'_>) -> String {
    let scenario = results.scenario();
    let overrides = scenario.overrides();
    let mut words: Vec<String> = vec!["hitcurve".into(), "run".into(), scenario.file_name().into()];
    let mut flag = |name: &str, value: String| words.extend([name.into(), value]);
    for setting in &overrides.settings {
        flag("--set", setting.clone());
    }
    if let Some(trials) = overrides.trials {
        flag("--trials", trials.to_string());
    }
    if let Some(seed) = overrides.seed {
        flag("--seed", seed.to_string());
    }
    match results.method() {
        method if method == scenario.method() => {}
        Method::Both => flag("--method", "both".into()),
        Method::Sample => flag("--method", "sample".into()),
        Method::Exact => flag("--method", "exact".into()),
    }
    shlex::Quoter::new().allow_nul(true).join(words.iter().map(String::as_str)).unwrap_or_default()
}
