//! Fields, indexes, and the variables of a policy.

use super::value::{Outcome, Value, failed};
use super::{Machine, Stop};
use crate::path::Printable;

/// How many variables may wait for each other on the stack.
const MAX_VARIABLE_DEPTH: usize = 3;

impl<'a> Machine<'a> {
    /// `from.key` or `from[key]`. Whatever is selected from an optional value is optional too.
    pub(crate) fn select(&mut self, from: Value<'a>, key: Value<'a>) -> Outcome<Value<'a>> {
        if let Value::Optional(_) = from {
            return self.select_optional(from, key);
        }
        self.find(from, key)?.ok_or_else(|| match (from, key) {
            (Value::List(_), Value::Int(index)) => failed(format!("index out of bounds: {index}")),
            (_, Value::Str(name)) => failed(format!("no such key: {}", Printable(name))),
            _ => failed("no such key"),
        })
    }

    pub(crate) fn select_optional(
        &mut self,
        from: Value<'a>,
        key: Value<'a>,
    ) -> Outcome<Value<'a>> {
        let found = self.find(from, key)?;
        Ok(self.optional(found))
    }

    pub(super) fn has(&mut self, from: Value<'a>, name: &'a str) -> Outcome<Value<'a>> {
        Ok(Value::Bool(self.find(from, Value::Str(name))?.is_some()))
    }

    fn find(&mut self, from: Value<'a>, key: Value<'a>) -> Outcome<Option<Value<'a>>> {
        self.spend(1 + key.text_steps())?;
        let from = if let Value::Optional(Some(&content)) = from { content } else { from };
        match from {
            Value::List(list) => {
                let index = usize::try_from(index(key)?).ok().filter(|&index| index < list.len());
                index.map(|index| self.item(list, index)).transpose()
            }
            Value::Map(_) | Value::Object(..) => self.member(from, key),
            Value::Variables => self.variable_named(key.text()?),
            Value::Built(_) | Value::Untyped(_) => {
                Err(Stop::Unknown("it selects from a value that has no declared parts"))
            }
            _ => Ok(None),
        }
    }

    fn variable_named(&mut self, name: &str) -> Outcome<Option<Value<'a>>> {
        self.spend(self.variables.len() / 16)?;
        let at = self.variables.iter().rposition(|variable| *variable.name == *name);
        at.map(|at| self.variable(at)).transpose()
    }

    fn variable(&mut self, at: usize) -> Outcome<Value<'a>> {
        if let Some(known) = &self.variable_values[at] {
            return known.clone();
        }
        // A repeated name or `dyn(variables)` lets a variable reach itself, or a later one.
        const CIRCULAR: Stop = Stop::Unknown("a variable reads itself or a later one");
        if self.variable_depth > MAX_VARIABLE_DEPTH {
            return Err(CIRCULAR);
        }
        self.variable_values[at] = Some(Err(CIRCULAR));
        self.variable_depth += 1;
        if self.variable_depth == MAX_VARIABLE_DEPTH {
            // In their order, each finds those that it reads ready. An error is kept for its reader.
            self.spend(at / 16).ok();
            (0..at).for_each(|earlier| drop(self.variable(earlier)));
        }
        let result = self.compute_variable(at);
        self.variable_depth -= 1;
        self.variable_values[at] = Some(result.clone());
        result
    }

    fn compute_variable(&mut self, at: usize) -> Outcome<Value<'a>> {
        let variable = &self.variables[at];
        let name = Printable(&variable.name);
        let program = variable.program.as_ref().map_err(|problem| match problem.is_certain() {
            true => failed(format!("variable \"{name}\" does not compile: {problem}")),
            false => Stop::Unknown("a variable cannot be compiled here"),
        })?;
        let outer_locals = std::mem::take(&mut self.locals);
        let result = self.limited(&|machine| machine.eval(&program.root));
        self.locals = outer_locals;
        result
    }
}

fn index(key: Value<'_>) -> Outcome<i64> {
    match key {
        Value::Int(index) => Ok(index),
        Value::Uint(index) => Ok(index.try_into().unwrap_or(i64::MAX)),
        Value::Double(index) if index.fract() == 0.0 => Ok(index as i64),
        _ => Err(failed(format!("a list has no index of type '{}'", key.ty()))),
    }
}
