//! Labels that share too little room, cut so that they can still be told apart.

use super::font::Font;

/// A cut moves back by at most so many letters to fall between words.
const LONGEST_WORD: usize = 12;

/// Each of `labels` cut and wrapped to fit `room`. Labels that differ still differ afterwards.
pub(super) fn fitted(font: Font, labels: &[&str], room: f64, most_lines: usize) -> Vec<Vec<String>> {
    let wrap = |text: &str| font.wrap(text, room, most_lines);
    let mut cut: Vec<Vec<String>> = labels.iter().map(|label| wrap(label)).collect();
    for (own, twins) in confused(labels, &cut) {
        let middle = where_it_differs(labels[own], &twins);
        let first_word = labels[own].split(' ').next().unwrap_or_default();
        let named = format!("{first_word} {middle}");
        let has_room = middle.starts_with('…') && font.width(&named) <= room;
        cut[own] = wrap(if has_room { &named } else { &middle });
    }
    for (own, _) in confused(labels, &cut) {
        cut[own] = wrap(&format!("{}. {}", own + 1, cut[own].join(" ")));
    }
    cut
}

/// As [`fitted`], in one line each.
pub(super) fn fitted_in_line(font: Font, labels: &[&str], room: f64) -> Vec<String> {
    fitted(font, labels, room, 1).into_iter().map(|lines| lines.concat()).collect()
}

/// Each label that was cut to the same text as others, with those others.
fn confused<'a>(labels: &[&'a str], cut: &[Vec<String>]) -> Vec<(usize, Vec<&'a str>)> {
    let twins = |own: usize| {
        let others =
            (0..labels.len()).filter(|&other| cut[other] == cut[own] && labels[other] != labels[own]);
        (own, others.map(|other| labels[other]).collect::<Vec<_>>())
    };
    (0..labels.len()).map(twins).filter(|(_, twins)| !twins.is_empty()).collect()
}

/// `label`, with an ellipsis for the start and for the end that it shares with all of its `twins`.
fn where_it_differs(label: &str, twins: &[&str]) -> String {
    let letters: Vec<char> = label.chars().collect();
    let shared_start = |twin: &&str| label.chars().zip(twin.chars()).take_while(|(a, b)| a == b).count();
    let shared_end =
        |twin: &&str| label.chars().rev().zip(twin.chars().rev()).take_while(|(a, b)| a == b).count();
    let start = twins.iter().map(shared_start).min().unwrap_or(0);
    let end = (letters.len() - twins.iter().map(shared_end).min().unwrap_or(0)).max(start);
    let to_space = |letters: &mut dyn Iterator<Item = &char>| {
        letters.take(LONGEST_WORD).position(|&letter| letter == ' ').unwrap_or(0)
    };
    let start = start - to_space(&mut letters[..start].iter().rev().chain(&[' ']));
    let end = end + to_space(&mut letters[end..].iter().chain(&[' ']));
    let ellipsis = |is_cut: bool| if is_cut { "…" } else { "" };
    format!(
        "{}{}{}",
        ellipsis(start > 0),
        String::from_iter(&letters[start..end]),
        ellipsis(end < letters.len())
    )
}

#[cfg(test)]
mod tests {
    use super::super::font::LABEL;
    use super::*;

    #[test]
    fn names_that_differ_in_the_middle_keep_the_middle() {
        let names = [
            "Greatsword of the Dragon King +1 (two-handed)",
            "Greatsword of the Dragon Queen +1 (two-handed)",
        ];
        assert_eq!(fitted_in_line(LABEL, &names, 170.0), ["Greatsword …King…", "Greatsword …Queen…"]);
        assert_eq!(fitted_in_line(LABEL, &names, 80.0), ["…King…", "…Queen…"]);
    }

    #[test]
    fn no_two_labels_read_the_same_however_they_differ() {
        let long = "x".repeat(40);
        let names = ["a", "b", "", "剣"].map(|part| format!("{long}{part}{long}"));
        let nested = ["a", "b"].map(|part| format!("{long}c{long}{part}{long}c{long}"));
        let names: Vec<&str> = names.iter().chain(&nested).map(String::as_str).collect();
        for room in [60.0, 130.0, 400.0] {
            let mut cut = fitted_in_line(LABEL, &names, room);
            assert!(cut.iter().all(|label| LABEL.width(label) <= room), "{cut:?}");
            cut.sort();
            cut.dedup();
            assert_eq!(cut.len(), names.len(), "{cut:?}");
        }
    }
}
