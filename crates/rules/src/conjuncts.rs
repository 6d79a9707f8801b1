//! Splits a condition at each outermost `and`, so that a message can say which part failed.

use hitcurve_base::source::Place;

use super::parser::parse_formula;
use super::syntax::AstExprKind;

/// The operands of the outermost `and`s, as text. Text that does not parse is one part, whose check will say why.
pub fn conjuncts(text: &str) -> Vec<String> {
    let whole = Place::whole("", text);
    let Ok(parsed) = parse_formula(text, &|range| whole.part(range)) else { return vec![text.into()] };
    let mut parts = Vec::new();
    let mut worklist = vec![&parsed];
    while let Some(part) = worklist.pop() {
        match &part.kind {
            AstExprKind::And(pair) => worklist.extend(pair.iter().rev()),
            _ => parts.push(part.place.text().into()),
        }
    }
    parts
}
