//! The most that a rule can cost, as a server estimates it before it accepts a definition.
//!
//! The estimate follows a server's in all its oddities, since a better one would refuse other rules.

mod macros;
mod size;
mod trail;

pub(super) use size::*;

use self::trail::{Trail, Turn};
use super::Declaration;
use super::library::{Instance, Style};
use super::syntax::{Branch, Call, Element, Expr, Id, Kind, Link, Literal, Step};
use super::types::Type;

const READ: u64 = 1;
const NEW_MAP: u64 = 30;
const NEW_OBJECT: u64 = 40;

pub(super) fn estimate(root: &Expr, types: &[Type<'_>], data: &Declaration, release: u8) -> u64 {
    Estimator { types, data, release, locals: Vec::new() }.operand(root).cost
}

/// What is known of the value of an expression, and what it costs.
#[derive(Clone)]
struct Operand<'c> {
    cost: u64,
    ty: Type<'c>,
    trail: Trail<'c>,
    size: Option<Size>,
    /// For a macro's variable: its size, unless its trail or its type tells one.
    fallback_size: Option<Size>,
    contents: Option<Contents>,
    literal: Option<i64>,
}

/// Boxed, which keeps the frames of a deep recursion small.
type Known<'c> = Box<Operand<'c>>;

fn operand(cost: u64, ty: Type<'_>) -> Known<'_> {
    let trail = Trail::default();
    Box::new(Operand {
        cost,
        ty,
        trail,
        size: None,
        fallback_size: None,
        contents: None,
        literal: None,
    })
}

fn sum(costs: impl IntoIterator<Item = u64>) -> u64 {
    costs.into_iter().fold(0, u64::saturating_add)
}

struct Estimator<'c> {
    types: &'c [Type<'c>],
    /// What `self` is.
    data: &'c Declaration,
    release: u8,
    locals: Vec<Known<'c>>,
}

impl<'c> Estimator<'c> {
    fn known_size(&self, operand: &Operand<'c>) -> Option<Size> {
        let declared = || operand.trail.size(self.data, self.release);
        let scalar = is_scalar(operand.ty).then_some(Size::exactly(1));
        operand.size.or_else(declared).or(scalar).or(operand.fallback_size)
    }

    fn size(&self, operand: &Operand<'c>) -> Size {
        self.known_size(operand).unwrap_or(Size::UNKNOWN)
    }

    /// Fixes the size now, before another trail overwrites this one.
    fn measured(&self, mut operand: Known<'c>) -> Known<'c> {
        operand.size = self.known_size(&operand);
        operand
    }

    fn operand(&mut self, expr: &'c Expr) -> Known<'c> {
        let ty = self.types[expr.id];
        match &*expr.kind {
            Kind::Literal(literal) => constant(literal),
            Kind::TypeName(_) | Kind::Input(..) => {
                let mut named = operand(READ, ty);
                named.trail = Trail::default().then(Turn::Field("self"));
                named
            }
            Kind::Local(slot) => {
                let mut local = self.locals[*slot].clone();
                local.ty = ty;
                local
            }
            Kind::List(items) => self.list(ty, items),
            Kind::Map(entries) => self.map(ty, entries),
            Kind::Build { fields, .. } => {
                let values = self.total(&mut fields.iter().map(|(_, field)| &field.value));
                operand(sum([NEW_OBJECT, values]), ty)
            }
            Kind::Logic(_, terms) => operand(self.total(&mut terms.iter()), ty),
            Kind::Conditional { branches, otherwise } => self.conditional(ty, branches, otherwise),
            Kind::Call(call) => {
                let arguments = self.arguments(call);
                self.call(ty, call.overloads(), &arguments)
            }
            Kind::Chain(start, links) => self.chain(start, links),
        }
    }

    fn total(&mut self, parts: &mut dyn Iterator<Item = &'c Expr>) -> u64 {
        let mut total = 0;
        for part in parts {
            total = sum([total, self.operand(part).cost]);
        }
        total
    }

    /// Adds the cost of one part of a literal, and widens `sizes` to cover it.
    fn add_part(&mut self, literal: &mut Operand<'c>, sizes: &mut Option<Size>, part: &'c Expr) {
        let part = self.operand(part);
        let size = self.size(&part);
        literal.cost = sum([literal.cost, part.cost]);
        *sizes = Some(sizes.map_or(size, |earlier| earlier.union(size)));
    }

    fn list(&mut self, ty: Type<'c>, items: &'c [Element]) -> Known<'c> {
        let mut list = operand(NEW_LIST, ty);
        let mut values = None;
        for item in items {
            self.add_part(&mut list, &mut values, &item.value);
        }
        list.size = Some(Size::exactly(items.len() as u64));
        list.contents =
            Some(Contents { keys: Size::exactly(1), values: values.unwrap_or(Size::exactly(0)) });
        list
    }

    fn map(&mut self, ty: Type<'c>, entries: &'c [(Expr, Element)]) -> Known<'c> {
        let mut map = operand(NEW_MAP, ty);
        let mut keys = None;
        let mut values = None;
        for (key, element) in entries {
            self.add_part(&mut map, &mut keys, key);
            self.add_part(&mut map, &mut values, &element.value);
        }
        let empty = Size::exactly(0);
        map.size = Some(Size::exactly(entries.len() as u64));
        map.contents =
            Some(Contents { keys: keys.unwrap_or(empty), values: values.unwrap_or(empty) });
        map
    }

