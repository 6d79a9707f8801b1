//! What type a column has, going by its cells.

use crate::error::{Error, Result};
use crate::rules::range::Range;
use crate::scenario::stat::Stat;
use crate::sheet::{Notation, SheetCell, truth_word};
use crate::value::{Literal, Type, Unit};

/// The type that most of a column's cells have, and each cell as one of that type.
pub(super) struct TypedColumn {
    pub ty: Type,
    pub literals: Vec<Result<Literal>>,
}

impl TypedColumn {
    pub fn of(cells: &[&SheetCell], notation: &Notation, header: &str) -> Self {
        let literals: Vec<Result<Literal>> = cells.iter().map(|cell| notation.literal(cell)).collect();
        let ty = most_common_type(cells, &literals);
        let literals =
            cells.iter().zip(literals).map(|(cell, literal)| convert(cell, literal, &ty, header)).collect();
        Self { ty, literals }
    }

    /// A column of 0 and 1 may stand for a condition.
    pub fn bounds(&self) -> Option<Range> {
        let holds_flags = self.ty == Type::Int && self.literals.iter().flatten().all(is_flag);
        holds_flags.then_some(Range::FLAG)
    }

    pub fn unit(&self) -> Unit {
        Unit::common(self.literals.iter().flatten().filter_map(Literal::unit))
    }
}

fn most_common_type(cells: &[&SheetCell], literals: &[Result<Literal>]) -> Type {
    let filled = cells.iter().filter(|cell| !cell.text.is_empty()).count();
    let numbers = literals.iter().filter(|literal| !matches!(literal, Ok(Literal::Text(_)))).count();
    let truths = cells.iter().filter(|cell| truth_word(&cell.text).is_some()).count();
    let flags = literals.iter().flatten().filter(|literal| is_flag(literal)).count();
    let has_fraction = |literal: &Literal| literal.number().is_some() && literal.whole().is_none();
    if truths > 0 && (truths + flags) * 2 > filled {
        Type::Bool
    } else if numbers == 0 || numbers * 2 < filled {
        Type::Text
    } else if literals.iter().flatten().any(has_fraction) {
        Type::Float
    } else {
        Type::Int
    }
}

fn convert(cell: &SheetCell, literal: Result<Literal>, ty: &Type, header: &str) -> Result<Literal> {
    let refused = |why: String| Err(cell.place.error(why));
    match (ty, literal) {
        (Type::Text, _) => Ok(Literal::Text(cell.text.clone())),
        _ if cell.text.is_empty() => {
            refused(format!("a formula reads `{header}`, but this row leaves it empty"))
        }
        (Type::Bool, Ok(flag)) if is_flag(&flag) => Ok(flag),
        (Type::Bool, _) => match truth_word(&cell.text) {
            Some(truth) => Ok(Literal::Bool(truth)),
            None => refused(format!("`{header}` takes yes or no")),
        },
        (_, Ok(Literal::Text(text))) => refused(format!("`{header}` takes a number, not `{text}`")),
        (_, number) => number,
    }
}

/// A sheet keeps 15% as 0.15, and may lose the sign as it is saved or pasted.
pub(super) fn bare_fractions(
    input: &Stat,
    cells: &[&SheetCell],
    literals: &[Result<Literal>],
) -> Option<Error> {
    let is_fraction = |literal: &Literal| matches!(*literal, Literal::Float(value) if value.abs() < 1.0);
    let may_be_fraction = |literal: &Literal| is_fraction(literal) || is_flag(literal);
    if input.unit != Unit::Percent || !literals.iter().flatten().all(may_be_fraction) {
        return None;
    }
    let first = literals.iter().position(|literal| literal.as_ref().is_ok_and(is_fraction))?;
    let SheetCell { text, place } = cells[first];
    let warning = place
        .error(format!("`{text}` is ambiguous: `{}` counts percent, so it is read as {text}%", input.name));
    Some(warning.help("write 15% as `15` or `15%`, not as `0.15`; a `%` sign after this number settles it"))
}

fn is_flag(literal: &Literal) -> bool {
    matches!(literal, Literal::Int(0..=1))
}
