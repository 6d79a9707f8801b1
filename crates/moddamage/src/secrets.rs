//! Keeps the `server-*` password out of everything that is printed.

use hitcurve_base::source::Place;

const KEYS: [&str; 2] = ["server-", "password"];

pub(super) fn is_secret_key(key: &str) -> bool {
    let key = key.to_ascii_lowercase();
    KEYS.iter().any(|secret| key.contains(secret))
}

/// `text` up to the end of a `server-password` in it, which a slip in the YAML may have run into a routine.
pub(super) fn without_password(text: &str) -> &str {
    const KEY: &str = "server-password";
    text.to_ascii_lowercase().find(KEY).map_or(text, |start| &text[..start + KEY.len()])
}

/// The file as errors may show it: whatever follows a secret key is blanked, and nothing moves.
pub(super) fn masked(file: &Place) -> Place {
    let mut shown = String::with_capacity(file.text().len());
    // A value may go on in the lines that are indented further than its key, or listed under it.
    let mut key_indent = None;
    for line in file.text().split_inclusive('\n') {
        let content = line.trim_end_matches(['\r', '\n']);
        let lower = line.to_ascii_lowercase();
        let indent = content.len() - content.trim_start().len();
        let is_blank = indent == content.len();
        key_indent =
            key_indent.filter(|&key| indent > key || is_blank || content[indent..].starts_with(['-', '#']));
        let key = KEYS
            .iter()
            .filter_map(|key| lower.find(key))
            .filter(|&start| !lower[..start].ends_with("group."))
            .min();
        let kept = match key {
            _ if key_indent.is_some() => indent,
            Some(start) => {
                let starts_the_line = start <= indent + 1 && !content[indent..].starts_with('#');
                if starts_the_line {
                    key_indent = Some(indent);
                }
                let in_key = |c: char| c.is_ascii_alphabetic() || c == '-';
                content[start..].find(|c| !in_key(c)).map_or(content.len(), |length| start + length)
            }
            None => content.len(),
        };
        let hidden = content.len() - kept;
        shown += &content[..kept];
        shown.extend(" ***".chars().chain(std::iter::repeat(' ')).take(hidden));
        shown += &line[content.len()..];
    }
    Place::whole(file.file_name(), shown)
}
