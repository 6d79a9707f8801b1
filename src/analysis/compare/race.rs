//! Who leads at each step of the x axis, and where that changes.

use rustc_hash::FxHashSet;

use crate::analysis::Estimate;

/// The lead along the x axis.
pub(crate) struct Race {
    /// The baseline's point at the x axis's first step.
    pub origin: usize,
    pub spans: Vec<LeadSpan>,
}

/// Neighbouring steps of the x axis with the same lead.
pub(crate) struct LeadSpan {
    pub lead: Lead,
    pub steps: Vec<usize>,
}

/// Who leads at one step. A contender is given by the offset of its point from the baseline's.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum Lead {
    Clear(usize),
    Tied(Vec<usize>),
    TooClose,
    /// Some contender has no value.
    Unknown,
    /// `where` bars them all.
    Nobody,
}

/// The lead passes to others, none of whom had a part in it.
pub(crate) struct Crossing<'a> {
    /// The old leaders' last step.
    pub before: usize,
    /// The new leaders' first step.
    pub after: usize,
    /// Several, if they were tied.
    pub old_leaders: &'a [usize],
    pub leaders: &'a [usize],
}

impl Lead {
    /// The leading contenders; empty unless it is known who they are.
    pub fn leaders(&self) -> &[usize] {
        match self {
            Self::Clear(leader) => std::slice::from_ref(leader),
            Self::Tied(leaders) => leaders,
            Self::TooClose | Self::Unknown | Self::Nobody => &[],
        }
    }
}

impl Race {
    /// Where the lead changes hands. Steps with no known leader are skipped.
    pub fn crossings(&self) -> Vec<Crossing<'_>> {
        let mut crossings = Vec::new();
        let mut known = self.spans.iter().filter(|span| !span.lead.leaders().is_empty());
        let Some(mut latest) = known.next() else { return crossings };
        for span in known {
            let [old_leaders, leaders] = [latest, span].map(|span| span.lead.leaders());
            let old: FxHashSet<&usize> = old_leaders.iter().collect();
            let staying = leaders.iter().filter(|leader| old.contains(leader)).count();
            if staying == 0 {
                crossings.push(Crossing { before: latest.last(), after: span.first(), old_leaders, leaders });
            }
            // A tie between old and new is the crossing itself, or comes to nothing.
            if staying == 0 || staying == leaders.len() {
                latest = span;
            }
        }
        crossings
    }

    /// Records the `lead` at the next step.
    pub(crate) fn add(&mut self, step: usize, lead: Lead) {
        match self.spans.last_mut() {
            Some(span) if span.lead == lead => span.steps.push(step),
            _ => self.spans.push(LeadSpan { lead, steps: vec![step] }),
        }
    }
}

impl LeadSpan {
    pub fn first(&self) -> usize {
        self.steps[0]
    }

    pub fn last(&self) -> usize {
        self.steps[self.steps.len() - 1]
    }
}

/// Who leads, given a score for each of the `contenders`. A lead must clear its interval stretched by `factor`.
pub(crate) fn lead(scores: &[Estimate], contenders: &[usize], factor: f64) -> Lead {
    if scores.is_empty() {
        return Lead::Nobody;
    } else if scores.iter().any(|score| score.is_missing()) {
        return Lead::Unknown;
    }
    let best =
        scores.iter().fold(scores[0], |best, &score| if score.value > best.value { score } else { best });
    let level: Vec<usize> =
        (0..scores.len()).filter(|&index| super::is_level(best, scores[index], factor)).collect();
    match level[..] {
        [only] => Lead::Clear(contenders[only]),
        _ if level.iter().any(|&index| scores[index].is_sampled()) => Lead::TooClose,
        _ => Lead::Tied(level.into_iter().map(|index| contenders[index]).collect()),
    }
}
