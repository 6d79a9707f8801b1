//! Keeps of each table's file the sheets, the rows and the columns that any scenario uses.

use std::collections::BTreeMap;

use hitcurve_base::error::Result;
use hitcurve_base::number::counted;
use hitcurve_data::sheet::packed::SHEET_LIST;
use hitcurve_data::sheet::{ColumnUse, Sheet, SheetRow};

use super::Pack;
use super::writing::{self, Style, Trimmed};

/// How many rows, columns or sheets one sentence names.
const MOST_NAMED: usize = 8;

/// The tables' files, by their paths in the pack. A file has an entry for each of its sheets, and for each cut of them.
#[derive(Default)]
pub(super) struct TableFiles<'a>(BTreeMap<String, Vec<UsedSheet<'a>>>);

/// A sheet, with all that any scenario uses of it.
struct UsedSheet<'a> {
    sheet: &'a Sheet,
    /// How each column is used, if at all.
    uses: Vec<Option<ColumnUse>>,
    /// The rows that are read, by their numbers.
    rows: BTreeMap<usize, &'a SheetRow>,
    /// Whether it is read from its workbook where no sheet is named.
    is_default: bool,
}

impl<'a> TableFiles<'a> {
    pub fn add(&mut self, path: String, sheet: &'a Sheet) -> Result<()> {
        let sheets = self.0.entry(path).or_default();
        let at = sheets
            .iter()
            .position(|used| used.sheet.part_name() == sheet.part_name())
            .unwrap_or(sheets.len());
        if at == sheets.len() {
            sheets.push(UsedSheet {
                sheet,
                uses: vec![None; sheet.header.len()],
                rows: BTreeMap::new(),
                is_default: false,
            });
        }
        sheets[at].add(sheet)
    }

    /// Adds each sheet to `pack`, trimmed, with the sentences on what it holds and lacks.
    pub fn write(&self, style: Style, pack: &mut Pack) {
        for (path, sheets) in &self.0 {
            let mut sheets: Vec<&UsedSheet<'_>> = sheets.iter().collect();
            sheets.sort_by_key(|used| !used.is_default);
            if let Some(tab) = &sheets[0].sheet.tab {
                let names: indexmap::IndexSet<&str> =
                    sheets.iter().filter_map(|used| tab_name(used.sheet)).collect();
                let names: Vec<&str> = names.into_iter().collect();
                pack.files.insert(format!("{path}/{SHEET_LIST}"), names.join("\n") + "\n");
                let others = tab.all.iter().map(String::as_str).filter(|name| !names.contains(name));
                pack.left_out.extend(sentence(path, "sheet", others.collect()));
            }
            let has_ending = |ending: &str| path.to_lowercase().ends_with(ending);
            let is_cut = sheets.iter().any(|used| used.sheet.is_cut()) || has_ending(".yml") || has_ending(".yaml")
                // Only CSV can say that it lacks rows.
                || (has_ending(".json") && sheets[0].lacks_rows());
            for used in sheets {
                let is_part = is_cut || used.sheet.tab.is_some();
                let path = if is_part { format!("{path}/{}", used.sheet.part_name()) } else { path.clone() };
                pack.held.extend(used.held(&path));
                pack.left_out.extend(used.left_out(&path));
                let text = if has_ending(".json") && !is_cut {
                    writing::json(&used.trimmed())
                } else {
                    writing::csv(&used.trimmed(), if is_cut { Style::Prefaced } else { style })
                };
                pack.files.insert(path, text);
            }
        }
    }
}

