//! Checks a `play` or a `target`. Each is written in a scenario and reads its names, but runs as a part of the rules.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::source::Place;
use hitcurve_data::value::{Type, Unit};

use super::{Checker, Names, Typed};
use crate::parser::{parse_play_entry, parse_targeting};
use crate::percent::scale_formula;
use crate::syntax::{AstEntry, AstExpr, AstTargeting, File, Name};
use crate::tactics::{Count, Entry, TargetRule, Targeting};
use crate::tree::Expr;
use crate::{BEST, PLAY, Reach, Rules};

/// Each way to pick a target, and whether it may have an argument and may lack one.
const TARGET_RULES: [(&str, TargetRule, bool, bool); 6] = [
    ("first", TargetRule::First, false, true),
    ("weakest", TargetRule::Least, false, true),
    ("strongest", TargetRule::Most, false, true),
    ("random", TargetRule::Random, true, true),
    ("least", TargetRule::Least, true, false),
    ("most", TargetRule::Most, true, false),
];

/// The checker of one text, which gives the `rules` any variables that the text needs.
struct OrderChecker<'a> {
    rules: &'a mut Rules,
    text: &'a str,
    names: &'a dyn Names,
    warnings: &'a mut Vec<Error>,
}

/// One entry of a `play`: that of its action among the `actions`, with the entry's own condition and target.
pub(crate) fn check_play_entry(
    rules: &mut Rules,
    text: &str,
    place: &Place,
    actions: &[Entry],
    names: &dyn Names,
    warnings: &mut Vec<Error>,
) -> Result<Entry> {
    let AstEntry { action, targeting, condition } = parse_play_entry(text, &locator(text, place))?;
    let mut entry = Entry { place: place.clone(), ..actions[action_named(rules, &action)?].clone() };
    let mut checker = OrderChecker { rules, text, names, warnings };
    if let Some(condition) = condition {
        let (condition, counts) = checker.expr(condition, &Type::Bool)?;
        entry.test = Expr::all([entry.test, condition.expr]);
        entry.counts = counts;
    }
    if let Some(targeting) =
        targeting.as_ref().filter(|_| entry.reach.is_area() || entry.reach == Reach::Nobody)
    {
        let error = targeting.name.place.error(format!("`{}` has no one target to pick", action.text));
        return Err(error.help("to narrow its targets, write `if` and a condition on the `defender`"));
    }
    entry.targeting = targeting.map(|targeting| checker.targeting(targeting)).transpose()?;
    Ok(entry)
}

/// The value of a fighter's `target`.
pub(crate) fn check_targeting(
    rules: &mut Rules,
    text: &str,
    place: &Place,
    names: &dyn Names,
    warnings: &mut Vec<Error>,
) -> Result<Targeting> {
    OrderChecker { rules, text, names, warnings }.targeting(parse_targeting(text, &locator(text, place))?)
}

fn locator(text: &str, place: &Place) -> impl Fn(std::ops::Range<usize>) -> Place {
    let is_verbatim = place.text() == text;
    move |range| if is_verbatim { place.part(range) } else { place.clone() }
}

fn action_named(rules: &Rules, Name { text, place }: &Name) -> Result<usize> {
    let names = || rules.actions.iter().map(|action| &action.name);
    let found = names()
        .position(|name| name == text)
        .or_else(|| names().position(|name| name.eq_ignore_ascii_case(text)));
    if found.is_none() && text.eq_ignore_ascii_case(BEST) {
        let error = place.error(format!("`{BEST}` is a whole `{PLAY}`, and no entry of one"));
        let error = error.note("to keep it from an action, give that action an `if` in the rules");
        return Err(error.help(format!("write `{PLAY} = \"{BEST}\"`")));
    }
    let known = names().map(String::as_str).chain([BEST]);
    found.ok_or_else(|| place.error(format!("unknown action `{text}`")).suggest(text, known))
}

impl OrderChecker<'_> {
    /// An expression that the `wanted` type accepts, and the counts that it reads.
    fn expr(&mut self, mut written: AstExpr, wanted: &Type) -> Result<(Typed, Vec<Count>)> {
        scale_formula(&mut written, Unit::Plain, self.names)?;
        // Unlike a formula, text in a file may roll.
        let file = File::default();
        let mut checker = Checker::of_formula(self.names, self.text);
        checker.file = Some(&file);
        checker.counts = Some(Vec::new());
        checker.variables_of_stats =
            self.rules.state_inputs().map(|(stat, _, variable)| (stat, variable)).collect();
        checker.variables = std::mem::take(&mut self.rules.variables);
        let checked = checker.expr(&written, Some(wanted));
        self.rules.variables = checker.variables;
        self.warnings.extend(checker.warnings);
        let mut checked = checked?;
        if !wanted.accepts(&checked.ty) {
            checked = Typed { expr: checked.into_type(wanted, &written.place)?, ty: wanted.clone() };
        }
        Ok((checked, checker.counts.unwrap_or_default()))
    }

    fn targeting(
        &mut self,
        AstTargeting { name: Name { text, place }, argument }: AstTargeting,
    ) -> Result<Targeting> {
        let Some((name, rule, may_have, may_lack)) =
            TARGET_RULES.into_iter().find(|(name, ..)| name.eq_ignore_ascii_case(&text))
        else {
            let error = place.error(format!("unknown target `{text}`"));
            if text.eq_ignore_ascii_case(BEST) {
                return Err(error.help(format!("write `{PLAY} = \"{BEST}\"`, which picks the target too")));
            }
            let error = error
                .note("for one kind first, go by a stat that it has the most of: `most(defender.threat)`");
            return Err(error.suggest(&text, TARGET_RULES.map(|(name, ..)| name)));
        };
        let Some(argument) = argument else {
            let lacking =
                || place.error(format!("`{name}` of what?")).help(format!("write `{name}(defender.ac)`"));
            return may_lack
                .then(|| Targeting { rule, score: None, counts: Vec::new(), place: place.clone() })
                .ok_or_else(lacking);
        };
        if !may_have {
            return Err(argument
                .place
                .error(format!("`{name}` takes no argument"))
                .help("write `least(…)` or `most(…)`"));
        }
        let at = argument.place.clone();
        let (score, counts) = self.expr(argument, &Type::Float)?;
        if rolls(&score.expr) {
            return Err(at.error("this cannot roll").help("to pick by chance, write `random(…)`"));
        }
        Ok(Targeting { rule, score: Some(score.expr), counts, place })
    }
}

fn rolls(expr: &Expr) -> bool {
    expr.any(|part| matches!(part, Expr::Roll(..) | Expr::RollDice(..)))
}

impl Checker<'_> {
    /// Checks `foes`, `allies`, or either with a condition. `None` for another name, or where fighters are not counted.
    pub(super) fn count_of_fighters(
        &mut self,
        name: &str,
        arguments: &[AstExpr],
        place: &Place,
    ) -> Option<Result<Typed>> {
        let mut counts = self.counts.take_if(|_| matches!(name, "foes" | "allies"))?;
        let condition = match arguments {
            [] => Ok(Expr::TRUE),
            [condition] => self.expr_of_type(condition, &Type::Bool),
            _ => Err(place.error(format!("`{name}` takes one condition"))),
        };
        Some(condition.and_then(|condition| {
            if rolls(&condition) {
                return Err(place.error("what is counted cannot roll"));
            }
            let variable = self.temporary(&Type::Int);
            counts.push(Count { variable, is_of_foes: name == "foes", condition });
            self.counts = Some(counts);
            Ok(Typed { expr: Expr::Variable(variable), ty: Type::Int })
        }))
    }
}
