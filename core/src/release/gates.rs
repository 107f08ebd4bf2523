//! Which feature gates are on.

use super::{Gate, RELEASES, Release, Span, letter_of};
use crate::error::{Error, ErrorKind, Result};
use crate::path::Quoted;
use crate::spelling::nearest;

const ABSENT: u8 = b'.';

impl Release {
    /// Sets one gate, as kube-apiserver's `--feature-gates` does. `AllAlpha` and `AllBeta` work too.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidValue`] where the server would not start: the release has no such gate,
    /// or has locked it to the other value.
    pub fn feature_gate(mut self, name: &str, enabled: bool) -> Result<Self> {
        match name {
            "AllAlpha" => self.all_alpha = Some(enabled),
            "AllBeta" => self.all_beta = Some(enabled),
            _ => {
                let gate = self.settable(name, enabled);
                let gate = gate.map_err(|message| Error::new(ErrorKind::InvalidValue, message))?;
                self.chosen_gates.retain(|&(other, _)| other != gate);
                self.chosen_gates.push((gate, enabled));
            }
        }
        Ok(self)
    }

    fn settable(&self, name: &str, enabled: bool) -> Result<Gate, String> {
        let Some(gate) = Gate::named(name) else {
            let guess = nearest(name, Gate::all().map(|(_, known)| known));
            let guess = guess.map(|guess| format!("; did you mean {}?", Quoted(guess)));
            return Err(format!(
                "there is no feature gate {}{}",
                Quoted(name),
                guess.unwrap_or_default()
            ));
        };
        match (self.letter(gate), enabled) {
            (ABSENT, _) => {
                let known = Span::of(gate.states(), |letter| letter != ABSENT);
                let known =
                    known.map(|span| format!("; it is a gate of {span}")).unwrap_or_default();
                Err(format!("{self} has no feature gate {name}{known}"))
            }
            (b'l', true) | (b'L', false) => {
                Err(format!("{self} has locked the feature gate {name} to {}", !enabled))
            }
            _ => Ok(gate),
        }
    }

    fn letter(&self, gate: Gate) -> u8 {
        letter_of(gate.states(), self.minor)
    }

    /// A gate that has not come yet is off, and one that has gone stays as it last was.
    pub(crate) fn is_enabled(&self, gate: Gate) -> bool {
        let by_name = self.chosen_gates.iter().find(|(it, _)| *it == gate).map(|&(_, on)| on);
        let by_stage = match self.letter(gate) {
            b'a' | b'A' => self.all_alpha,
            b'b' | b'B' => self.all_beta,
            _ => None,
        };
        by_name.or(by_stage).unwrap_or_else(|| is_on_by_default(gate, self.minor))
    }

    /// Whether the release has this gate and it is off.
    pub(crate) fn has_disabled(&self, gate: Gate) -> bool {
        self.letter(gate) != ABSENT && !self.is_enabled(gate)
    }

    /// The first release, from this one on, in which `gate` is on by default.
    pub(crate) fn first_to_enable(&self, gate: Gate) -> Option<u8> {
        (self.minor..=*RELEASES.end()).find(|&minor| is_on_by_default(gate, minor))
    }
}

fn is_on_by_default(gate: Gate, minor: u8) -> bool {
    let letters = (*RELEASES.start()..=minor).map(|minor| letter_of(gate.states(), minor));
    letters.rev().find(|&letter| letter != ABSENT).is_some_and(|it| it.is_ascii_uppercase())
}