impl<'a> UsedSheet<'a> {
    /// Adds the uses of another reading of the same sheet.
    fn add(&mut self, again: &'a Sheet) -> Result<()> {
        let [known, new] = [self.sheet, again].map(|sheet| &sheet.header[0].place);
        if known.range() != new.range() {
            let error = new.error("cannot share this table, since two of its rows are taken for its header");
            return Err(error.and_at(known, "the other").help("a column called `name` marks the header"));
        }
        for (column, known) in self.uses.iter_mut().enumerate() {
            *known = again.uses.of(column).max(*known);
        }
        self.rows.extend(
            again.rows.iter().filter(|row| again.uses.has_row(row.number)).map(|row| (row.number, row)),
        );
        self.is_default |= again.tab.as_ref().is_some_and(|tab| tab.is_default);
        if again.rows.len() > self.sheet.rows.len() {
            self.sheet = again;
        }
        Ok(())
    }

    fn is_read(&self) -> bool {
        self.uses.contains(&Some(ColumnUse::Read))
    }

    fn lacks_rows(&self) -> bool {
        self.sheet.lacks_rows || (self.is_read() && self.rows.len() < self.sheet.rows.len())
    }

    fn trimmed(&self) -> Trimmed<'a> {
        let sheet = self.sheet;
        let kept: Vec<usize> = (0..self.uses.len()).filter(|&column| self.uses[column].is_some()).collect();
        let mut rows: Vec<Vec<&str>> = Vec::new();
        for &row in self.rows.values() {
            let text = |&column: &usize| {
                if self.uses[column] == Some(ColumnUse::Read) { &*row[column].text } else { "" }
            };
            rows.push(kept.iter().map(text).collect());
        }
        rows.retain(|row| row.iter().any(|text| !text.is_empty()));
        // A table must have a row, and a key that is an int must find numbers.
        if rows.is_empty() {
            rows.push(vec![if self.is_read() { "0" } else { "-" }; kept.len()]);
        }
        let header = kept.iter().map(|&column| &*sheet.header[column].text).collect();
        let needed_mark = |row: &Vec<&str>| {
            kept.iter().zip(row).find_map(|(&column, text)| sheet.notations[column].mark_needed_by(text))
        };
        let decimal_mark = rows.iter().find_map(needed_mark);
        Trimmed {
            header,
            rows,
            separator: sheet.separator.unwrap_or(b','),
            decimal_mark,
            lacks_rows: self.lacks_rows(),
        }
    }

    /// `mobs.csv: holds 2 of 3 rows (Rat, Ogre) and 2 columns (name, ac)`
    fn held(&self, path: &str) -> Option<String> {
        let read = || (0..self.uses.len()).filter(|&column| self.uses[column] == Some(ColumnUse::Read));
        let label = read().find(|&column| column == self.sheet.label_column()).or(read().next())?;
        let labels = self.rows.values().map(|row| &*row[label].text).collect();
        let all = counted(self.sheet.rows.len(), "row");
        let rows = if self.rows.len() < self.sheet.rows.len() {
            format!("{} of {all}", self.rows.len())
        } else {
            all
        };
        let headers = read().map(|column| &*self.sheet.header[column].text).collect();
        let columns = counted(read().count(), "column");
        Some(format!("{path}: holds {rows} ({}) and {columns} ({})", first_of(labels), first_of(headers)))
    }

    fn left_out(&self, path: &str) -> Option<String> {
        if !self.is_read() {
            return Some(format!("{path}: left out every row, since nothing looks it up"));
        }
        let unread =
            self.sheet.header.iter().zip(&self.uses).filter(|(_, used)| **used != Some(ColumnUse::Read));
        sentence(path, "column", unread.map(|(header, _)| &*header.text).collect())
    }
}

fn tab_name(sheet: &Sheet) -> Option<&str> {
    sheet.tab.as_ref().map(|tab| &*tab.name)
}

/// `mobs.csv: left out 2 columns (loot, notes)`
fn sentence(path: &str, noun: &str, names: Vec<&str>) -> Option<String> {
    (!names.is_empty())
        .then(|| format!("{path}: left out {} ({})", counted(names.len(), noun), first_of(names)))
}

fn first_of(mut names: Vec<&str>) -> String {
    if names.len() > MOST_NAMED {
        names.splice(MOST_NAMED.., ["…"]);
    }
    names.join(", ")
}
