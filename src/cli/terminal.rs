//! Results go to stdout; progress, warnings and errors to stderr.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::sync::Once;

use annotate_snippets::{Level, Renderer};
use comfy_table::{CellAlignment, Table, presets};
use indicatif::{ProgressBar, ProgressFinish, ProgressState, ProgressStyle};

use crate::analysis::{Observer, Progress, Workload};
use crate::error::{Error, Result, printable};
use crate::scenario::{Effort, Scenario};

/// A reader that has closed the pipe has seen enough: the work goes on, and keeps its exit status.
pub(super) fn print(text: &str) -> Result<()> {
    let mut out = io::stdout().lock();
    match out.write_all(text.as_bytes()).and_then(|()| out.flush()) {
        Err(cause) if cause.kind() != io::ErrorKind::BrokenPipe => {
            Err(Error::new(format!("cannot write the output: {cause}")))
        }
        _ => Ok(()),
    }
}

/// Prints each of `lines`, which may hold a user's text.
pub(super) fn print_lines(lines: impl IntoIterator<Item = impl AsRef<str>>) -> Result<()> {
    print(&lines.into_iter().map(|line| printable(line.as_ref()) + "\n").collect::<String>())
}

/// anstream drops the colours unless stderr is a terminal and `NO_COLOR` is unset.
pub(super) fn note(text: &str) {
    // If stderr itself fails there is nowhere left to say so.
    let _ = writeln!(anstream::stderr(), "{text}");
}

pub(super) fn error(error: &Error) {
    note(&error.render(Level::ERROR, &Renderer::styled()));
}

pub(super) fn warn(warnings: &[Error]) {
    warnings.iter().for_each(|warning| note(&warning.render(Level::WARNING, &Renderer::styled())));
}

/// The lines of a table. A column is set to the right if any cell starts like a number.
pub(super) fn table(header: &[impl AsRef<str>], rows: &[Vec<String>]) -> Vec<String> {
    let mut table = Table::new();
    table.load_style(presets::NOTHING);
    if !header.is_empty() {
        table.set_header(header.iter().map(AsRef::as_ref));
    }
    table.add_rows(rows.iter().map(|row| row.iter().map(|cell| printable(cell))));
    for (index, column) in table.column_iter_mut().enumerate() {
        let is_number = |row: &&Vec<String>| {
            row[index]
                .trim_start_matches(['<', '>', '+', '-'])
                .starts_with(|c: char| c.is_ascii_digit() || c == '∞')
        };
        let is_numeric = !header.is_empty() && rows.iter().filter(is_number).count() * 2 >= rows.len();
        column.set_padding((2, 0)).set_cell_alignment(if is_numeric {
            CellAlignment::Right
        } else {
            CellAlignment::Left
        });
    }
    table.lines().map(|line| line.trim_end().to_owned()).collect()
}

/// Runs `work` under a progress bar, which indicatif shows on a terminal only. Warns as soon as the solver
/// gives up.
pub(super) fn with_progress<T>(
    scenario: &Scenario,
    workload: &Workload,
    quiet: bool,
    work: impl FnOnce(Observer<'_>) -> T,
) -> T {
    let counts_trials = workload.trials > 0 && matches!(scenario.effort(), Effort::Trials(_));
    let (length, unit) =
        if counts_trials { (workload.trials, "trials") } else { (workload.points, "points") };
    let bar = if quiet { ProgressBar::hidden() } else { ProgressBar::new(length) };
    let bar = bar.with_message(printable(scenario.name())).with_finish(ProgressFinish::AndClear);
    let is_shown = !bar.is_hidden();
    let first_unsolved = Once::new();
    let rate = move |state: &ProgressState, out: &mut dyn std::fmt::Write| {
        let (size, prefix) = [(1e9, " billion"), (1e6, " million")]
            .into_iter()
            .find(|(size, _)| state.per_sec() >= *size)
            .unwrap_or((1.0, ""));
        let _ = write!(out, "{:.1}{prefix} {unit}/s", state.per_sec() / size);
    };
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent:>3}%  {rate}  {eta} left")
        .expect("the template is valid");
    bar.set_style(style.with_key("rate", rate));
    work(&|progress| {
        match progress {
            Progress::Trials(trials) if is_shown && counts_trials => bar.inc(trials),
            Progress::Point if is_shown && !counts_trials => bar.inc(1),
            Progress::Unsolved => first_unsolved.call_once(|| bar.suspend(|| warn(&[gave_up(scenario)]))),
            Progress::Trials(_) | Progress::Point => {}
        }
        ControlFlow::Continue(())
    })
}

/// It names no point, since which is first depends on the threads. The run's own warning does.
fn gave_up(scenario: &Scenario) -> Error {
    Error::new(format!("the solver gave up at a point of {}; the run goes on", scenario.name()))
        .help("`--method sample` estimates every value, and spends no time on the solver")
}
