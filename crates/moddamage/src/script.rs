//! Reads `config.mdscript`, which nests by indentation (the off-side rule) and may put a body after a colon.

use std::rc::Rc;

use hitcurve_base::error::Result;
use hitcurve_base::limits::{CONFIG_ITEMS, CONFIG_NESTING};
use hitcurve_base::source::Place;

use super::outline::{ConfigLine, LineForm};

/// Parses a script to its top-level lines. `shown` is `text` with its secrets masked.
pub(super) fn read(text: &str, shown: &Place) -> Result<Vec<ConfigLine>> {
    let mut top: Vec<ConfigLine> = Vec::new();
    // The lines whose bodies may go on, outermost first, each with its indent.
    let mut open: Vec<(&str, ConfigLine)> = Vec::new();
    let mut start = 0;
    let mut items = 0;
    // Where the last line starts that had a body after a colon.
    let mut whole_line = None;
    for raw in text.split_inclusive(['\n', '\r']) {
        let code = &raw[..outside_quotes(raw, '#').unwrap_or(raw.len())];
        let indent = &code[..code.len() - code.trim_start().len()];
        let place = shown.part(start + indent.len()..start + code.trim_end().len());
        start += raw.len();
        if code.trim().is_empty() {
            continue;
        }
        while let Some(&(above, _)) = open.last()
            && (indent.len() <= above.len() || !indent.starts_with(above))
        {
            if !above.starts_with(indent) {
                let fault = place.error("this line mixes tabs and spaces otherwise than the one above");
                // Between top-level lines, there is no telling whose line this is.
                if open.len() == 1 {
                    return Err(fault);
                }
                open[0].1.fault.get_or_insert(fault);
            }
            close(&mut open, &mut top);
        }
        if let Some((_, above)) = open.last()
            && whole_line == Some(above.place.range().start)
        {
            let fault = place.error("this is indented under a line that has its body already");
            let fault = fault.and_at(&above.place, "that line");
            open[0].1.fault.get_or_insert(fault);
        }
        let line = split_at_colon(code.trim(), &place);
        if !line.body.is_empty() {
            whole_line = Some(place.range().start);
        }
        items += line.weight();
        CONFIG_NESTING.check(open.len() + 1).map_err(|error| error.at(&place))?;
        CONFIG_ITEMS.check(items).map_err(|error| error.at(&place))?;
        open.push((indent, line));
    }
    while !open.is_empty() {
        close(&mut open, &mut top);
    }
    Ok(top)
}

/// Pops the innermost open line into its parent's body, or into `top`.
fn close(open: &mut Vec<(&str, ConfigLine)>, top: &mut Vec<ConfigLine>) {
    let Some((_, line)) = open.pop() else { return };
    match open.last_mut() {
        Some((_, parent)) => {
            parent.form = LineForm::Header;
            Rc::make_mut(&mut parent.body).push(line);
        }
        None => top.push(ConfigLine { form: LineForm::Header, ..line }),
    }
}

/// Splits `set.damage: 0` into a header and its body, and `if chance.5: set.damage: 0` twice over.
fn split_at_colon(text: &str, place: &Place) -> ConfigLine {
    let mut headers = Vec::new();
    let mut start = 0;
    while headers.len() < 3
        && let Some(colon) = outside_quotes(&text[start..], ':')
    {
        headers.push(ConfigLine::new(
            &text[start..start + colon],
            place.part(start..start + colon),
            LineForm::Header,
        ));
        start = text.len() - text[start + colon + 1..].trim_start().len();
    }
    let mut nested = None;
    if start < text.len() {
        let (text, place) = (&text[start..], place.part(start..text.len()));
        nested =
            Some(assignment(text, &place).unwrap_or_else(|| ConfigLine::new(text, place, LineForm::Text)));
    }
    for header in headers.into_iter().rev() {
        nested = Some(ConfigLine { body: Rc::new(nested.into_iter().collect()), ..header });
    }
    nested.expect("the line is not blank")
}

/// Desugars `set damage += 2` to `set.damage: damage + (2)`, as the plugin's `SetProperty` does.
fn assignment(text: &str, place: &Place) -> Option<ConfigLine> {
    let lower = text.to_ascii_lowercase();
    let rest = lower.strip_prefix("set")?.strip_prefix(['.', ' '])?.trim_start();
    let after = rest.trim_start_matches(|c: char| c.is_alphanumeric() || "_.".contains(c));
    let name_end = text.len() - after.len();
    let name = &text[text.len() - rest.len()..name_end];
    let (sign, value) = match after.trim_start().split_once('=') {
        _ if after.starts_with(" to ") => ("", &after[" to ".len()..]),
        Some((sign @ ("" | "+" | "-" | "*" | "/" | "^" | "%"), value)) => (sign, value),
        _ => return None,
    };
    let start = text.len() - value.trim_start().len();
    let value = Some(&text[start..]).filter(|value| !value.is_empty() && !name.is_empty())?;
    let formula = if sign.is_empty() { value.into() } else { format!("{name} {sign} ({value})") };
    let body = vec![ConfigLine::new(&formula, place.part(start..text.len()), LineForm::Text)];
    Some(ConfigLine {
        body: Rc::new(body),
        ..ConfigLine::new(&format!("set.{name}"), place.part(0..name_end), LineForm::Header)
    })
}

/// The offset of the first `wanted` that is not in quotes.
fn outside_quotes(text: &str, wanted: char) -> Option<usize> {
    let mut quote = None;
    text.find(|c: char| {
        match quote {
            Some(open) if c == open => quote = None,
            None if c == '"' || c == '\'' => quote = Some(c),
            _ => {}
        }
        quote.is_none() && c == wanted
    })
}
