//! Gives a `take` or a `spend` the same steps in every edition, whose stocks and bounds may differ.

use hitcurve_base::error::{Error, Result};
use hitcurve_base::number::counted;
use rustc_hash::FxHashSet;

use crate::scenario::grid::axis::AxisSteps;
use crate::scenario::grid::splits::Splits;
use crate::scenario::{Axis, AxisId, AxisKind, Edition};

/// Keeps the steps that all `editions` have, and warns of the others.
pub(super) fn keep_shared(editions: &mut [Edition]) -> Result<Vec<Error>> {
    let mut warnings = Vec::new();
    for axis in editions[0].grid.axes.keys() {
        let most = editions.iter().map(|edition| edition.grid.axes[axis].len()).max().unwrap_or(0);
        match &editions[0].grid.axes[axis] {
            Axis { steps: AxisSteps::Combined(_), .. } => lower_caps(editions, axis)?,
            Axis { kind: AxisKind::Table | AxisKind::Spend, .. } => keep_labels(editions, axis),
            _ => continue,
        }
        let shared = &editions[0].grid.axes[axis];
        let name = &shared.name;
        let why = "the builds' stocks or bounds differ, and all builds run over the same points";
        if shared.len() == 0 {
            return Err(Error::new(format!("no step of `{name}` suits every build")).note(why));
        } else if shared.len() < most {
            let steps = counted(most - shared.len(), "step");
            warnings.push(
                Error::new(format!("left out {steps} of `{name}` that some build cannot take")).note(why),
            );
        }
    }
    Ok(warnings)
}

/// Keeps the listed steps of `axis` whose labels every edition has.
fn keep_labels(editions: &mut [Edition], axis: AxisId) {
    let labels = |edition: &Edition| -> Vec<String> {
        let axis = &edition.grid.axes[axis];
        (0..axis.len()).map(|step| axis.label(step).into()).collect()
    };
    let all: Vec<Vec<String>> = editions.iter().map(labels).collect();
    let sets: Vec<FxHashSet<&String>> = all.iter().map(|labels| labels.iter().collect()).collect();
    for (edition, labels) in editions.iter_mut().zip(&all) {
        let is_shared = |&step: &usize| sets.iter().all(|set| set.contains(&labels[step]));
        let kept: Vec<usize> = (0..labels.len()).filter(is_shared).collect();
        if kept.len() < labels.len() {
            edition.grid.keep_steps(axis, &kept);
        }
    }
}

/// Lowers each slot's cap to the least that any edition has, for steps that are too many to list.
fn lower_caps(editions: &mut [Edition], axis: AxisId) -> Result<()> {
    let mut all: Vec<&mut Splits> = Vec::new();
    for edition in editions.iter_mut() {
        if let AxisSteps::Combined(combined) = &mut edition.grid.axes[axis].steps {
            all.push(&mut combined.splits);
        }
    }
    let shared = all.iter().try_fold(all[0].clone(), |shared, own| shared.within(own))?;
    all.into_iter().for_each(|splits| *splits = shared.clone());
    editions.iter_mut().for_each(|edition| edition.grid.set_strides());
    Ok(())
}
