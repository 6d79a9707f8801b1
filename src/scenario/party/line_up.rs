//! Reads a line-up, such as `2 Goblin + Ogre then Dragon`.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::limits::FIGHTERS;
use hitcurve_base::source::Place;
use hitcurve_data::sheet::{SheetCell, loose_name};
use hitcurve_data::value::{Literal, Value};
use hitcurve_rules::StatId;
use hitcurve_rules::fight::{PerTeam, Team};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{DeclaredParties, MemberId, Party};
use crate::scenario::grid::Grid;
use crate::scenario::grid::axis::Given;
use crate::scenario::settings::sections::Sections;

/// The word between two waves.
const THEN: &str = "then";
/// What may stand between two kinds of fighter.
const AND: [char; 3] = ['+', ',', ';'];
/// The most separators that one name may have in it, as `Dragon, Red` has one.
const MOST_IN_NAME: usize = 3;

/// A member's place in a line-up.
#[derive(Clone, Copy)]
pub(super) struct Listed {
    pub member: MemberId,
    /// `None` for a bare name, which stands `count` times.
    pub number: Option<i64>,
}

/// Those who are listed in each wave.
pub(super) type Waves = Vec<Vec<Listed>>;

/// Where the texts stand that may become a line-up.
pub(super) struct LineUpSources {
    /// The place of each, by its symbol.
    places: FxHashMap<u64, Place>,
    pub has_waves: bool,
    /// For each side: the letters and digits of all of them.
    letters: PerTeam<String>,
}

impl LineUpSources {
    /// Gathers them through any formulas. Refuses a bad line-up that is written out in full.
    pub fn of(parties: &DeclaredParties, sections: &Sections, grid: &Grid) -> Result<Self> {
        let mut sources = Self {
            places: FxHashMap::default(),
            has_waves: parties.builds_have_waves,
            letters: PerTeam::default(),
        };
        let reads = grid.reads();
        for team in Team::BOTH {
            let party = &parties.sides[team];
            let mut feeding: FxHashSet<StatId> = FxHashSet::default();
            let mut open = vec![party.line_up];
            while let Some(stat) = open.pop() {
                open.extend(reads[stat].iter().filter(|_| !feeding.contains(&stat)));
                feeding.insert(stat);
            }
            let mut note = |text: &str, place: &Place| {
                sources.has_waves |= team == Team::Defender && has_waves(text);
                sources.places.entry(Value::symbol(text).bits()).or_insert_with(|| place.clone());
                sources.letters[team] += &loose_name(text);
            };
            let mut formulas: Vec<&str> = Vec::new();
            for assignment in grid.assignments().filter(|assignment| feeding.contains(&assignment.stat)) {
                let Given::Formula(formula) = &assignment.given else { continue };
                formulas.push(&formula.text);
                for cell in formula.expr.cells() {
                    let cells =
                        cell.fields_read().into_iter().flat_map(|field| &cell.table.fields[field].cells);
                    cells.for_each(|SheetCell { text, place }| note(text, place));
                }
            }
            for setting in sections.settings().filter(|setting| feeding.contains(&setting.stat)) {
                let Literal::Text(text) = &setting.literal else { continue };
                note(text, &setting.place);
                if setting.stat == party.line_up && !formulas.contains(&&**text) {
                    party.read_line_up(team, text, &setting.place)?;
                }
            }
        }
        Ok(sources)
    }

    /// Whether some line-up of the `team` may have a fighter of this `name`, whose plural may end otherwise.
    pub fn may_list(&self, team: Team, name: &str) -> bool {
        let name: Vec<char> = loose_name(name).chars().collect();
        self.letters[team]
            .contains(&String::from_iter(&name[..name.len().saturating_sub(2).max(name.len().min(2))]))
    }

    pub fn place_of(&self, line_up: Value) -> Option<&Place> {
        self.places.get(&line_up.bits())
    }
}

/// Whether `text` has the word that parts two waves.
pub(super) fn has_waves(text: &str) -> bool {
    waves_of(text).len() > 1
}

fn waves_of(text: &str) -> Vec<&str> {
    let is_edge = |next: Option<char>| next.is_none_or(|next| !next.is_alphanumeric() && next != '_');
    let mut waves = Vec::new();
    let mut start = 0;
    for (at, _) in text.to_ascii_lowercase().match_indices(THEN) {
        if is_edge(text[..at].chars().next_back()) && is_edge(text[at + THEN.len()..].chars().next()) {
            waves.push(&text[start..at]);
            start = at + THEN.len();
        }
    }
    waves.push(&text[start..]);
    waves
}

