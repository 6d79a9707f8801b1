//! Specialises the programs of one kind's turn, for given domains of the slots.
//!
//! A program is made once for all the candidates that it may meet. What they share is a constant in it, and a stat in
//! which they differ is loaded.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::index::List;
use hitcurve_data::value::Value;
use hitcurve_rules::range::Range;
use hitcurve_rules::tactics::{self, Entry, Stages, Tactics, TargetRule, Targeting};
use hitcurve_rules::tree::{Expr, Statement, Variable};
use hitcurve_rules::{Reach, StatId};

use super::build::constant;
use super::cast::defenders_stats;
use super::slots::{Domains, SlotAnalysis};
use super::{
    Attack, Count, Domain, FightValue, KindId, Load, Move, Offer, PartyTerms, Score, SlotId, Team, Term,
    Turn, outputs_yielded,
};
use crate::Program;
use crate::specialise::{
    FightContext, LoopInput, OwnDown, Part, Purpose, specialise_attack, specialise_formula, specialise_value,
};

/// What a program of one kind's turn knows: its own stats, and what it can of its target's.
#[derive(Clone)]
struct Scene {
    inputs: List<StatId, Value>,
    loop_inputs: Vec<LoopInput>,
}

/// Makes the programs of one kind's turn.
struct TurnBuilder<'r, 'a> {
    analysis: &'a SlotAnalysis<'r, 'a>,
    domains: &'a Domains,
    kind: KindId,
    team: Team,
}

impl<'r> SlotAnalysis<'r, '_> {
    /// The `kind`'s turn, where the slots are within `domains`. It has only a rest unless the kind `acts`.
    pub fn turn(&self, kind: KindId, domains: &Domains, acts: bool) -> Result<Turn<'r>> {
        let builder = TurnBuilder { analysis: self, domains, kind, team: self.cast.kinds[kind].team };
        let party = self.terms.party.as_ref();
        let rest = party.map_or(Ok(Vec::new()), |party| builder.rest(party))?;
        let turn = match self.rules.tactics.as_deref() {
            _ if !acts => Turn::default(),
            Some(tactics) if party.is_some() || tactics.is_best(builder.play()) => {
                builder.in_parts(party, tactics)?
            }
            _ => Turn { moves: vec![builder.in_duel()?], ..Turn::default() },
        };
        Ok(Turn { rest, ..turn })
    }

    /// A program for one of the `kind`'s terms.
    pub fn term(
        &self,
        kind: KindId,
        Term { formula, view }: &'r Term,
        domains: &Domains,
        purpose: Purpose,
    ) -> Result<Program<'r>> {
        let loop_inputs = self.loop_inputs(domains, kind, *view);
        specialise_formula(self.rules, formula, self.context(&loop_inputs, kind, *view), purpose)
    }
}

