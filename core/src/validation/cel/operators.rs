//! Arithmetic, relations and joining.

use super::compare::plain;
use super::eval::Machine;
use super::syntax::{Expr, Operator};
use super::value::{List, Outcome, Value, failed};
use crate::document::hash::HashMap;
use crate::validation::openapi::ListType;

impl<'a> Machine<'a> {
    pub(super) fn operations(
        &mut self,
        first: &'a Expr,
        rest: &'a [(Operator, Expr)],
    ) -> Outcome<Value<'a>> {
        let mut left = self.eval(first)?;
        for (operator, operand) in rest {
            let right = self.eval(operand)?;
            left = self.operate(*operator, left, right)?;
        }
        Ok(left)
    }

    pub(super) fn negate(&mut self, value: Value<'a>) -> Outcome<Value<'a>> {
        match value {
            Value::Int(number) => fitted(-i128::from(number)).map(Value::Int),
            Value::Double(number) => Ok(Value::Double(-number)),
            _ => Err(self.mismatch()),
        }
    }

    pub(super) fn operate(
        &mut self,
        operator: Operator,
        a: Value<'a>,
        b: Value<'a>,
    ) -> Outcome<Value<'a>> {
        Ok(Value::Bool(match (operator, b) {
            (Operator::Equal, _) => self.equal(a, b)?,
            (Operator::NotEqual, _) => !self.equal(a, b)?,
            (Operator::Less, _) => self.compare(a, b)?.is_lt(),
            (Operator::LessOrEqual, _) => self.compare(a, b)?.is_le(),
            (Operator::Greater, _) => self.compare(a, b)?.is_gt(),
            (Operator::GreaterOrEqual, _) => self.compare(a, b)?.is_ge(),
            (Operator::In, Value::List(list)) => self.contains(list, a)?,
            (Operator::In, _) => {
                self.spend(a.text_steps()).and_then(|()| self.member(b, a))?.is_some()
            }
            _ => return self.calculate(operator, a, b),
        }))
    }

    fn calculate(&mut self, operator: Operator, a: Value<'a>, b: Value<'a>) -> Outcome<Value<'a>> {
        use Operator::{Add, Divide, Multiply, Subtract};
        use Value::*;
        self.spend(a.text_steps() + b.text_steps())?;
        Ok(match (a, operator, b) {
            (Int(i64::MIN), Operator::Remainder, Int(-1)) => {
                return Err(failed("integer overflow"));
            }
            (Int(a), _, Int(b)) => Int(fitted(exactly(operator, a.into(), b.into())?)?),
            (Uint(a), _, Uint(b)) => Uint(fitted(exactly(operator, a.into(), b.into())?)?),
            (Double(a), Add, Double(b)) => Double(a + b),
            (Double(a), Subtract, Double(b)) => Double(a - b),
            (Double(a), Multiply, Double(b)) => Double(a * b),
            (Double(a), Divide, Double(b)) => Double(a / b),
            (Duration(a), Add | Subtract, Duration(b)) => {
                Duration(fitted(exactly(operator, a.into(), b.into())?)?)
            }
            (Timestamp(time), Add | Subtract, Duration(span))
            | (Duration(span), Add, Timestamp(time)) => {
                Timestamp(time.moved_to(exactly(operator, time.nanos(), span.into())?)?)
            }
            (Timestamp(a), Subtract, Timestamp(b)) => Duration(fitted(a.nanos() - b.nanos())?),
            (Str(a), Add, Str(b)) => Str(self.arena.concat(&[a, b])),
            (Bytes(a), Add, Bytes(b)) => Bytes(self.arena.collect([a, b].concat()).leak()),
            (List(a), Add, List(b)) => self.join(a, b)?,
            _ => return Err(self.mismatch()),
        })
    }

    /// A set on the left gains only what it lacks, and a keyed list has its items replaced.
    fn join(&mut self, a: List<'a>, b: List<'a>) -> Outcome<Value<'a>> {
        let added = self.items(b)?;
        match a {
            List::Stored(items, schema) if schema.list_type != ListType::Atomic => {
                let (mut joined, mut places) = (items.to_vec(), HashMap::default());
                for (at, item) in items.into_iter().enumerate() {
                    places.insert(self.item_key(item, schema)?, at);
                }
                for item in added {
                    let item = plain(item)?;
                    let key = self.item_key(item, schema)?;
                    if let Some(&at) = places.get(&key) {
                        joined[at] = item;
                        continue;
                    }
                    if schema.list_type == ListType::Set {
                        places.insert(key, joined.len());
                    }
                    joined.push(item);
                }
                Ok(Value::List(List::Stored(self.arena.list(joined), schema)))
            }
            _ => self.items(a).and_then(|items| self.list(&[items, added].concat())),
        }
    }
}

fn exactly(operator: Operator, a: i128, b: i128) -> Outcome<i128> {
    match operator {
        Operator::Add => Ok(a + b),
        Operator::Subtract => Ok(a - b),
        Operator::Multiply => Ok(a.saturating_mul(b)),
        Operator::Divide => a.checked_div(b).ok_or_else(|| failed("division by zero")),
        _ => a.checked_rem(b).ok_or_else(|| failed("modulus by zero")),
    }
}

pub(super) fn fitted<T: TryFrom<i128>>(number: i128) -> Outcome<T> {
    number.try_into().map_err(|_| failed("integer overflow"))
}
