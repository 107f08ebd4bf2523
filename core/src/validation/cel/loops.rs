//! The macros that bind variables.

use super::Stop;
use super::eval::Machine;
use super::syntax::{Loop, LoopKind};
use super::value::{Outcome, Value, failed};

/// An index or key, and its value.
pub(super) type Pair<'a> = (Value<'a>, Value<'a>);

impl<'a> Machine<'a> {
    pub(super) fn run_loop(&mut self, range: Value<'a>, it: &'a Loop) -> Outcome<Value<'a>> {
        if matches!(it.kind, LoopKind::OptMap | LoopKind::OptFlatMap) {
            return self.map_optional(range, it);
        }
        let count = range.len().ok_or_else(|| self.mismatch())?;
        if matches!(it.kind, LoopKind::All | LoopKind::Exists) {
            return self.decide(it.kind == LoopKind::Exists, count, &mut |machine, at| {
                let result = machine.turn(range, at, it)?.and_then(|(_, result)| result.as_bool());
                result.ok_or_else(|| machine.mismatch())
            });
        }
        let mut turns = Vec::new();
        for at in 0..count {
            turns.extend(self.turn(range, at, it)?);
        }
        self.gather(it.kind, turns)
    }

    fn map_optional(&mut self, range: Value<'a>, it: &'a Loop) -> Outcome<Value<'a>> {
        let Value::Optional(content) = range else { return Err(self.mismatch()) };
        let Some(&content) = content else { return Ok(range) };
        self.variables.push(content);
        let result = self.eval(&it.body);
        self.variables.pop();
        result.map(
            |value| if it.kind == LoopKind::OptMap { self.optional(Some(value)) } else { value },
        )
    }

    /// Gives the first variable and the body's value, unless the filter leaves this turn out.
    fn turn(&mut self, range: Value<'a>, at: usize, it: &'a Loop) -> Outcome<Option<Pair<'a>>> {
        let (key, value) = self.pair(range, at)?;
        let first = if it.two_variables || !matches!(range, Value::List(_)) { key } else { value };
        let outer = self.variables.len();
        self.variables.push(first);
        self.variables.extend(it.two_variables.then_some(value));
        let result = match it.filter.as_ref().map_or(Ok(true), |filter| self.test(filter)) {
            Ok(true) => self.eval(&it.body).map(|result| Some((first, result))),
            other => other.map(|_| None),
        };
        self.variables.truncate(outer);
        result
    }

    fn gather(&mut self, kind: LoopKind, mut turns: Vec<Pair<'a>>) -> Outcome<Value<'a>> {
        match kind {
            LoopKind::ToList => return self.list(&turns.iter().map(|it| it.1).collect::<Vec<_>>()),
            LoopKind::ToMap | LoopKind::ToMapEntries => {
                if kind == LoopKind::ToMapEntries {
                    for (_, entries) in std::mem::take(&mut turns) {
                        for at in 0..entries.len().ok_or_else(|| self.mismatch())? {
                            turns.push(self.pair(entries, at)?);
                        }
                    }
                }
                return self
                    .map(&turns)?
                    .ok_or_else(|| failed("insert failed: key already exists"));
            }
            LoopKind::SortBy => self.sort(&mut turns)?,
            _ if turns.iter().any(|it| it.1.as_bool().is_none()) => return Err(self.mismatch()),
            _ => turns.retain(|it| it.1.as_bool() == Some(true)),
        }
        match kind {
            LoopKind::ExistsOne => Ok(Value::Bool(turns.len() == 1)),
            _ => self.list(&turns.iter().map(|it| it.0).collect::<Vec<_>>()),
        }
    }

    /// The index or key at a place of a list or map, and its value.
    pub(super) fn pair(&mut self, range: Value<'a>, at: usize) -> Outcome<Pair<'a>> {
        self.spend(1)?;
        let pair = match range {
            Value::List(list) => self.item(list, at).map(|item| (Value::count(at), item)),
            Value::Map(entries) => Ok(entries[at]),
            Value::Object(members, schema) => match schema.values() {
                Some(values) => {
                    let member = members[at];
                    self.typed(member.value, values).map(|value| (Value::Str(member.key), value))
                }
                None => Err(Stop::Unknown("it loops over the fields of an object")),
            },
            _ => return Err(self.mismatch()),
        };
        // On a server, a value that does not fit its schema is an error only once it is used.
        pair.map_err(|stop| match stop {
            Stop::Failed(_) => Stop::Unknown("an item does not fit its schema"),
            unknown => unknown,
        })
    }
}
