//! How a report was made.

use hitcurve_base::lists;
use hitcurve_base::number::{counted, grouped, percent, shortest, significant};
use hitcurve_program::fight::DEFAULT_STRIKES;
use indexmap::IndexSet;

use crate::analysis::{Method, Point, Results, most_trials};
use crate::report::overview::shown_columns;
use crate::report::words::{caveat_in_words, listed};
use crate::scenario::{Effort, Scenario, Statistic};

const NEGLIGIBLE_SHARE: f64 = 1e-4;
const MOST_DEFAULTS: usize = 12;

/// The rules, the trials and the seed.
pub(crate) fn method(results: &Results<'_>) -> String {
    let scenario = results.scenario();
    let seed = scenario.seed();
    let trials = if scenario.is_fight() { "fights" } else { "trials" };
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
        (_, Effort::Precision(reach)) => {
            format!("{}{proviso}, seed {seed}", precision_reached(results, reach))
        }
    };
    let rules: IndexSet<&str> =
        scenario.editions().map(|edition| edition.sources().rules.trim_end_matches(".rules")).collect();
    let cut_off = share_at_points(results, |point| point.fight.as_ref().map_or(0.0, |fight| fight.cut_off));
    let cut_off = cut_off
        .map(|share| format!("; {share} of fights are cut off after {} attacks", grouped(DEFAULT_STRIKES)));
    format!(
        "{} rules, {how}{}",
        listed(rules.into_iter().map(String::from).collect()),
        cut_off.unwrap_or_default()
    )
}

/// The precision reached, in words. Sampling stops once any outcome is within `asked`, which a mean may not yet be.
fn precision_reached(results: &Results<'_>, asked: f64) -> String {
    let scenario = results.scenario();
    let short = scenario.outputs().iter_enumerated().filter_map(|(id, name)| {
        let reaches = (0..results.points())
            .map(|point| results.point(point).outputs[id].sampled(Statistic::Mean).furthest());
        let reach = reaches.fold(0.0, f64::max);
        (reach > asked).then(|| format!("mean {name} to ±{}", shortest(significant(reach, 2))))
    });
    match short.collect::<Vec<_>>() {
        short if short.is_empty() => format!("sampled to ±{}", shortest(asked)),
        short => format!("chances sampled to ±{}, {}", shortest(asked), short.join(", ")),
    }
}

/// `33%`, or `up to 33%` if the points differ. `None` if it is next to nothing at all of them.
fn share_at_points(results: &Results<'_>, share: impl Fn(&Point) -> f64) -> Option<String> {
    let shares = (0..results.points()).map(|point| share(results.point(point)));
    let (least, most) = shares.fold((1.0, 0.0), |(least, most), share| (share.min(least), share.max(most)));
    let extent = if percent(least) == percent(most) { "" } else { "up to " };
    (most >= NEGLIGIBLE_SHARE).then(|| format!("{extent}{}", percent(most)))
}

/// The defaults that the fighters got, since a result says little without them.
fn defaults(scenario: &Scenario) -> Option<String> {
    let stats = &scenario.first_edition().stats();
    let left = scenario.first_edition().defaults_in_force();
    let named = left.iter().map(|&id| format!("{} = {}", stats[id].name, stats.show(id, stats[id].default)));
    (!left.is_empty())
        .then(|| format!("Left at the rules' defaults: {}.", lists::first_names(named, MOST_DEFAULTS)))
}

/// What the results that people are shown take for granted, each thing once.
pub(crate) fn caveats(results: &Results<'_>) -> Vec<String> {
    let scenario = results.scenario();
    let columns = shown_columns(results).into_iter().chain(scenario.compare().map(|compare| &compare.by));
    let of_columns: IndexSet<&str> =
        columns.filter_map(|column| Some(caveat_in_words(column.about.caveat?).in_report)).collect();
    let attacks = if scenario.is_fight() { "a fighter's first attacks" } else { "attacks" };
    let healing = share_at_points(results, |point| point.healing)
        .map(|share| format!("Damage is below 0 in {share} of {attacks}, and these heal their target."));
    healing.into_iter().chain(defaults(scenario)).chain(of_columns.into_iter().map(String::from)).collect()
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
