//! What the cases must exercise. A part of the rules counts only when a trial really runs it.

use super::fight::terms::Section;
use super::gear::COLUMN_TYPES;
use super::tree::{Builtin, Comparison, DiceUse, FightOutcome, First, Group, Infix, Roll, StatName, Type};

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
    /// Of state in this group, and of this type.
    Change(Group, Type),
    /// An operand read state, and the next called a function that changes it.
    ChangingOperand,
    /// `and` or `or` skipped such operands.
    SkippedChange,
    /// The right side of `-=` changed its target.
    TargetReadLast,
    Share,
    MeanWhere,
    DroppedOutput,
    DroppedOutputRead,
    ListedTruth,
    EstimatedTruth,
    /// The solver gave an exact answer, though a trial rolled a `uniform`.
    SolvedUniform,
    Fight(InFight),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum InFight {
    HpState(Section),
    HpInput(Section),
    HpNumber(Section),
    NoHp,
    NoState,
    EachHp,
    EachEvery,
    EachStart,
    EachStrikes,
    EachContext,
    SideChoice,
    Down,
    Clock,
    EveryFixed,
    EveryOfOutcome,
    EveryOfOutput,
    EveryOfState,
    Share,
    MeanWhere,
    Outcome(FightOutcome),
    /// Both fighters were due at once.
    Tie(First),
    /// An attack left this state changed.
    Carried(StatName),
    /// Two attacks made together changed one value.
    BothChange,
    RulesChangeHp,
    Healing,
    /// Damage that is not whole came off a stat of this type.
    FractionOff(Type),
    DownAtOnce,
    OutOfStrikes,
    OutOfTime,
}

impl InFight {
    pub fn all() -> Vec<Self> {
        let mut all = vec![
            Self::NoHp,
            Self::NoState,
            Self::EachHp,
            Self::EachEvery,
            Self::EachStart,
            Self::EachStrikes,
            Self::EachContext,
            Self::SideChoice,
            Self::Down,
            Self::Clock,
            Self::EveryFixed,
            Self::EveryOfOutcome,
            Self::EveryOfOutput,
            Self::EveryOfState,
            Self::Share,
            Self::MeanWhere,
            Self::BothChange,
            Self::RulesChangeHp,
            Self::Healing,
            Self::DownAtOnce,
            Self::OutOfStrikes,
            Self::OutOfTime,
        ];
        for section in [Section::Fight, Section::Kill] {
            all.extend([Self::HpState(section), Self::HpInput(section), Self::HpNumber(section)]);
        }
        all.extend(FightOutcome::ALL.iter().copied().map(Self::Outcome));
        all.extend(First::ALL.iter().copied().map(Self::Tie));
        let is_state = |name: &StatName| ![StatName::Hp, StatName::Now].contains(name);
        all.extend(StatName::ALL.iter().copied().filter(is_state).map(Self::Carried));
        all.extend([Type::Int, Type::Float].map(Self::FractionOff));
        all
    }
}

impl Feature {
    pub fn of_state() -> Vec<Self> {
        let mut all = vec![Self::ChangingOperand, Self::SkippedChange, Self::TargetReadLast];
        for &group in Group::ALL {
            all.extend([Type::Int, Type::Float, Type::Bool, Type::Choice].map(|ty| Self::Change(group, ty)));
        }
        all
    }

    /// All but those of state and of fights.
    pub fn of_attacks() -> Vec<Self> {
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
            Self::MeanWhere,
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
