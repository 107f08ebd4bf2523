//! Walks the tree of an expression.

use super::value::{Built, Entry, List, Outcome, Value, failed};
use super::{Budget, MAX_PROGRAM_STEPS, Stop, Unknown};
use crate::cel::environment::Input;
use crate::cel::library::{Arguments, Check, Instance};
use crate::cel::syntax::{Branch, Call, Connective, Element, Expr, Kind, Link, Literal, Step};
use crate::cel::types::Type;
use crate::cel::{Authorizer, Declaration, Variable};
use crate::document::hash::HashMap;
use crate::document::{Arena, MemberLookup, Node};

pub(super) const TOO_MANY_STEPS: Stop = Stop::Unknown("it takes too many steps");

#[derive(Clone, Copy)]
pub(super) struct Binding<'a> {
    pub(super) name: &'static str,
    pub(super) value: Option<Node<'a>>,
    pub(super) declaration: &'a Declaration,
    pub(super) is_optional: bool,
}

pub(crate) struct Machine<'a> {
    pub(crate) arena: &'a Arena,
    /// Less the steps of the running program.
    pub(crate) budget: Budget,
    /// How many are left for the running program.
    pub(crate) steps: u64,
    pub(crate) authorizer: Option<&'a dyn Authorizer>,
    bindings: Vec<Binding<'a>>,
    pub(super) unknowns: Vec<Unknown<'a>>,
    pub(super) variables: &'a [Variable],
    pub(super) variable_values: Vec<Option<Outcome<Value<'a>>>>,
    /// How many of a policy's variables are being evaluated, each for the one before.
    pub(super) variable_depth: usize,
    /// The variables of the enclosing macros.
    pub(super) locals: Vec<Value<'a>>,
    pub(super) saw_absent_field: bool,
    pub(super) read_own_words: bool,
    /// Indexes of the data's large maps, by address.
    pub(super) lookups: HashMap<usize, MemberLookup<'a>>,
}

/// State and steps.
impl<'a> Machine<'a> {
    pub(super) fn new(arena: &'a Arena) -> Self {
        Self {
            arena,
            budget: Budget::default(),
            steps: 0,
            authorizer: None,
            bindings: Vec::new(),
            unknowns: Vec::new(),
            variables: &[],
            variable_values: Vec::new(),
            variable_depth: 0,
            locals: Vec::new(),
            saw_absent_field: false,
            read_own_words: false,
            lookups: HashMap::default(),
        }
    }

    pub(super) fn bind(&mut self, binding: Binding<'a>) {
        self.bindings.retain(|earlier| earlier.name != binding.name);
        self.bindings.push(binding);
        self.variable_values.fill(None);
    }

    /// Gives `work` the steps of one program.
    pub(super) fn limited<T>(&mut self, work: &dyn Fn(&mut Self) -> Outcome<T>) -> Outcome<T> {
        let outer_steps = self.steps;
        self.allow(MAX_PROGRAM_STEPS);
        let result = work(self);
        self.allow(outer_steps);
        result
    }

    /// Returns the running program's steps to the budget, and takes up to so many.
    fn allow(&mut self, steps: u64) {
        let total = self.budget.steps + self.steps;
        self.steps = steps.min(total);
        self.budget.steps = total - self.steps;
    }

    pub(crate) fn spend(&mut self, steps: impl TryInto<u64>) -> Outcome<()> {
        let left = steps.try_into().ok().and_then(|steps| self.steps.checked_sub(steps));
        self.steps = left.unwrap_or(0);
        left.map(drop).ok_or(TOO_MANY_STEPS)
    }

    pub(crate) fn list(&mut self, items: &[Value<'a>]) -> Outcome<Value<'a>> {
        self.spend(items.len())?;
        Ok(Value::List(List::Built(self.arena.collect(items.iter().copied()).leak())))
    }

    pub(crate) fn text(&mut self, text: &str) -> Outcome<Value<'a>> {
        self.spend(text.len() / 16)?;
        Ok(Value::Str(self.arena.str(text)))
    }

    pub(crate) fn optional(&self, value: Option<Value<'a>>) -> Value<'a> {
        Value::Optional(value.map(|value| self.arena.alloc(value)))
    }
}

/// Expressions.
impl<'a> Machine<'a> {
    pub(super) fn test(&mut self, expr: &'a Expr) -> Outcome<bool> {
        self.eval(expr)?.bool()
    }

    pub(super) fn eval(&mut self, expr: &'a Expr) -> Outcome<Value<'a>> {
        self.spend(1)?;
        match &*expr.kind {
            Kind::Literal(literal) => Ok(literal_value(literal)),
            Kind::TypeName(ty) => Ok(Value::Type(ty.name())),
            Kind::Input(name, input) => self.input(name, input),
            Kind::Local(slot) => Ok(self.locals[*slot]),
            Kind::List(items) => self.list_literal(items),
            Kind::Map(entries) => self.map_literal(entries),
            Kind::Build { name, fields } => self.build(name, fields),
            Kind::Logic(connective, terms) => {
                self.combine(*connective, terms.len(), &mut |machine, at| machine.test(&terms[at]))
            }
            Kind::Conditional { branches, otherwise } => self.conditional(branches, otherwise),
            Kind::Call(call) => self.call(call, None),
            Kind::Chain(start, links) => self.chain(start, links),
        }
    }

    fn input(&mut self, name: &str, input: &Input) -> Outcome<Value<'a>> {
        match input {
            Input::Data(_) | Input::OptionalData(_) => self.bound(name),
            Input::Authorizer => Ok(Value::Check(&Check::AUTHORIZER)),
            Input::RequestResource => {
                let request = self.binding("request").and_then(|binding| binding.value);
                Ok(Value::Check(self.arena.alloc(Check::of_request(request.unwrap_or(Node::Null)))))
            }
            Input::Variables => Ok(Value::Variables),
        }
    }

    fn binding(&self, name: &str) -> Option<Binding<'a>> {
        self.bindings.iter().find(|binding| binding.name == name).copied()
    }

    fn bound(&mut self, name: &str) -> Outcome<Value<'a>> {
        let Some(binding) = self.binding(name) else { return Ok(Value::Null) };
        let value = binding.value.map(|node| self.typed(node, binding.declaration)).transpose()?;
        if binding.is_optional {
            return Ok(self.optional(value));
        }
        value.ok_or_else(|| failed(format!("no such attribute(s): {name}")))
    }

