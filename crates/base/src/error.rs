//! One error type for every stage, printed in rustc's style.
//!
//! Spelling suggestions go by edit distance: optimal string alignment, a restricted Damerau-Levenshtein distance.

use std::path::Path;
use std::sync::Arc;
use std::{fmt, io};

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use crate::source::Place;

/// The result of anything that reads a user's input or writes a report.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Bad input or failed I/O. `Display` shows the cause, the line at fault and what to try.
#[derive(Clone)]
pub struct Error(Box<Diagnostic>);

/// The text that an [`Error`] points at.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Location {
    /// The file as the error prints it: a path, a workbook's path with its `[sheet]`, or a flag such as `--set`.
    pub file: String,
    /// The line, counted from 1.
    pub line: usize,
    /// The column in characters, counted from 1.
    pub column: usize,
    /// The text's length in characters, up to the end of the line.
    pub length: usize,
}

/// The contents of an [`Error`], which boxes them to keep a `Result` small.
#[derive(Clone)]
struct Diagnostic {
    kind: ErrorKind,
    message: String,
    place: Option<Place>,
    /// A second place, with its label.
    related: Option<(Place, &'static str)>,
    notes: Vec<String>,
    help: Option<String>,
    nearest: Option<NearestNames>,
    /// Further errors, each printed in full after this one.
    others: Vec<Error>,
}

/// A misspelt name and its candidates. They are ranked only when the error is shown, as that reads them all.
#[derive(Clone)]
struct NearestNames {
    typed: String,
    candidates: Arc<[String]>,
}

impl NearestNames {
    /// The help line that lists the closest candidates; `None` if there are no candidates.
    fn help_line(&self) -> Option<String> {
        const SHOWN: usize = 5;
        const LONGEST_COMPARED: usize = 50;
        let start = |text: &str| text.to_lowercase().chars().take(LONGEST_COMPARED).collect::<String>();
        let typed = start(&self.typed);
        let mut names: Vec<&String> = self.candidates.iter().collect();
        // Edits are counted against the length, or any short name would be near.
        names.sort_by_cached_key(|name| {
            let name = start(name);
            strsim::osa_distance(&typed, &name) * 1000 / name.len().max(typed.len()).max(1)
        });
        let shown: Vec<String> = names.iter().take(SHOWN).map(|name| format!("`{name}`")).collect();
        if shown.is_empty() { None } else { Some(format!("nearest: {}", shown.join(", "))) }
    }
}

/// How many errors of one kind are shown with their source lines.
pub const MOST_IN_FULL: usize = 20;

/// Marks the few errors that a caller handles differently from the rest.
#[derive(Clone, Copy, PartialEq)]
pub enum ErrorKind {
    Other,
    /// A formula names something that does not exist.
    UnknownName,
    /// A scenario sets an input that the rules do not have.
    UnknownInput,
    /// A table's cell cannot be read, or a key finds no row.
    Cell,
    /// A key such as `range` would settle how a sheet is read.
    Layout,
    /// A stat is given a value outside its bounds.
    Bounds,
    /// Rules that have two readings, between which `context.source` chooses.
    TwoReadings,
    Cancelled,
}

impl Error {
    /// The cause in one line, without its place.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// Where the cause stands, if it is in a text.
    pub fn location(&self) -> Option<Location> {
        let place = self.0.place.as_ref()?;
        let (line, range) = place.line();
        Some(Location {
            file: place.file_name().into(),
            line: place.line_number(),
            column: line[..range.start].chars().count() + 1,
            length: line[range].chars().count(),
        })
    }

    /// Whether a run ended because its progress callback asked it to.
    pub fn is_cancelled(&self) -> bool {
        self.kind() == ErrorKind::Cancelled
    }
}

// For hitcurve's own crates. Its users see only the methods above.
#[doc(hidden)]
impl Error {
    pub fn new(message: impl Into<String>) -> Self {
        let message = message.into();
        Self(Box::new(Diagnostic {
            kind: ErrorKind::Other,
            message,
            place: None,
            related: None,
            notes: Vec::new(),
            help: None,
            nearest: None,
            others: Vec::new(),
        }))
    }

    /// The error `cannot ACTION PATH: CAUSE`.
    pub fn io(action: &str, path: &Path, cause: &io::Error) -> Self {
        Self::new(format!("cannot {action} {}: {cause}", path.display()))
    }

    pub fn cancelled() -> Self {
        Self::new("the run was cancelled").of_kind(ErrorKind::Cancelled)
    }

    pub fn of_kind(mut self, kind: ErrorKind) -> Self {
        self.0.kind = kind;
        self
    }

    pub fn kind(&self) -> ErrorKind {
        self.0.kind
    }

    /// Points at `place`, unless the error has a place already.
    pub fn at(mut self, place: &Place) -> Self {
        self.0.place.get_or_insert_with(|| place.clone());
        self
    }

    /// Points at the other side of a clash.
    pub fn and_at(mut self, place: &Place, label: &'static str) -> Self {
        self.0.related = Some((place.clone(), label));
        self
    }

    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// Fails with the first of `errors`, which prints the others too; `Ok` if there are none.
    pub fn all(errors: impl IntoIterator<Item = Self>) -> Result<()> {
        let mut errors = errors.into_iter();
        let Some(mut first) = errors.next() else { return Ok(()) };
        first.0.others.extend(errors);
        Err(first)
    }

