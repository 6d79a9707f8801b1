//! Checks what reads a table: `weapons[key].column`, `elements[key, key]` and `has(…)`.

use hitcurve_base::error::Result;
use hitcurve_base::source::Place;
use hitcurve_data::table::{CellQuery, Fields, KeyKind};
use hitcurve_data::value::Type;

use super::{Checker, Typed};
use crate::query::Query;
use crate::syntax::{self, Name};
use crate::tree::Expr;

impl Typed {
    /// Retypes a table's cell as `wanted`, if it can be read so. Any other expression stays as it is.
    pub(super) fn read_as(mut self, wanted: &Type) -> Self {
        if let Expr::Query(query, ..) = &mut self.expr
            && let Query::Cell(cell) = &mut **query
        {
            cell.read_as(wanted);
            self.ty = cell.reading.ty();
        }
        self
    }
}

impl Checker<'_> {
    pub(super) fn lookup(
        &mut self,
        name: &Name,
        keys: &[syntax::AstExpr],
        field: Option<&Name>,
        place: &Place,
    ) -> Result<Typed> {
        let tables = self.names.tables();
        let Some(table) = tables.find(&name.text) else {
            let how = match self.file {
                Some(_) => format!("declare it: `table {0} = \"{0}.csv\"`", name.text),
                None => "name its file under `[tables]`".into(),
            };
            let error = name.place.error(format!("unknown table `{}`", name.text));
            return Err(error.help(how).suggest(&name.text, tables.names()));
        };
        let (kinds, keys): (Vec<KeyKind>, Vec<Expr>) =
            keys.iter().map(|key| self.key(key)).collect::<Result<_>>()?;
        let (row, fields) = match (&kinds[..], field) {
            (&[row], Some(field)) => (row, Fields::One(table.field(&field.text, &field.place)?)),
            (&[row, column], None) => (row, Fields::ByKey(column)),
            _ => {
                let error = place.error("a lookup names a row and a column");
                return Err(error.help(format!("write `{0}[row].column` or `{0}[row, column]`", name.text)));
            }
        };
        let cell = CellQuery::new(table.clone(), row, fields).map_err(|error| error.at(place))?;
        cell.note_read();
        let ty = cell.reading.ty();
        Ok(Typed { expr: Expr::Query(Box::new(Query::Cell(cell)), keys, place.clone()), ty })
    }

    fn key(&mut self, key: &syntax::AstExpr) -> Result<(KeyKind, Expr)> {
        let mut typed = self.expr(key, None)?;
        if matches!(typed.ty, Type::Float | Type::Bool) {
            typed = typed.read_as(&Type::Text);
        }
        for choice in typed.ty.choices() {
            self.names.tables().lexicon.add_word(choice);
        }
        match typed.ty {
            Type::Int => Ok((KeyKind::Int, typed.expr)),
            Type::Text | Type::Choice(_) => Ok((KeyKind::Word, typed.expr)),
            other => {
                let error = key.place.error(format!("a key is text, a choice or an int, not `{other}`"));
                Err(if other == Type::Float { error.help("round it first") } else { error })
            }
        }
    }

    pub(super) fn has(&mut self, cell: &syntax::AstExpr) -> Result<Expr> {
        if let Expr::Query(query, keys, place) = self.expr(cell, None)?.expr
            && let Query::Cell(cell) = *query
        {
            return Ok(Expr::Query(Box::new(Query::Has(cell)), keys, place));
        }
        Err(cell.place.error("`has` takes a table's cell, such as `mob.hp`"))
    }
}

/// The column `stats_2`, for `stats[2]`.
pub(super) fn item_column(array: &Name, position: &syntax::AstExpr) -> Option<Name> {
    let position: usize = position.place.text().parse().ok()?;
    Some(Name { text: format!("{}_{position}", array.text), place: array.place.clone() })
}
