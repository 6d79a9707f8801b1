//! What the cases must exercise. A part of the rules counts only when a trial really runs it.

use super::gear::COLUMN_TYPES;
use super::tree::{Builtin, Comparison, DiceUse, Infix, Roll, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Feature {
    /// With the type of its result.
    Infix(Infix, Type),
    Comparison(Comparison),
    Builtin(Builtin),
    Roll(Roll),
    RolledArgument(Roll),
    WideRoll,
    Dice(DiceUse),
    /// Which dice they are depends on a roll.
    RolledDice,
    /// With the type of the cell.
    RolledKey(Type),
    TwoRolledKeys,
    Call(Type),
    DefaultInput(Type),
    SetInput(Type),
    SweptInput(Type),
    /// With the type of its subject.
    MatchExpression(Type),
    MatchStatement(Type),
    RangePattern,
    ThresholdTest,
    /// A guard kept a trial from a step that would have failed.
    GuardedStep,
    GuardedRoll,
    RolledLoopBound,
    FarLoopBound,
    Break,
    Share,
    DroppedOutput,
    DroppedOutputRead,
    ListedTruth,
    EstimatedTruth,
    /// The solver gave an exact answer, though a trial rolled a `uniform`.
    SolvedUniform,
}

impl Feature {
    pub fn all() -> Vec<Self> {
        let mut all = vec![
            Self::WideRoll,
            Self::RolledDice,
            Self::TwoRolledKeys,
            Self::RangePattern,
            Self::ThresholdTest,
            Self::GuardedStep,
            Self::GuardedRoll,
            Self::RolledLoopBound,
            Self::FarLoopBound,
            Self::Break,
            Self::Share,
            Self::DroppedOutput,
            Self::DroppedOutputRead,
            Self::ListedTruth,
            Self::EstimatedTruth,
            Self::SolvedUniform,
        ];
        for &op in Infix::ALL {
            let types: &[Type] = match op {
                Infix::Divide => &[Type::Float],
                Infix::Div | Infix::Mod => &[Type::Int],
                _ => &[Type::Int, Type::Float],
            };
            all.extend(types.iter().map(|&ty| Self::Infix(op, ty)));
        }
        all.extend([Type::Int, Type::Float].map(Self::Call));
        for ty in [Type::Int, Type::Choice, Type::Text] {
            all.extend([Self::MatchExpression(ty), Self::MatchStatement(ty)]);
        }
        for &ty in Type::ALL {
            all.extend([Self::DefaultInput(ty), Self::SetInput(ty), Self::SweptInput(ty)]);
        }
        for &roll in Roll::ALL {
            all.extend([Self::Roll(roll), Self::RolledArgument(roll)]);
        }
        all.extend(DiceUse::ALL.iter().copied().map(Self::Dice));
        all.extend(COLUMN_TYPES.map(Self::RolledKey));
        all.extend(Comparison::ALL.iter().copied().map(Self::Comparison));
        all.extend(Builtin::ALL.iter().copied().map(Self::Builtin));
        all
    }
}