    pub fn points_at(&self, place: &Place) -> bool {
        self.0
            .place
            .as_ref()
            .is_some_and(|own| own.range() == place.range() && own.file_name() == place.file_name())
    }

    /// Whether both errors have the same message and the same byte range, in whichever file.
    pub fn repeats(&self, other: &Self) -> bool {
        let ranges = [self, other].map(|error| error.0.place.as_ref().map(Place::range));
        self.message() == other.message() && ranges[0] == ranges[1]
    }

    /// Adds a note that names `file`, if the error points into another file.
    pub fn while_reading(self, file: &Path) -> Self {
        let name = file.display().to_string();
        if self.0.place.as_ref().is_some_and(|place| place.file_name() != name) {
            self.note(format!("while reading {name}"))
        } else {
            self
        }
    }

    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = Some(help.into());
        self
    }

    /// Helps with the candidate nearest to `typed`, or else lists them all if they are few.
    pub fn suggest<S: AsRef<str>>(self, typed: &str, candidates: impl IntoIterator<Item = S>) -> Self {
        let candidates: Vec<S> = candidates.into_iter().collect();
        let names: Vec<&str> = candidates.iter().map(AsRef::as_ref).collect();
        match nearest(typed, &names) {
            Some(name) => self.help(format!("did you mean `{name}`?")),
            None if (1..=20).contains(&names.len()) => {
                self.help(format!("expected one of: {}", names.join(", ")))
            }
            None => self,
        }
    }

    /// As [`suggest`](Self::suggest), but of many candidates it lists the few most like `typed`.
    pub fn suggest_nearest(mut self, typed: &str, candidates: Arc<[String]>) -> Self {
        self.0.nearest = Some(NearestNames { typed: typed.into(), candidates });
        self
    }

    /// The error for a reader with no command line: without its places in the text of `flag`, or advice on any flag.
    /// Also returns the line of the first place that was removed.
    pub fn without_flag(&self, flag: &str) -> (Self, Option<String>) {
        let mut error = self.clone();
        let Diagnostic { place, related, notes, help, .. } = &mut *error.0;
        let in_flag = place.take_if(|place| place.file_name() == flag);
        let beside = related.take_if(|(place, _)| place.file_name() == flag).map(|(place, _)| place);
        notes.retain(|note| !note.contains("`--"));
        help.take_if(|help| help.contains("`--"));
        (error, in_flag.or(beside).map(|place| place.line().0.into()))
    }

    /// The error and those that follow it as text, with source lines, notes and help.
    pub fn render(&self, level: Level<'static>, renderer: &Renderer) -> String {
        let Diagnostic { message, place, related, notes, help, nearest, others, .. } = &*self.0;
        let help = nearest.as_ref().and_then(NearestNames::help_line).or_else(|| help.clone());
        let group = Group::with_title(level.clone().primary_title(message))
            .elements(place.iter().map(|place| snippet(place, AnnotationKind::Primary, None)))
            .elements(
                related.iter().map(|(place, label)| snippet(place, AnnotationKind::Context, Some(label))),
            )
            .elements(notes.iter().map(|note| Level::NOTE.message(printable(note))))
            .elements(help.iter().map(|help| Level::HELP.message(printable(help))));
        let others = others.iter().map(|other| format!("\n\n{}", other.render(level.clone(), renderer)));
        renderer.render(&[group]) + &others.collect::<String>()
    }

    /// The same diagnostic, for something that does not stop the run.
    pub fn as_warning(&self) -> String {
        self.render(Level::WARNING, &Renderer::plain())
    }
}

fn snippet<'a>(
    place: &'a Place,
    kind: AnnotationKind,
    label: Option<&'a str>,
) -> Snippet<'a, annotate_snippets::Annotation<'a>> {
    let (line, range) = place.line();
    Snippet::source(line)
        .path(place.file_name())
        .line_start(place.line_number())
        .annotation(kind.span(range).label(label))
}

/// Replaces control characters, which would steer a terminal or break an XML file.
pub fn printable(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{fffe}' | '\u{ffff}'), " ")
}

/// The candidate that `typed` most likely means, if any is close; the first of those that tie.
pub fn nearest<'a>(typed: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let (group, last) = typed.rsplit_once('.').unwrap_or(("", &typed));
    let distance = |candidate: &str| {
        let candidate = candidate.to_lowercase();
        let (its_group, its_last) = candidate.rsplit_once('.').unwrap_or(("", &candidate));
        if last.len().abs_diff(its_last.len()) > 20 || typed.len() > 200 {
            return None;
        }
        // With one of two letters changed, it is another word: `xp` is no slip for `hp`.
        if last.chars().count() <= 2 && !last.chars().all(|letter| its_last.contains(letter)) {
            return None;
        }
        let edits = strsim::osa_distance(last, its_last);
        let abbreviates = last.len() >= 3 && its_last.contains(last);
        let regrouped = strsim::osa_distance(group, its_group).min(2);
        let most_edits = last.len().div_ceil(3).min(last.len() / 2);
        if edits <= most_edits || abbreviates { Some(edits.min(4) + regrouped) } else { None }
    };
    candidates
        .iter()
        .filter_map(|&name| Some((distance(name)?, name)))
        .min_by_key(|pair| pair.0)
        .map(|pair| pair.1)
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(Level::ERROR, &Renderer::plain()))
    }
}

// `main` returning an error, and `unwrap`, print with `Debug`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}
