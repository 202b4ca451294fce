//! What a call's conditions answered, so that none of them runs twice.

use super::matcher::ConditionResult;

/// How many rules' answers fit in `Answers::packed`, at two bits each.
const PACKED: usize = 64;

const NOT_RUN: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const PANICKED: u8 = 3;

/// The answers of the conditions that have run for one call, by the position of their rule.
///
/// A condition is the app's code, and might answer differently the second time. Every later look at
/// the call reads its first answer from here.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    packed: u128,
    beyond: Vec<u8>,
}

impl Answers {
    /// The remembered answer, or else that of `condition`, which is then remembered.
    #[inline(always)]
    pub(crate) fn recall(
        &mut self,
        position: usize,
        condition: impl FnOnce() -> ConditionResult,
    ) -> ConditionResult {
        match self.get(position) {
            NOT_RUN => {}
            PANICKED => return Err(Box::new(())),
            known => return Ok(Ok(known == TRUE)),
        }
        let ran = condition();
        match ran {
            Ok(Ok(holds)) => self.set(position, FALSE + u8::from(holds)),
            Err(_) => self.set(position, PANICKED),
            // The row or the input was missing, so the condition never ran and has no answer yet.
            Ok(Err(_)) => {}
        }
        ran
    }

    /// Forgets the answers from `position` on.
    pub(crate) fn truncate(&mut self, position: usize) {
        if position < PACKED {
            self.packed &= (1 << (2 * position)) - 1;
        }
        self.beyond.truncate(position.saturating_sub(PACKED));
    }

    #[inline(always)]
    fn get(&self, position: usize) -> u8 {
        match position.checked_sub(PACKED) {
            None => (self.packed >> (2 * position)) as u8 & 3,
            Some(past) => self.beyond.get(past).copied().unwrap_or(NOT_RUN),
        }
    }

    #[inline(always)]
    fn set(&mut self, position: usize, answer: u8) {
        match position.checked_sub(PACKED) {
            None => self.packed |= u128::from(answer) << (2 * position),
            Some(past) => {
                self.beyond.resize(self.beyond.len().max(past + 1), NOT_RUN);
                self.beyond[past] = answer;
            }
        }
    }
}
