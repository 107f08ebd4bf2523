//! The macros that bind variables.

use super::Machine;
use super::value::{Entry, Outcome, Value, failed, no_overload};
use crate::cel::syntax::{Binds, Connective, Macro, MacroKind};

impl<'a> Machine<'a> {
    pub(super) fn run_macro(&mut self, range: Value<'a>, call: &'a Macro) -> Outcome<Value<'a>> {
        let connective = match call.kind {
            MacroKind::All => Connective::And,
            MacroKind::Exists => Connective::Or,
            MacroKind::OptMap | MacroKind::OptFlatMap => return self.map_optional(range, call),
            _ => return self.map_all(range, call),
        };
        self.combine(connective, range.len()?, &mut |machine, at| {
            machine.turn(range, at, call)?.ok_or_else(no_overload)?.value.bool()
        })
    }

    fn map_optional(&mut self, range: Value<'a>, call: &'a Macro) -> Outcome<Value<'a>> {
        let Some(&content) = range.optional()? else { return Ok(range) };
        self.locals.push(content);
        let result = self.eval(&call.body);
        self.locals.pop();
        if call.kind == MacroKind::OptMap { Ok(self.optional(Some(result?))) } else { result }
    }

    fn map_all(&mut self, range: Value<'a>, call: &'a Macro) -> Outcome<Value<'a>> {
        let mut turns = Vec::new();
        for at in 0..range.len()? {
            turns.extend(self.turn(range, at, call)?);
        }
        self.gather(call.kind, turns)
    }

    /// The first variable as a key and the body as its value, unless the filter leaves this turn out.
    fn turn(&mut self, range: Value<'a>, at: usize, call: &'a Macro) -> Outcome<Option<Entry<'a>>> {
        let Entry { key, value } = self.entry(range, at)?;
        let outer = self.locals.len();
        match (call.binds, range) {
            (Binds::Two, _) => self.locals.extend([key, value]),
            (Binds::One, Value::List(_)) => self.locals.push(value),
            (Binds::One, _) => self.locals.push(key),
        }
        let first = self.locals[outer];
        let result = self.filtered_body(call);
        self.locals.truncate(outer);
        Ok(result?.map(|value| Entry { key: first, value }))
    }

    fn filtered_body(&mut self, call: &'a Macro) -> Outcome<Option<Value<'a>>> {
        match &call.filter {
            Some(filter) if !self.test(filter)? => Ok(None),
            _ => self.eval(&call.body).map(Some),
        }
    }

    fn gather(&mut self, kind: MacroKind, turns: Vec<Entry<'a>>) -> Outcome<Value<'a>> {
        match kind {
            MacroKind::ToList => {
                self.list(&turns.iter().map(|turn| turn.value).collect::<Vec<_>>())
            }
            MacroKind::ToMap => self.gather_map(&turns),
            MacroKind::ToMapEntries => {
                let mut entries = Vec::new();
                for turn in turns {
                    for at in 0..turn.value.len()? {
                        entries.push(self.entry(turn.value, at)?);
                    }
                }
                self.gather_map(&entries)
            }
            MacroKind::SortBy => self.keys_by_value(turns),
            MacroKind::ExistsOne => Ok(Value::Bool(chosen(&turns)?.len() == 1)),
            _ => self.list(&chosen(&turns)?),
        }
    }

    fn gather_map(&mut self, entries: &[Entry<'a>]) -> Outcome<Value<'a>> {
        self.map(entries)?.ok_or_else(|| failed("insert failed: key already exists"))
    }
}

/// The first variable of each turn whose body is true.
fn chosen<'a>(turns: &[Entry<'a>]) -> Outcome<Vec<Value<'a>>> {
    let mut chosen = Vec::new();
    for turn in turns {
        if turn.value.bool()? {
            chosen.push(turn.key);
        }
    }
    Ok(chosen)
}
