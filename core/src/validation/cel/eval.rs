//! Walks the tree of an expression. Every piece of work and memory is paid for in steps.

use super::syntax::{Entry, Expr, Link, Literal};
use super::value::{List, Outcome, Value, failed};
use super::{Scope, Stop};
use crate::document::hash::HashMap;
use crate::document::{Arena, MemberLookup};
use crate::path::Printable;

pub(super) struct Machine<'a> {
    pub(super) arena: &'a Arena,
    scope: Scope<'a>,
    pub(super) variables: Vec<Value<'a>>,
    /// How many are left.
    pub(super) steps: u64,
    /// A value was read whose type a server's checker did not know, so types may clash there too.
    pub(super) saw_dynamic: bool,
    /// A value may have another type on a server, so a clash of types proves nothing.
    pub(super) guessed_type: bool,
    /// A field was absent, or objects were compared, so a default could change the result.
    pub(super) saw_absent: bool,
    /// Indexes of the resource's large maps, by address.
    pub(super) lookups: HashMap<usize, MemberLookup<'a>>,
}

impl<'a> Machine<'a> {
    pub(super) fn new(arena: &'a Arena, scope: Scope<'a>, steps: u64) -> Self {
        let (variables, saw_dynamic, guessed_type, saw_absent, lookups) = Default::default();
        Self { arena, scope, variables, steps, saw_dynamic, guessed_type, saw_absent, lookups }
    }

    pub(super) fn spend(&mut self, steps: impl TryInto<u64>) -> Outcome<()> {
        let left = steps.try_into().ok().and_then(|steps| self.steps.checked_sub(steps));
        self.steps = left.unwrap_or(0);
        left.map(drop).ok_or(Stop::Unknown("it takes too many steps"))
    }

    /// For operands of types that the operation does not take.
    #[cold]
    pub(super) fn mismatch(&self) -> Stop {
        match self.saw_dynamic && !self.guessed_type {
            true => failed("no such overload"),
            false => Stop::Unknown("it applies an operation to types that are not known for it"),
        }
    }

    pub(super) fn list(&mut self, items: &[Value<'a>]) -> Outcome<Value<'a>> {
        self.spend(items.len())?;
        Ok(Value::List(List::Built(self.arena.collect(items.iter().copied()).leak())))
    }

    pub(super) fn text(&mut self, text: &str) -> Outcome<Value<'a>> {
        self.spend(text.len() / 16)?;
        Ok(Value::Str(self.arena.str(text)))
    }

    pub(super) fn optional(&self, value: Option<Value<'a>>) -> Value<'a> {
        Value::Optional(value.map(|value| self.arena.alloc(value)))
    }

    pub(super) fn test(&mut self, expr: &'a Expr) -> Outcome<bool> {
        self.eval(expr)?.as_bool().ok_or_else(|| self.mismatch())
    }

    pub(super) fn eval(&mut self, expr: &'a Expr) -> Outcome<Value<'a>> {
        self.spend(1)?;
        match expr {
            Expr::Literal(literal) => Ok(literal_value(literal)),
            Expr::SelfValue => self.typed(self.scope.value, self.scope.schema),
            Expr::OldSelf => self.old_self(),
            Expr::Variable(slot) => Ok(self.variables[*slot]),
            Expr::List(entries) => self.list_literal(entries),
            Expr::Map(entries) => self.map_literal(entries),
            Expr::Not(operand) => self.test(operand).map(|holds| Value::Bool(!holds)),
            Expr::Negate(operand) => self.eval(operand).and_then(|value| self.negate(value)),
            Expr::Logic { decisive, terms } => {
                self.decide(*decisive, terms.len(), &mut |machine, at| machine.test(&terms[at]))
            }
            Expr::Conditional(branches, otherwise) => self.conditional(branches, otherwise),
            Expr::Operations(first, rest) => self.operations(first, rest),
            Expr::Call(function, arguments) => self.call(function, None, arguments),
            Expr::Chain(start, links) => {
                let start = self.eval(start)?;
                links.iter().try_fold(start, |value, link| self.follow(value, link))
            }
        }
    }

    fn old_self(&mut self) -> Outcome<Value<'a>> {
        let Scope { old, schema, optional_old, .. } = self.scope;
        match old.map(|old| self.typed(old, schema)).transpose()? {
            old if optional_old => Ok(self.optional(old)),
            old => old.ok_or_else(|| failed("no such attribute(s): oldSelf")),
        }
    }

    /// One decisive term settles `&&`, `||`, `all` and `exists`, whatever errors the others have.
    pub(super) fn decide(
        &mut self,
        decisive: bool,
        count: usize,
        term: &mut dyn FnMut(&mut Self, usize) -> Outcome<bool>,
    ) -> Outcome<Value<'a>> {
        let mut stop = None;
        for at in 0..count {
            match term(self, at) {
                Ok(value) if value == decisive => return Ok(Value::Bool(decisive)),
                Ok(_) => {}
                Err(unknown @ Stop::Unknown(_)) if self.steps == 0 => return Err(unknown),
                Err(unknown @ Stop::Unknown(_)) => stop = Some(unknown),
                Err(error) => stop = stop.or(Some(error)),
            }
        }
        stop.map_or(Ok(Value::Bool(!decisive)), Err)
    }

    fn conditional(&mut self, branches: &'a [(Expr, Expr)], last: &'a Expr) -> Outcome<Value<'a>> {
        for (condition, result) in branches {
            if self.test(condition)? {
                return self.eval(result);
            }
        }
        self.eval(last)
    }