impl<'r> TurnBuilder<'r, '_> {
    /// The rules' whole body as one move, since the target is known.
    fn in_duel(&self) -> Result<Move<'r>> {
        let attack = self.attack(&self.scene(Reach::Nobody), &[&self.analysis.rules.body], &[])?;
        let (counts, once) = Default::default();
        let (reach, rule) = (Reach::Foe, TargetRule::First);
        Ok(Move {
            reach,
            counts,
            test: None,
            reads_target: false,
            rule,
            score: None,
            setup: None,
            once,
            attack,
        })
    }

    fn play(&self) -> Option<Value> {
        self.analysis.rules.play_stat(self.team).map(|play| self.analysis.cast.kinds[self.kind].values[play])
    }

    /// A move for each entry of the kind's `play`, after any opening.
    fn in_parts(&self, party: Option<&'r PartyTerms>, tactics: &'r Tactics) -> Result<Turn<'r>> {
        let values = &self.analysis.cast.kinds[self.kind].values;
        let opening = (!tactics.opening.is_empty())
            .then(|| self.attack(&self.scene(Reach::Nobody), &[&tactics.preamble, &tactics.opening], &[]));
        let repeat = party.map(|party| {
            self.analysis.term(self.kind, &party.repeat[self.team], self.domains, Purpose::Repeat)
        });
        let is_best = tactics.is_best(self.play());
        let usual =
            party.filter(|_| !is_best).and_then(|party| tactics.targeting(values[party.target[self.team]]));
        let (mut moves, mut offers) = (Vec::new(), Vec::new());
        for (position, entry) in tactics.entries(self.play()).iter().enumerate() {
            let Some(one) = self.of_entry(entry, usual, tactics)? else { continue };
            let needs_foe = one.reach == Reach::Foe
                || one.reach == Reach::Own && (entry.reads_target || self.meets_target(&one.attack));
            if is_best {
                let picks_target = needs_foe || matches!(one.reach, Reach::Ally | Reach::Fallen);
                offers.push(Offer { action: position.into(), picks_target });
            } else if needs_foe && entry.targeting.is_none() && usual.is_none() && self.meets_several_kinds()
            {
                return Err(self.no_target());
            }
            moves.push(one);
        }
        let repeat = repeat.transpose()?.filter(|repeat| constant(repeat) != Some(Value::Int(1)));
        Ok(Turn { opening: opening.transpose()?, repeat, moves, offers, rest: Vec::new() })
    }

    /// The entry's move; `None` if it can never be made. `usual` is the fighter's own `target`.
    fn of_entry(
        &self,
        entry: &'r Entry,
        usual: Option<&'r Targeting>,
        tactics: &'r Tactics,
    ) -> Result<Option<Move<'r>>> {
        let Entry { reach, stages: Stages { payment, changes, once, effect }, .. } = entry;
        let picks_foe = matches!(reach, Reach::Foe | Reach::Own);
        let targeting = entry.targeting.as_ref().or(usual.filter(|_| picks_foe));
        let mut scene = self.scene(*reach);
        let mut counts = Vec::new();
        for count in entry.counts.iter().chain(targeting.iter().flat_map(|own| &own.counts)) {
            let &tactics::Count { variable, is_of_foes, ref condition } = count;
            let counted = self.scene(if is_of_foes { Reach::Foes } else { Reach::Allies });
            counts.push(Count { variable, is_of_foes, test: self.test(&counted, tactics, condition)? });
            let most =
                self.analysis.cast.line_up(if is_of_foes { self.team.other() } else { self.team }).count();
            let range = Range { low: Value::Int(0), high: Value::Int(most as i64) };
            scene.loop_inputs.push(LoopInput::unnamed(Load::Variable(variable), range.into()));
        }
        let test = self.test(&scene, tactics, &entry.test)?;
        if test.as_ref().is_some_and(|test| constant(test).is_some()) {
            return Ok(None);
        }
        let (rule, score) = self.picking(targeting, *reach, &scene, tactics)?;

        let (setup, attack) = if reach.is_area() {
            let setup = self.attack(
                &self.scene(Reach::Nobody),
                &[&tactics.preamble, payment, changes, once],
                &entry.once,
            )?;
            let ranges = setup.program.yields.iter().skip(outputs_yielded(self.analysis.rules));
            let loads = entry
                .once
                .iter()
                .zip(ranges)
                .map(|(&variable, &range)| LoopInput::unnamed(Load::Variable(variable), range.into()));
            scene.loop_inputs.extend(loads);
            // If the setup always fails, nothing follows it.
            let effect = if setup.program.endings.is_empty() { payment } else { effect };
            (Some(setup), self.attack(&scene, &[&tactics.preamble, changes, effect], &[])?)
        } else {
            (None, self.attack(&scene, &[&tactics.preamble, payment, changes, once, effect], &[])?)
        };
        let once = if reach.is_area() { entry.once.clone() } else { Vec::new() };
        Ok(Some(Move {
            reach: *reach,
            counts,
            test,
            reads_target: entry.reads_target,
            rule,
            score,
            setup,
            once,
            attack,
        }))
    }

    fn picking(
        &self,
        targeting: Option<&'r Targeting>,
        reach: Reach,
        scene: &Scene,
        tactics: &'r Tactics,
    ) -> Result<(TargetRule, Option<Score<'r>>)> {
        let has_hp =
            self.analysis.hp[if reach.is_on_allies() { self.team } else { self.team.other() }].is_some();
        Ok(match targeting {
            None if matches!(reach, Reach::Ally | Reach::Fallen) && has_hp => {
                (TargetRule::Least, Some(Score::HitPoints))
            }
            None => (TargetRule::First, None),
            Some(Targeting { rule, score: Some(score), .. }) => {
                (*rule, Some(Score::Formula(self.value(scene, tactics, score)?)))
            }
            Some(&Targeting { rule: rule @ (TargetRule::First | TargetRule::Random), .. }) => (rule, None),
            Some(Targeting { rule, .. }) if has_hp => (*rule, Some(Score::HitPoints)),
            Some(Targeting { place, .. }) => {
                return Err(place
                    .error("this goes by hit points, and those fighters have none")
                    .help("write `least(…)` or `most(…)`"));
            }
        })
    }

    /// Whether the attack reads or changes anything of its target's.
    fn meets_target(&self, Attack { program, changes, .. }: &Attack<'_>) -> bool {
        let is_targets = |&slot: &SlotId| self.analysis.drafts[slot].owner == Some(self.team.other());
        changes.iter().any(is_targets)
            || program
                .loads()
                .any(|(_, load)| matches!(load, Load::Target(_)) || load.slot().iter().any(is_targets))
    }

    /// Whether the kind ever faces foes of several kinds at once.
    fn meets_several_kinds(&self) -> bool {
        let cast = self.analysis.cast;
        let lines =
            if self.team == Team::Attacker { &cast.waves } else { std::slice::from_ref(&cast.attackers) };
        cast.line_up(self.team).any(|kind| kind == self.kind)
            && lines.iter().any(|line| line.iter().any(|&kind| kind != line[0]))
    }

    fn no_target(&self) -> Error {
        let kind = &self.analysis.cast.kinds[self.kind];
        kind.place
            .error(format!("`{}` faces foes of several kinds, and has no `target` to pick one by", kind.name))
            .note("it is `first`, `weakest`, `strongest`, `random`, `least(…)` or `most(…)`")
            .help(format!("under `[{}]`, add `target = \"weakest\"`", self.team.name()))
    }

    /// What the kind knows where an action has this `reach`.
    fn scene(&self, reach: Reach) -> Scene {
        let SlotAnalysis { rules, cast, views, hp, .. } = self.analysis;
        let mut scene = Scene {
            inputs: views[self.kind].of(Some(self.team)).to_vec(),
            loop_inputs: self.analysis.loop_inputs(self.domains, self.kind, Some(self.team)),
        };
        if reach == Reach::Nobody {
            return scene;
        }
        let side = if reach.is_on_allies() { self.team } else { self.team.other() };
        let mut candidates: Vec<KindId> = cast.line_up(side).chain([cast.first_kind(side)]).collect();
        candidates.sort_unstable();
        candidates.dedup();
        for stat in defenders_stats(rules) {
            let values = candidates.iter().map(|&kind| views[kind].of(Some(side.other()))[stat]);
            let domain = values
                .map(|value| Domain::only(value, &rules.inputs[stat].ty))
                .reduce(|all, more| all.union(&more));
            let domain = domain.expect("each team has a kind");
            scene.inputs[stat] = domain.range.low;
            if domain.range.single().is_none() {
                scene
                    .loop_inputs
                    .push(LoopInput { stat: Some(stat), ..LoopInput::unnamed(Load::Target(stat), domain) });
            }
        }
        let ceilings =
            candidates.iter().map(|&kind| Range::only(self.analysis.heals_to(kind))).reduce(Range::union);
        scene.loop_inputs.extend(ceilings.map(|range| LoopInput::unnamed(Load::Ceiling, range.into())));
        if matches!(reach, Reach::Ally | Reach::Allies) {
            scene.loop_inputs.push(LoopInput::unnamed(Load::IsSelf, Range::EITHER.into()));
        }
        // The hit points of the fallen count from 0.
        if let Some(slot) = hp[self.team.other()].filter(|_| reach == Reach::Fallen) {
            let range = &mut scene.loop_inputs[usize::from(slot)].domain.range;
            *range = range.union(Range::only(range.low.with_rank(0)));
        }
        scene
    }

    fn context<'b>(&'b self, Scene { inputs, loop_inputs }: &'b Scene) -> FightContext<'b> {
        FightContext { inputs, ..self.analysis.context(loop_inputs, self.kind, Some(self.team)) }
    }

    /// The `blocks` in order, as one program that also yields the `carried` variables.
    fn attack(
        &self,
        scene: &Scene,
        blocks: &[&'r Vec<Statement>],
        carried: &'r [Variable],
    ) -> Result<Attack<'r>> {
        let analysis = self.analysis;
        let down = analysis.terms.down[self.team].as_ref().filter(|_| !analysis.rules.actions.is_empty());
        let of_down =
            down.map(|down| analysis.loop_inputs(self.domains, self.kind, down.view)).unwrap_or_default();
        let own_down = down.map(|Term { formula, view }| OwnDown {
            formula,
            context: analysis.context(&of_down, self.kind, *view),
        });
        specialise_attack(analysis.rules, self.context(scene), blocks, Part { carried, own_down })
    }

    fn value(&self, scene: &Scene, tactics: &'r Tactics, expr: &'r Expr) -> Result<Program<'r>> {
        specialise_value(self.analysis.rules, self.context(scene), &tactics.preamble, expr)
    }

    /// A program for the `condition`; `None` if it always holds.
    fn test(&self, scene: &Scene, tactics: &'r Tactics, condition: &'r Expr) -> Result<Option<Program<'r>>> {
        Ok(Some(self.value(scene, tactics, condition)?)
            .filter(|test| constant(test) != Some(Value::Bool(true))))
    }

    /// The programs of the rest between waves. The first attacker's kind also has those of the shared state.
    fn rest(&self, party: &'r PartyTerms) -> Result<Vec<(SlotId, Program<'r>)>> {
        let SlotAnalysis { rules, cast, drafts, hp, .. } = self.analysis;
        if self.team != Team::Attacker || cast.waves.len() < 2 {
            return Ok(Vec::new());
        }
        let mut loop_inputs = self.analysis.loop_inputs(self.domains, self.kind, None);
        let cleared = Range { low: Value::Int(1), high: Value::Int(cast.waves.len() as i64 - 1) };
        loop_inputs.push(LoopInput::unnamed(Load::Ended(FightValue::Cleared), cleared.into()));
        let context = self.analysis.context(&loop_inputs, self.kind, None);
        let of_slot = |(stat, formula): &'r (Option<StatId>, _)| {
            let slot = drafts
                .position(|draft| stat.is_some() && draft.stat == *stat)
                .or(hp[self.team])
                .expect("a rest sets a slot");
            let most = (hp[self.team] == Some(slot)).then(|| self.analysis.heals_to(self.kind));
            Ok((
                slot,
                specialise_formula(
                    rules,
                    formula,
                    context,
                    Purpose::Rest { slot, most, bounds: drafts[slot].bounds },
                )?,
            ))
        };
        party.rest.iter().map(of_slot).collect()
    }
}
