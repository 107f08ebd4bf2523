//! The types of the macros that bind variables.

use super::Checker;
use crate::cel::library::{SORT_BY_KEYS, Style};
use crate::cel::problem::Compiled;
use crate::cel::syntax::{Binds, Id, Macro, MacroKind};
use crate::cel::types::Type;

impl<'t> Checker<'t> {
    pub(super) fn macro_call(
        &mut self,
        id: Id,
        range: Type<'t>,
        call: &'t Macro,
    ) -> Compiled<Type<'t>> {
        let outer = self.locals.len();
        self.declare_locals(id, range, call)?;
        let first = self.locals[outer];
        if let Some(filter) = &call.filter {
            self.condition(filter)?;
        }
        self.check(&call.body)?;
        self.locals.truncate(outer);
        let result = self.macro_result(range, first, call)?;
        Ok(self.inference.current(result))
    }

    fn declare_locals(&mut self, id: Id, range: Type<'t>, call: &Macro) -> Compiled<()> {
        if matches!(call.kind, MacroKind::OptMap | MacroKind::OptFlatMap) {
            let content = self.resolve(id, "value", Style::Method, &[range])?.result;
            self.locals.push(content);
            return Ok(());
        }
        let range = self.inference.current(range);
        let (key, value) = match range {
            Type::List(&item) => (Type::Int, item),
            Type::Map(&key, &value) => (key, value),
            Type::Dyn | Type::Inferred(_) => {
                self.expect(id, Type::Dyn, range)?;
                (Type::Dyn, Type::Dyn)
            }
            _ => {
                let message = format_args!("a macro needs a list or a map, and not '{range}'");
                return Err(self.invalid(id, message));
            }
        };
        match (call.binds, range) {
            (Binds::Two, _) => self.locals.extend([key, value]),
            (Binds::One, Type::List(_)) => self.locals.push(value),
            (Binds::One, _) => self.locals.push(key),
        }
        Ok(())
    }

    /// `first` is the type of the macro's first variable.
    fn macro_result(
        &mut self,
        range: Type<'t>,
        first: Type<'t>,
        call: &Macro,
    ) -> Compiled<Type<'t>> {
        let id = call.body.id;
        let first = self.arena.alloc(first);
        let body = self.arena.alloc(self.types[id]);
        match call.kind {
            MacroKind::All | MacroKind::Exists | MacroKind::ExistsOne => {
                self.expect(id, *body, Type::Bool).map(|()| Type::Bool)
            }
            MacroKind::Filter => self.expect(id, *body, Type::Bool).map(|()| Type::List(first)),
            MacroKind::ToList => Ok(Type::List(body)),
            MacroKind::ToMap => Ok(Type::Map(first, body)),
            MacroKind::ToMapEntries => {
                let map = Type::Map(self.or_open(None), self.or_open(None));
                self.expect(id, *body, map).map(|()| map)
            }
            MacroKind::SortBy => {
                let given = [range, Type::List(body)];
                self.resolve(id, SORT_BY_KEYS, Style::Method, &given).map(|it| it.result)
            }
            MacroKind::OptMap => Ok(Type::Optional(body)),
            MacroKind::OptFlatMap => {
                let none = Type::Optional(self.or_open(None));
                self.either(id, *body, none)
            }
        }
    }
}