    fn entry(&mut self, optional: bool, expr: &'a Expr) -> Outcome<Option<Value<'a>>> {
        match self.eval(expr)? {
            Value::Optional(content) if optional => Ok(content.copied()),
            _ if optional => Err(self.mismatch()),
            value => Ok(Some(value)),
        }
    }

    fn list_literal(&mut self, entries: &'a [Entry<Expr>]) -> Outcome<Value<'a>> {
        let mut items = Vec::new();
        for Entry { optional, content } in entries {
            items.extend(self.entry(*optional, content)?);
        }
        self.list(&items)
    }

    fn map_literal(&mut self, entries: &'a [Entry<(Expr, Expr)>]) -> Outcome<Value<'a>> {
        let mut pairs = Vec::new();
        for Entry { optional, content: (key, value) } in entries {
            let key = self.eval(key)?;
            pairs.extend(self.entry(*optional, value)?.map(|value| (key, value)));
        }
        self.map(&pairs)?.ok_or(Stop::Unknown("a map literal repeats a key"))
    }

    fn follow(&mut self, value: Value<'a>, link: &'a Link) -> Outcome<Value<'a>> {
        match link {
            Link::Select { name, optional } => self.select(value, Value::Str(name), *optional),
            Link::Index { index, optional } => {
                self.eval(index).and_then(|index| self.select(value, index, *optional))
            }
            Link::Has(name) => {
                let found = self.select(value, Value::Str(name), true)?;
                Ok(Value::Bool(matches!(found, Value::Optional(Some(_)))))
            }
            Link::Call(function, arguments) => self.call(function, Some(value), arguments),
            Link::Or { fallback, unwraps } => match value {
                Value::Optional(Some(content)) => Ok(if *unwraps { *content } else { value }),
                Value::Optional(None) => self.eval(fallback),
                _ => Err(self.mismatch()),
            },
            Link::Loop(body) => self.run_loop(value, body),
        }
    }

    /// Whatever is selected from an optional value is optional too.
    fn select(&mut self, from: Value<'a>, key: Value<'a>, optional: bool) -> Outcome<Value<'a>> {
        self.spend(1 + key.text_steps())?;
        let (from, optional) = match from {
            Value::Optional(None) => return Ok(from),
            Value::Optional(Some(content)) => (*content, true),
            _ => (from, optional),
        };
        let found = match (from, key) {
            (Value::List(list), Value::Int(index)) => {
                let index = usize::try_from(index).ok().filter(|&index| index < list.len());
                index.map(|index| self.item(list, index)).transpose()?
            }
            (Value::Map(_) | Value::Object(..), _) => self.member(from, key)?,
            (Value::Null, _) => None,
            _ => return Err(Stop::Unknown("it selects from a value that has no such parts")),
        };
        match (found, key) {
            _ if optional => Ok(self.optional(found)),
            (Some(found), _) => Ok(found),
            (None, Value::Str(name)) => Err(failed(format!("no such key: {}", Printable(name)))),
            (None, Value::Int(index)) if matches!(from, Value::List(_)) => {
                Err(failed(format!("index out of bounds: {index}")))
            }
            (None, _) => Err(failed("no such key")),
        }
    }
}

fn literal_value(literal: &Literal) -> Value<'_> {
    match literal {
        Literal::Null => Value::Null,
        Literal::Bool(value) => Value::Bool(*value),
        Literal::Int(value) => Value::Int(*value),
        Literal::Uint(value) => Value::Uint(*value),
        Literal::Double(value) => Value::Double(*value),
        Literal::Str(text) => Value::Str(text),
        Literal::Bytes(bytes) => Value::Bytes(bytes),
        Literal::Type(name) => Value::Type(name),
    }
}
