//! The likely causes of what a sync test finds, in the words of the caller's language.

use tickloom::check::{Symptom, SyncFault};

/// What a game is written in: one of `TICKLOOM_LANGUAGE_*`.
// It is so wide to begin past the padding that a `TickloomGame` had on 32-bit ARM.
pub type TickloomLanguage = u64;

/// C or C++.
pub const TICKLOOM_LANGUAGE_C: TickloomLanguage = 0;
/// C#.
pub const TICKLOOM_LANGUAGE_CSHARP: TickloomLanguage = 1;

/// The engine copies and encodes a foreign state itself, so every difference comes from outside it.
pub(crate) fn explain(fault: &SyncFault, language: TickloomLanguage) -> String {
    fault.with_cause(match (&fault.symptom, language) {
        (Symptom::Differs(_), TICKLOOM_LANGUAGE_CSHARP) => {
            "Step reads something besides its state and commands: a field of the game's class, a \
             static, System.Random, a clock, or the order of a Dictionary or a HashSet"
        }
        (Symptom::Differs(_), _) => {
            "the step reads something besides its state and commands: a global or static variable, \
             what `user` points to, rand(), a clock, uninitialised memory, or a field that the \
             description leaves out"
        }
        (symptom, _) => symptom.likely_cause(),
    })
}