impl Party {
    /// The waves of the line-up `text`, which stands at `place`.
    pub(super) fn read_line_up(&self, team: Team, text: &str, place: &Place) -> Result<Waves> {
        if self.roster.is_some() && !self.swept_rows.is_empty() {
            let error = place.error("this side's roster is swept, so each step's rows are its line-up");
            return Err(error.help("leave `line_up` out, or move the table from `[[sweep]]` to `[tables]`"));
        } else if text.trim().is_empty() {
            return Err(place
                .error("this line-up is empty")
                .help("name who fights, as in `2 Goblin + Ogre`"));
        }
        let waves = waves_of(text);
        if team == Team::Attacker && waves.len() > 1 {
            return Err(place.find(THEN).error("only the defenders come in waves").help("swap the sides"));
        }
        FIGHTERS.check(text.matches(AND).count() + waves.len()).map_err(|error| error.at(place))?;
        waves.into_iter().map(|wave| self.read_wave(team, wave, place)).collect()
    }

    fn read_wave(&self, team: Team, text: &str, place: &Place) -> Result<Vec<Listed>> {
        let mut rest = text.trim_matches(|c: char| c.is_whitespace() || c == ',' || c == ';');
        let mut wave = Vec::new();
        loop {
            let ends: Vec<usize> = rest
                .match_indices(AND)
                .map(|(at, _)| at)
                .chain([rest.len()])
                .take(MOST_IN_NAME + 1)
                .collect();
            // A name with a separator in it is taken only as it is spelled.
            let is_whole_name = |&end: &usize| {
                let entry = rest[..end].trim();
                [entry, numbered(entry).map_or(entry, |(_, name)| name)]
                    .iter()
                    .any(|name| self.is_named_exactly(name))
            };
            let end = ends.iter().copied().rfind(is_whole_name).unwrap_or(ends[0]);
            wave.push(self.read_entry(team, rest[..end].trim(), place)?);
            match rest.get(end + 1..) {
                Some(more) => rest = more,
                None => return Ok(wave),
            }
        }
    }

    fn is_named_exactly(&self, name: &str) -> bool {
        self.find(name).is_some_and(|member| self.members[member].name.to_lowercase() == name.to_lowercase())
    }

    fn read_entry(&self, team: Team, entry: &str, place: &Place) -> Result<Listed> {
        if entry.is_empty() {
            return Err(place
                .error("a name is missing from this line-up")
                .help("write it as in `2 Goblin + Ogre then Dragon`"));
        }
        let (number, name) = match numbered(entry).filter(|_| !self.is_named_exactly(entry)) {
            Some((digits, name)) => {
                let number = digits.parse().unwrap_or(i64::MAX);
                FIGHTERS.check(number).map_err(|error| error.at(&place.find(entry)))?;
                (Some(number), name)
            }
            None => (None, entry),
        };
        let singulars = [("", ""), ("s", ""), ("es", ""), ("ves", "f"), ("ies", "y"), ("men", "man")];
        let lower = name.to_lowercase();
        let singular =
            |(plural, ending): (&str, &str)| self.find(&format!("{}{ending}", lower.strip_suffix(plural)?));
        // Without this, `-2 Goblin` or `1.5 Ogre` might be taken for a name with other marks.
        let is_plain = name.starts_with(char::is_alphabetic) || self.is_named_exactly(name);
        let member = singulars.into_iter().find_map(singular).filter(|_| is_plain);
        Ok(Listed { member: member.ok_or_else(|| self.unknown(team, name, &place.find(name)))?, number })
    }

    fn unknown(&self, team: Team, name: &str, place: &Place) -> Error {
        let error = place.error(format!("the {}s have no fighter `{name}`", team.name()));
        if self.is_named {
            error.suggest(name, self.members.iter().map(|member| &member.name))
        } else {
            error.help(format!("give the side a `roster`, or a section such as `[{}.goblin]`", team.name()))
        }
    }
}

/// The digits and the name of `3 Goblin`, `3x Goblin` or `Goblin x3`.
fn numbered(entry: &str) -> Option<(&str, &str)> {
    let is_digits = |word: &&str| !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit());
    let is_times = |c: char| "xX×*".contains(c);
    let leading = || {
        let (first, name) = entry.split_once(char::is_whitespace)?;
        let name = name.trim_start();
        let after_sign = name.strip_prefix(is_times).filter(|rest| rest.starts_with(char::is_whitespace));
        Some((
            Some(first.strip_suffix(is_times).unwrap_or(first)).filter(is_digits)?,
            after_sign.unwrap_or(name).trim_start(),
        ))
    };
    let trailing = || {
        let (name, digits) = entry.rsplit_once(is_times)?;
        Some((Some(digits.trim()).filter(is_digits)?, name.strip_suffix(char::is_whitespace)?.trim_end()))
    };
    leading().or_else(trailing)
}
