//! The page's account of parties: what each kind of fighter did at one point, and its stats there.

use hitcurve_data::value::Unit;
use hitcurve_program::fight::{KindStats, Team};
use hitcurve_rules::StatId;
use maud::{Markup, html};

use super::table::{CellKind, Heading, PageTable};
use crate::analysis::Results;
use crate::report::fighters::Spotlight;
use crate::report::words::capitalised;
use crate::scenario::{Edition, Parties};

pub(super) fn fighters(results: &Results<'_>) -> Markup {
    let scenario = results.scenario();
    let spotlight = Spotlight::of(results);
    let point = spotlight.as_ref().map_or(0, |spotlight| spotlight.point);
    let edition = scenario.at(point);
    let Some((parties, cast)) =
        edition.grid().parties.as_ref().zip(edition.grid().cast(point, None).ok().flatten())
    else {
        return html! {};
    };
    html! {
        @if let Some((spotlight, (header, rows))) = spotlight.and_then(|spotlight| spotlight.table().map(|table| (spotlight, table))) {
            p.muted {
                @if spotlight.case().is_empty() { "Means for one fight." }
                @else { (capitalised(&spotlight.case())) ", in the mean fight. fighters.csv has every point." }
            }
            @let heading = |name: &&str| Heading::new(name, CellKind::numbers_if(!["side", "fighter", "actions"].contains(name)));
            (PageTable::new(header.iter().map(heading).collect(), 2, rows.into_iter(), usize::MAX).markup(scenario.name(), "fighters"))
        }
        @for team in Team::BOTH {
            h3 { "The " (team.name()) "s' stats" }
            (stats(edition, parties, team, &cast.kinds.iter().filter(|kind| kind.team == team).collect::<Vec<_>>()))
        }
    }
}

/// A row for each stat of the `team`, and a column for each of its `kinds`.
fn stats(edition: &Edition, parties: &Parties, team: Team, kinds: &[&KindStats]) -> Markup {
    let stats = edition.stats();
    let (set, at_default) = (edition.grid().stats_set(), edition.defaults_in_force());
    let is_listed = |stat: &&StatId| set.contains(stat) || at_default.contains(stat);
    html! {
        div.scroll {
            table.stats {
                thead { tr { th scope="col" { "Stat" } @for kind in kinds { th scope="col" { (kind.name) } } } }
                tbody {
                    @for &stat in parties.side(team).shared.iter().filter(is_listed) {
                        tr {
                            th scope="row" { (stats[stat].key()) }
                            @for kind in kinds {
                                td.default[kind.values[stat] == stats[stat].default] {
                                    (stats.show(stat, kind.values[stat])) @if stats[stat].unit == Unit::Percent { "%" }
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}
