//! The cost of a macro. A server turns each into a loop that updates one more variable, and counts
//! the work on that variable too.

use super::trail::Turn;
use super::{Contents, Estimator, Known, NEW_LIST, NEW_MAP, Operand, READ, Size, operand, sum};
use crate::cel::library::{self, Instance, SORT_BY_KEYS};
use crate::cel::syntax::{Binds, Macro, MacroKind};
use crate::cel::types::Type;

const CALL: u64 = 1;
/// `result + [item]`, apart from the item.
const APPEND: u64 = READ + CALL + NEW_LIST;

/// What one turn of a macro evaluates.
struct Parts<'c> {
    filter_cost: u64,
    body: Known<'c>,
    /// The size of the first variable.
    first_size: Size,
}

impl<'c> Estimator<'c> {
    pub(super) fn macro_call(
        &mut self,
        ty: Type<'c>,
        range: Known<'c>,
        call: &'c Macro,
    ) -> Known<'c> {
        let range = if call.kind == MacroKind::SortBy { self.measured(range) } else { range };
        let outer = self.locals.len();
        self.declare_locals(&range, call);
        let filter_cost = call.filter.as_ref().map_or(0, |filter| self.operand(filter).cost);
        let body = self.measure(&call.body);
        let first_size = self.size(&self.locals[outer]);
        self.locals.truncate(outer);
        self.macro_result(ty, &range, call.kind, &Parts { filter_cost, body, first_size })
    }

    fn declare_locals(&mut self, range: &Operand<'c>, call: &Macro) {
        if matches!(call.kind, MacroKind::OptMap | MacroKind::OptFlatMap) {
            return self.locals.push(operand(READ, Type::Dyn));
        }
        let local = |ty, turn, size| {
            let mut local = operand(READ, ty);
            local.trail = range.trail.then(turn);
            local.fallback_size = size;
            local
        };
        let keys = range.contents.map(|contents| contents.keys);
        let values = range.contents.map(|contents| contents.values);
        let (first, value) = match (range.ty, call.binds) {
            (Type::List(&item), Binds::One) => (local(item, Turn::Element, values), item),
            (Type::List(&item), Binds::Two) => (local(Type::Int, Turn::Index, keys), item),
            (Type::Map(&key, &value), _) => (local(key, Turn::Key, keys), value),
            _ => (local(Type::Dyn, Turn::Key, keys), Type::Dyn),
        };
        self.locals.push(first);
        if call.binds == Binds::Two {
            self.locals.push(local(value, Turn::Element, values));
        }
    }

    fn macro_result(
        &self,
        ty: Type<'c>,
        range: &Operand<'c>,
        kind: MacroKind,
        parts: &Parts<'c>,
    ) -> Known<'c> {
        let count = self.size(range);
        let repeated = |once: u64, each_turn: u64| {
            let turn = sum([each_turn, parts.filter_cost, parts.body.cost]);
            operand(sum([range.cost, once, READ, count.max.saturating_mul(turn)]), ty)
        };
        let collection = |mut result: Known<'c>, items: Option<Size>| {
            result.size = Some(count);
            result.contents =
                items.map(|it| Contents { keys: Size::exactly(1), values: Size::up_to(it.max) });
            result
        };
        match kind {
            // Each turn reads the result twice, and tests whether it is settled.
            MacroKind::All => repeated(0, 2 * READ + CALL),
            MacroKind::Exists => repeated(0, 2 * READ + 2 * CALL),
            MacroKind::ExistsOne => repeated(CALL, READ + CALL),
            MacroKind::Filter => {
                collection(repeated(NEW_LIST, APPEND + READ), Some(parts.first_size))
            }
            MacroKind::ToList => {
                collection(repeated(NEW_LIST, APPEND), Some(self.size(&parts.body)))
            }
            MacroKind::ToMap => collection(repeated(NEW_MAP, 2 * READ + CALL), None),
            MacroKind::ToMapEntries => collection(repeated(NEW_MAP, READ + CALL), None),
            // The list is bound to a variable, mapped to its keys, and then sorted by those.
            MacroKind::SortBy => {
                let keys = collection(repeated(2 * NEW_LIST + READ, APPEND), None);
                let key_type = parts.body.ty;
                let fits = |it: &Instance| key_type == Type::Dyn || key_type == it.each;
                let overloads = library::named(SORT_BY_KEYS).flat_map(library::Overload::instances);
                let overloads: Vec<_> = overloads.filter(fits).collect();
                self.call(ty, &overloads, &[*operand(READ, range.ty), *keys])
            }
            // The target is evaluated twice: to test it, and to bind its content.
            MacroKind::OptMap | MacroKind::OptFlatMap => {
                let wrapping = if kind == MacroKind::OptMap { CALL } else { 0 };
                let own = 2 * CALL + NEW_LIST + wrapping;
                operand(sum([range.cost, range.cost, own, parts.body.cost]), ty)
            }
        }
    }
}
