//! Words as people and spreadsheets write them.

/// `true` and `false` as people and spreadsheets write them.
pub(crate) fn truth_word(word: &str) -> Option<bool> {
    match word.to_lowercase().as_str() {
        "true" | "yes" => Some(true),
        "false" | "no" => Some(false),
        _ => None,
    }
}

/// A name with its letter case and spacing taken out.
pub(crate) fn squashed(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// `Base Attack` as `base_attack`.
pub(crate) fn as_name(text: &str) -> String {
    let words = text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("_").to_lowercase()
}

pub(crate) fn is_label_header(header: &str) -> bool {
    squashed(header) == "name"
}

/// Whether a cell starts as a number or dice do, which few headers do.
pub(super) fn is_figure(text: &str) -> bool {
    text.trim_start_matches(['+', '-', '−', '.']).starts_with(|c: char| c.is_ascii_digit())
}

/// `#1` is a rank, and a lone `#` heads the rows' numbers.
pub(super) fn is_comment(text: &str) -> bool {
    let rest = text.strip_prefix('#').or(text.strip_prefix("//"));
    rest.is_some_and(|rest| rest.starts_with(|c: char| !c.is_ascii_digit()))
}