    fn measure(&mut self, expr: &'c Expr) -> Known<'c> {
        let operand = self.operand(expr);
        self.measured(operand)
    }

    fn conditional(&mut self, ty: Type<'c>, branches: &'c [Branch], last: &'c Expr) -> Known<'c> {
        let mut earlier = Vec::new();
        for Branch { condition, result } in branches {
            earlier.push((self.operand(condition).cost, self.measure(result)));
        }
        let mut rest = self.measure(last);
        while let Some((condition_cost, result)) = earlier.pop() {
            let mut either = operand(sum([condition_cost, result.cost.max(rest.cost)]), ty);
            either.size = Some(self.size(&result).union(self.size(&rest)));
            either.contents = Contents::union(result.contents, rest.contents);
            rest = either;
        }
        rest
    }

    fn arguments(&mut self, call: &'c Call) -> Vec<Operand<'c>> {
        let mut arguments = Vec::new();
        for argument in &call.arguments {
            arguments.push(*self.measure(argument));
        }
        arguments
    }

    fn chain(&mut self, start: &'c Expr, links: &'c [Link]) -> Known<'c> {
        // A server reads a method's arguments before its target, which matters to shared trails.
        let mut method_arguments = Vec::new();
        for link in links.iter().rev() {
            if let Step::Call(call) = &link.step
                && call.style == Style::Method
            {
                method_arguments.push(self.arguments(call));
            }
        }
        let mut before = self.operand(start);
        for link in links {
            before = match &link.step {
                Step::Call(call) => self.link_call(link.id, before, call, &mut method_arguments),
                Step::Macro(call) => self.macro_call(self.types[link.id], before, call),
                _ => self.select(&before, link),
            };
        }
        before
    }

    fn link_call(
        &mut self,
        id: Id,
        first: Known<'c>,
        call: &'c Call,
        method_arguments: &mut Vec<Vec<Operand<'c>>>,
    ) -> Known<'c> {
        let first = self.measured(first);
        let mut arguments = match call.style {
            Style::Method => method_arguments.pop().unwrap_or_default(),
            Style::Function => self.arguments(call),
        };
        arguments.insert(0, *first);
        self.call(self.types[id], call.overloads(), &arguments)
    }

    fn select(&self, from: &Operand<'c>, link: &'c Link) -> Known<'c> {
        let mut field = operand(from.cost, self.types[link.id]);
        match &link.step {
            Step::Select(name) => {
                if !matches!(from.ty, Type::Dyn | Type::Optional(_)) {
                    field.cost = sum([from.cost, READ]);
                }
                field.trail = from.trail.then(Turn::Field(name));
            }
            // It counts as a call, so the trail is lost.
            Step::SelectOptional(_) => field.cost = sum([from.cost, 1]),
            _ => {}
        }
        field
    }

    /// With several overloads, the worst of them counts.
    fn call(&self, ty: Type<'c>, overloads: &[Instance], operands: &[Operand<'c>]) -> Known<'c> {
        let arguments: Vec<_> = operands.iter().map(|it| self.argument(it)).collect();
        let mut result = operand(0, ty);
        for &Instance { overload, each } in overloads {
            let call = Costed { arguments: &arguments, each, release: self.release };
            let estimate = (overload.cost)(&call);
            result.cost = result.cost.max(estimate.cost);
            result.size = result.size.into_iter().chain(estimate.size).reduce(Size::union);
            result.contents = result.contents.or(estimate.contents);
            if estimate.is_element {
                result.trail = operands[0].trail.then(Turn::Element);
            }
        }
        result.cost = sum(operands.iter().map(|it| it.cost).chain([result.cost]));
        self.measured(result)
    }

    fn argument(&self, operand: &Operand<'c>) -> Argument<'c> {
        let items = operand.trail.element_size(self.data, self.release);
        Argument {
            ty: operand.ty,
            known_size: operand.size,
            item_size: items.unwrap_or(Size::UNKNOWN),
            contents: operand.contents,
            literal: operand.literal,
        }
    }
}

fn constant<'c>(literal: &Literal) -> Known<'c> {
    let mut constant = operand(0, literal.ty());
    constant.size = Some(Size::exactly(match literal {
        Literal::Str(text) => text.chars().count() as u64,
        Literal::Bytes(bytes) => bytes.len() as u64,
        _ => 1,
    }));
    if let Literal::Int(number) = literal {
        constant.literal = Some(*number);
    }
    constant
}

fn is_scalar(ty: Type<'_>) -> bool {
    match ty {
        Type::Bool | Type::Int | Type::Uint | Type::Double | Type::Duration | Type::Timestamp => {
            true
        }
        Type::Optional(&content) => is_scalar(content),
        _ => false,
    }
}
