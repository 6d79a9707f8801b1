//! Measures text, and cuts or wraps it to fit.

use super::paint::Paint;

// `REGULAR` and `BOLD`, by code point and in `PARTS_OF_AN_EM`, from `build/widths.rs`.
include!(concat!(env!("OUT_DIR"), "/widths.rs"));

/// Covers the tables' rounding, and a reader's font that is a little wider still.
const ALLOWANCE: f64 = 1.02;

pub(super) const TICK: Font = Font { size: 12.0, paint: Paint::Muted, bold: false };
pub(super) const LABEL: Font = Font { size: 13.0, paint: Paint::Ink, bold: false };

/// A text's size in pixels, its colour and its weight.
#[derive(Clone, Copy)]
pub(super) struct Font {
    pub size: f64,
    pub paint: Paint,
    pub bold: bool,
}

impl Font {
    /// The width of `text` in DejaVu Sans, which is wider than the fonts that browsers choose.
    /// CJK and emoji take an em each.
    pub fn width(self, text: &str) -> f64 {
        let advances = if self.bold { BOLD } else { REGULAR };
        let ems = |letter: char| {
            advances.get(letter as usize).map_or(1.0, |&parts| f64::from(parts) / PARTS_OF_AN_EM)
        };
        text.chars().map(ems).sum::<f64>() * self.size * ALLOWANCE
    }

    /// `text`, with an ellipsis in it if it is wider than `room`. Long names often differ only at the end.
    pub fn fit(self, text: &str, room: f64) -> String {
        let letters: Vec<char> = text.chars().collect();
        if letters.len() < 400 && self.width(text) <= room {
            return text.into();
        }
        let cut_to = |count: usize| -> String {
            letters[..count - count / 3]
                .iter()
                .chain(&['…'])
                .chain(&letters[letters.len() - count / 3..])
                .collect()
        };
        let counts: Vec<usize> = (1..letters.len().min(400)).collect();
        cut_to(counts.partition_point(|&count| self.width(&cut_to(count)) <= room))
    }

    /// `text` in at most `most_lines` lines.
    pub fn wrap(self, text: &str, room: f64, most_lines: usize) -> Vec<String> {
        self.fill_lines(text.split_inclusive(' '), room, most_lines)
    }

    /// As [`wrap`](Self::wrap), but a word that is longer than a line breaks anywhere: some languages have no spaces.
    pub fn wrap_anywhere(self, text: &str, room: f64, most_lines: usize) -> Vec<String> {
        let pieces = text.split_inclusive(' ').flat_map(|word| {
            let is_too_long = self.width(word.trim_end()) > room;
            word.split_inclusive(move |_| is_too_long)
        });
        self.fill_lines(pieces, room, most_lines)
    }

    fn fill_lines<'t>(
        self,
        words: impl Iterator<Item = &'t str>,
        room: f64,
        most_lines: usize,
    ) -> Vec<String> {
        let mut lines = vec![(String::new(), 0.0)];
        for word in words.take(500) {
            let width = self.width(word);
            let is_last = lines.len() == most_lines;
            match lines.last_mut().filter(|(line, used)| line.is_empty() || is_last || used + width <= room) {
                Some((line, used)) => {
                    line.push_str(word);
                    *used += width;
                }
                None => lines.push((word.into(), width)),
            }
        }
        lines.iter().map(|(line, _)| self.fit(line.trim_end(), room)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn widths_are_those_of_dejavu_sans() {
        // The font's own advances, in 2,048ths of an em.
        for (text, bold, units) in [
            ("0", false, 1303.0),
            ("0", true, 1425.0),
            ("Wi", false, 2025.0 + 569.0),
            ("剣🎲", false, 4096.0),
        ] {
            let ratio = Font { size: 2048.0, bold, ..LABEL }.width(text) / units;
            assert!((1.0..1.04).contains(&ratio), "{text}: {ratio}");
        }
    }
}
