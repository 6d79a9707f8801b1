//! Words as people and spreadsheets write them.

use hitcurve_base::error::Error;

/// `true` and `false` as people and spreadsheets write them.
pub fn truth_word(word: &str) -> Option<bool> {
    match word.to_lowercase().as_str() {
        "true" | "yes" => Some(true),
        "false" | "no" => Some(false),
        _ => None,
    }
}

/// A name's letters and digits alone, in lower case, for loose comparison: `Base Attack` as `baseattack`.
pub fn loose_name(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Text in snake case, as formulas spell it: `Base Attack` as `base_attack`.
pub fn as_name(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

/// Whether `header` is `name`, which heads the rows' labels by default.
pub fn is_label_header(header: &str) -> bool {
    loose_name(header) == "name"
}

/// Whether a cell starts as a number or dice do, which few headers do.
pub fn is_figure(text: &str) -> bool {
    text.trim_start_matches(['+', '-', '−', '–', '.']).starts_with(|c: char| c.is_ascii_digit())
}

/// Whether `text` starts as a comment does, with `#` or `//`. But `#1` is a rank, and a lone `#` heads row numbers.
pub(super) fn is_comment(text: &str) -> bool {
    let rest = text.strip_prefix('#').or(text.strip_prefix("//"));
    rest.is_some_and(|rest| rest.starts_with(|c: char| !c.is_ascii_digit()))
}

/// Whether a row's label says that it stands for no item at all.
pub(super) fn means_nothing(label: &str) -> bool {
    let name = as_name(label);
    matches!(name.split('_').next(), Some("" | "no" | "none" | "nothing" | "empty" | "unarmed" | "bare"))
}

/// What a cell holds where its line has ended too soon.
pub(super) const NO_CELL: &str = "(no cell)";
/// What a workbook's cell holds where it has a formula but no result.
pub(super) const NEVER_SAVED: &str = "(a formula whose value was never saved)";
const FORMULA_ERRORS: [&str; 10] =
    ["#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!", "#ERROR!"];

/// Why the cell `text` under `header` has no value, not even as text.
pub(crate) fn fault_in(text: &str, header: &str) -> Option<Error> {
    let (cause, help) = match text {
        NO_CELL => ("this row has fewer cells than the rest", "an empty cell needs its separator too"),
        NEVER_SAVED => (
            "its formula's result was never saved",
            "recalculate the workbook in a spreadsheet program, and save it",
        ),
        _ if FORMULA_ERRORS.contains(&text) || text.strip_prefix("Err:").is_some_and(is_figure) => {
            ("its formula gives an error", "mend the formula in the spreadsheet")
        }
        _ => return None,
    };
    Some(Error::new(format!("`{header}` has no value here: {cause}")).help(help))
}
