//! A table's sweep with `take`: a step is a combination of several rows, whose columns add up.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::index::List;
use hitcurve_base::limits::TAKEN_ROWS;
use hitcurve_base::number::counted;
use hitcurve_base::source::Place;
use hitcurve_data::sheet::loose_name;
use hitcurve_data::table::{CellQuery, CellType, DataTable, FieldId, Fields, KeyKind, RowId};
use hitcurve_data::value::Type;
use hitcurve_rules::query::Query;
use hitcurve_rules::tree::Expr;
use hitcurve_rules::{Formula, StatId};

use super::SweptTable;
use super::naming::RowNames;
use crate::scenario::grid::axis::Assignment;
use crate::scenario::grid::combined::{Combined, SetSlots};
use crate::scenario::grid::splits::Splits;
use crate::scenario::grid::stat::{StatKind, Stats};
use crate::scenario::settings::sweep::NamedStep;
use crate::scenario::source::document::Item;

/// A sweep's `take`: how many rows make a step, and how often each may be among them.
#[derive(Clone)]
pub(crate) struct TakenRows {
    /// A stat for each row that is taken, which holds that row's number.
    pub(super) row_stats: Vec<StatId>,
    /// How often each row may be taken.
    stock: List<RowId, usize>,
    pub(super) stock_field: Option<FieldId>,
    place: Place,
}

impl TakenRows {
    pub(super) fn read(item: &Item, names: &RowNames, stats: &mut Stats) -> Result<Self> {
        let count = item.count(1)?;
        TAKEN_ROWS.check(count).map_err(|error| error.at(&item.place))?;
        let table = &names.table;
        let add = |nth: u64| {
            stats.add(&format!("row {nth} of {}", table.name), Type::Int, StatKind::Unread, &item.place)
        };
        let row_stats = (1..=count).map(add).collect::<Result<_>>()?;
        let stock_field = table.fields.position(|field| loose_name(&field.header.text) == "stock");
        let stock =
            table.labels.keys().map(|row| stock_field.map_or(Ok(1), |field| stock(table, field, row)));
        Ok(Self { row_stats, stock: stock.collect::<Result<_>>()?, stock_field, place: item.place.clone() })
    }

    pub(super) fn count(&self) -> usize {
        self.row_stats.len()
    }

    /// Makes formulas read each column's sum. Until this is called they read one row, as the table's `where` must.
    pub(super) fn sum_columns(&self, names: &RowNames, stats: &mut Stats) -> Result<()> {
        for (id, field) in names.table.fields.iter_enumerated() {
            let cell = CellQuery::new(names.table.clone(), KeyKind::Position, Fields::One(id))?.summed();
            let ty = cell.reading.ty();
            let rows = self.row_stats.iter().copied().map(Expr::Stat).collect();
            let read = Expr::Query(Box::new(Query::Cell(cell)), rows, field.header.place.clone());
            let stat = &mut stats[names.field_stats[id]];
            stat.ty = ty.clone();
            stat.cell = Some((read, ty));
        }
        Ok(())
    }

    /// Keeps only the rows of this label, such as `Agility + Fortune`.
    pub fn pick(&mut self, rows: &[NamedStep], label: &str, place: &Place) -> Result<()> {
        let mut picked: List<RowId, usize> = self.stock.iter().map(|_| 0).collect();
        for part in names_in(label, rows) {
            let choice = &rows[NamedStep::find(rows, "row", part, place)?];
            let row = choice.row.expect("it is a table's");
            picked[row] += 1;
            if picked[row] > self.stock[row] {
                return Err(place.error(format!("the stock of `{}` is {}", choice.label, self.stock[row])));
            }
        }
        if picked.iter().sum::<usize>() != self.row_stats.len() {
            let rows = counted(self.row_stats.len(), "row");
            return Err(place.error(format!("name {rows}, with ` + ` between them")));
        }
        self.stock = picked;
        Ok(())
    }

    /// Every combination of the `choices` that is in stock. `common` is what the columns set.
    pub fn steps(&self, choices: &[NamedStep], common: Vec<Assignment>) -> Result<Combined> {
        let rows: Vec<(RowId, String)> =
            choices.iter().filter_map(|choice| Some((choice.row?, as_term(&choice.label)))).collect();
        let caps: Vec<usize> =
            rows.iter().map(|&(row, _)| self.stock[row].min(self.row_stats.len())).collect();
        let in_stock: usize = caps.iter().sum();
        if in_stock < self.row_stats.len() {
            let error = self.place.error(format!("the table has only {} to take", counted(in_stock, "row")));
            return Err(error.help("a `stock` column lets a row be taken more than once"));
        }
        let splits = Splits::new(caps, self.row_stats.len()).map_err(|error| error.at(&self.place))?;
        Ok(Combined { splits, slots: SetSlots::Rows { rows, row_stats: self.row_stats.clone() }, common })
    }

    /// Refuses a formula that reads the label or a column which cannot be summed.
    pub(super) fn reject_text(&self, table: &SweptTable, formula: &Formula, stats: &Stats) -> Result<()> {
        let names = &table.names;
        let refusal = |stat: StatId| -> Error {
            let error = formula
                .place
                .error(format!("`take` adds rows up, and `{}` is no number or dice", stats[stat].name));
            error
                .and_at(&self.place, "taken here")
                .help("give each row a number for it, such as 1 or 0, or `ignore` the column")
        };
        if table.roster_of.is_none() && formula.expr.stats().contains(&names.label_stat) {
            return Err(refusal(names.label_stat));
        }
        for query in formula.expr.queries() {
            if let Query::Cell(
                cell @ CellQuery { sums_rows: true, reading: CellType::Text | CellType::Truth, .. },
            ) = query
                && let Some(field) = names.own_field(cell)
            {
                return Err(refusal(names.field_stats[field]));
            }
        }
        Ok(())
    }
}

/// A name that has a `+` of its own goes in brackets, so that two sets cannot have one label.
fn as_term(name: &str) -> String {
    if name.contains(" + ") { format!("({name})") } else { name.into() }
}

/// Splits a set's label into the names of its rows.
fn names_in<'a>(mut label: &'a str, rows: &'a [NamedStep]) -> Vec<&'a str> {
    let separator = if label.contains(" + ") { " + " } else { "+" };
    let mut names = Vec::new();
    while !label.is_empty() {
        let bracketed = rows.iter().filter(|row| row.label.contains(" + "));
        let whole = bracketed
            .into_iter()
            .find_map(|row| Some((&*row.label, label.strip_prefix(&as_term(&row.label))?)));
        let (name, rest) = whole.or(label.split_once(separator)).unwrap_or((label, ""));
        names.push(name.trim());
        label = rest.strip_prefix(separator).unwrap_or(rest);
    }
    names
}

fn stock(table: &DataTable, field: FieldId, row: RowId) -> Result<usize> {
    let field = &table.fields[field];
    if !field.has(row) {
        return Ok(1);
    }
    let count = field.number(row).transpose()?.and_then(|number| usize::try_from(number.whole()?).ok());
    let cell = &field.cells[row];
    count.ok_or_else(|| {
        cell.place.error(format!("`stock` takes a whole number of at least 0, not `{}`", cell.text))
    })
}