    /// One false term settles `&&` and `all`, and one true term `||` and `exists`, whatever errors
    /// the others have.
    pub(crate) fn combine(
        &mut self,
        connective: Connective,
        count: usize,
        term: &mut dyn FnMut(&mut Self, usize) -> Outcome<bool>,
    ) -> Outcome<Value<'a>> {
        let decisive = connective == Connective::Or;
        let mut stop = None;
        for at in 0..count {
            match term(self, at) {
                Ok(value) if value == decisive => return Ok(Value::Bool(decisive)),
                Ok(_) => {}
                Err(_) if self.steps == 0 => return Err(TOO_MANY_STEPS),
                // An unknown term might have been decisive, so it outranks any error.
                Err(unknown @ Stop::Unknown(_)) => stop = Some(unknown),
                Err(error) => stop = stop.or(Some(error)),
            }
        }
        stop.map_or(Ok(Value::Bool(!decisive)), Err)
    }

    fn conditional(&mut self, branches: &'a [Branch], otherwise: &'a Expr) -> Outcome<Value<'a>> {
        for Branch { condition, result } in branches {
            if self.test(condition)? {
                return self.eval(result);
            }
        }
        self.eval(otherwise)
    }

    fn element(&mut self, element: &'a Element) -> Outcome<Option<Value<'a>>> {
        let value = self.eval(&element.value)?;
        Ok(if element.is_optional { value.optional()?.copied() } else { Some(value) })
    }

    fn list_literal(&mut self, elements: &'a [Element]) -> Outcome<Value<'a>> {
        let mut items = Vec::new();
        for element in elements {
            items.extend(self.element(element)?);
        }
        self.list(&items)
    }

    fn map_literal(&mut self, written: &'a [(Expr, Element)]) -> Outcome<Value<'a>> {
        let mut entries = Vec::new();
        for (key, element) in written {
            let key = self.eval(key)?;
            entries.extend(self.element(element)?.map(|value| Entry { key, value }));
        }
        self.map(&entries)?.ok_or(Stop::Unknown("a map literal repeats a key"))
    }

    fn build(
        &mut self,
        type_name: &'a str,
        written: &'a [(String, Element)],
    ) -> Outcome<Value<'a>> {
        let mut fields = Vec::new();
        for (name, element) in written {
            let key = Value::Str(name);
            fields.extend(self.element(element)?.map(|value| Entry { key, value }));
        }
        let fields = self.arena.collect(fields).leak();
        Ok(Value::Built(self.arena.alloc(Built { type_name, fields })))
    }

    fn chain(&mut self, start: &'a Expr, links: &'a [Link]) -> Outcome<Value<'a>> {
        let mut value = self.eval(start)?;
        for link in links {
            value = match &link.step {
                Step::Select(name) => self.select(value, Value::Str(name)),
                Step::SelectOptional(name) => self.select_optional(value, Value::Str(name)),
                Step::Has(name) => self.has(value, name),
                Step::Call(call) => self.call(call, Some(value)),
                Step::Macro(call) => self.run_macro(value, call),
            }?;
        }
        Ok(value)
    }

    fn call(&mut self, call: &'a Call, first: Option<Value<'a>>) -> Outcome<Value<'a>> {
        let mut arguments = Arguments::new(call.pattern.as_ref(), first);
        let is_settled = matches!(first, Some(Value::Optional(Some(_))))
            && call.overloads()[0].overload.is_fallback;
        if !is_settled {
            for argument in &call.arguments {
                arguments.push(self.eval(argument)?);
            }
        }
        self.dispatch(call.overloads(), &mut arguments)
    }

    /// Dynamic arguments leave several overloads, among which their values choose.
    fn dispatch(
        &mut self,
        overloads: &[Instance],
        arguments: &mut Arguments<'a>,
    ) -> Outcome<Value<'a>> {
        self.spend(1 + arguments.iter().map(|value| value.text_steps()).sum::<usize>())?;
        let mut chosen = overloads[0];
        if overloads.len() > 1 {
            let takes_all = |instance: &&Instance| {
                let mut pairs = instance.overload.parameters.iter().zip(arguments.iter());
                pairs.all(|(&parameter, &value)| takes(parameter, instance.each, value))
            };
            chosen = overloads.iter().find(takes_all).copied().unwrap_or(chosen);
        }
        arguments.each = chosen.each;
        (chosen.overload.body)(self, arguments)
    }
}

/// Whether a parameter takes a value. The function itself looks at what a list holds.
fn takes(parameter: Type<'_>, each: Type<'_>, value: Value<'_>) -> bool {
    match (parameter, value.ty()) {
        (Type::Dyn | Type::Parameter(_), _) => true,
        (Type::Number, found) => matches!(found, Type::Int | Type::Uint | Type::Double),
        (Type::Each, found) => each.name() == found.name(),
        (_, found) => parameter.name() == found.name(),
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
    }
}
