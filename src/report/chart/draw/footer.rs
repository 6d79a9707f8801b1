//! Packs a chart's caption into the two lines under its file.

use hitcurve_base::lists;

use super::font::Font;
use super::paint::Paint;
use crate::report::chart::caption::Caption;

pub(super) const FOOTER: Font = Font { size: 11.0, paint: Paint::Muted, bold: false };
/// No line has room for more fixed stats.
const MOST_STATS: usize = 16;

/// The method and the fixed stats, and below them the chart's own sentences: as many whole ones as fit in `room`.
pub(super) fn lines(caption: &Caption, room: f64) -> Vec<String> {
    let mut own = caption.own();
    let mut lines =
        [caption.method.as_str(), own.next().unwrap_or_default()].map(|text| FOOTER.fit(text, room));
    let add = |line: &mut String, sentence: &str| {
        let fits = FOOTER.width(line) + FOOTER.width(" ") + FOOTER.width(sentence) <= room;
        if fits {
            line.extend([" ", sentence]);
        }
        fits
    };
    for sentence in own {
        let _ = add(&mut lines[1], sentence) || add(&mut lines[0], sentence);
    }
    let fixed = |count: usize| format!("Fixed: {}.", lists::first_names(&caption.fixed, count));
    let _ = (1..=caption.fixed.len().min(MOST_STATS)).rev().any(|count| add(&mut lines[0], &fixed(count)));
    lines.into_iter().filter(|line| !line.is_empty()).collect()
}
