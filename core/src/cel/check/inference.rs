//! Decides whether two types fit, and infers those that are still open.

use crate::cel::types::Type;
use crate::document::Arena;

/// Macros can double a type's size with each call, so the work on types has a limit.
const MAX_VISITS: u32 = 4_000_000;
const MAX_DEPTH: usize = 48;

pub(super) struct Inference<'t> {
    arena: &'t Arena,
    /// What each [`Type::Inferred`] stands for so far.
    known: Vec<Option<Type<'t>>>,
    /// The earlier contents of `known`, for undoing a failed attempt.
    undo: Vec<(usize, Option<Type<'t>>)>,
    visits_left: u32,
}

impl<'t> Inference<'t> {
    pub(super) fn new(arena: &'t Arena) -> Self {
        Self { arena, known: Vec::new(), undo: Vec::new(), visits_left: MAX_VISITS }
    }

    pub(super) fn fresh(&mut self) -> Type<'t> {
        self.known.push(None);
        Type::Inferred(self.known.len() - 1)
    }

    /// After this, every answer is a guess.
    pub(super) fn gave_up(&self) -> bool {
        self.visits_left == 0
    }

    fn may_visit(&mut self, depth: usize) -> bool {
        self.visits_left = if depth > MAX_DEPTH { 0 } else { self.visits_left.saturating_sub(1) };
        !self.gave_up()
    }

    /// `ty`, with all that has been inferred filled in.
    pub(super) fn current(&mut self, ty: Type<'t>) -> Type<'t> {
        self.filled(0, ty, None)
    }

    /// As [`current`](Self::current), and with `dyn` for what is still open.
    pub(super) fn settled(&mut self, ty: Type<'t>) -> Type<'t> {
        self.filled(0, ty, Some(Type::Dyn))
    }

    fn filled(&mut self, depth: usize, ty: Type<'t>, open: Option<Type<'t>>) -> Type<'t> {
        if !self.may_visit(depth) {
            return Type::Dyn;
        }
        match ty {
            Type::Inferred(number) => match self.known[number] {
                Some(known) => self.filled(depth + 1, known, open),
                None => open.unwrap_or(ty),
            },
            _ => with_parts(self.arena, ty, &mut |part| self.filled(depth + 1, part, open)),
        }
    }

    /// Whether each type fits the one that is wanted. If not, nothing is inferred.
    pub(super) fn all_fit(&mut self, given: &[Type<'t>], wanted: &[Type<'t>]) -> bool {
        self.undo.clear();
        let fit = given.len() == wanted.len()
            && given.iter().zip(wanted).all(|(&given, &wanted)| self.unify(0, given, wanted));
        if !fit {
            while let Some((number, earlier)) = self.undo.pop() {
                self.known[number] = earlier;
            }
        }
        fit
    }

    pub(super) fn fits(&mut self, given: Type<'t>, wanted: Type<'t>) -> bool {
        self.all_fit(&[given], &[wanted])
    }

    fn unify(&mut self, depth: usize, a: Type<'t>, b: Type<'t>) -> bool {
        if !self.may_visit(depth) {
            return true;
        }
        let depth = depth + 1;
        match (a, b) {
            (Type::Inferred(a), Type::Inferred(b)) if a == b => true,
            (_, Type::Inferred(number)) if self.known[number].is_some() => {
                self.infer(depth, number, a)
            }
            (_, Type::Inferred(number)) if self.infer(depth, number, a) => true,
            (Type::Inferred(number), _) => self.infer(depth, number, b),
            (Type::Dyn, _) | (_, Type::Dyn) => true,
            (Type::Null, other) | (other, Type::Null) => can_be_null(other),
            (Type::Int | Type::Uint | Type::Double, Type::Number) => true,
            (Type::Name(_), Type::Name(_)) => true,
            (Type::List(&a), Type::List(&b)) | (Type::Optional(&a), Type::Optional(&b)) => {
                self.unify(depth, a, b)
            }
            (Type::Map(&a_key, &a_value), Type::Map(&b_key, &b_value)) => {
                self.unify(depth, a_key, b_key) && self.unify(depth, a_value, b_value)
            }
            _ => a == b,
        }
    }

    /// Learns that an open type must fit `ty`.
    fn infer(&mut self, depth: usize, number: usize, ty: Type<'t>) -> bool {
        let earlier = self.known[number];
        let inferred = match earlier {
            Some(known) if self.unify(depth, ty, known) => more_general(ty, known),
            Some(_) => return false,
            None => ty,
        };
        // No type can hold itself.
        if self.mentions(depth, inferred, number) {
            return earlier.is_some();
        }
        self.undo.push((number, earlier));
        self.known[number] = Some(inferred);
        true
    }

    fn mentions(&mut self, depth: usize, ty: Type<'t>, wanted: usize) -> bool {
        if !self.may_visit(depth) {
            return true;
        }
        let depth = depth + 1;
        match ty {
            Type::Inferred(number) if number == wanted => true,
            Type::Inferred(number) => {
                self.known[number].is_some_and(|known| self.mentions(depth, known, wanted))
            }
            Type::List(&part) | Type::Optional(&part) | Type::Name(&part) => {
                self.mentions(depth, part, wanted)
            }
            Type::Map(&key, &value) => {
                self.mentions(depth, key, wanted) || self.mentions(depth, value, wanted)
            }
            _ => false,
        }
    }
}

/// `ty`, with each of its parameters changed.
pub(super) fn with_parts<'t>(
    arena: &'t Arena,
    ty: Type<'t>,
    change: &mut dyn FnMut(Type<'t>) -> Type<'t>,
) -> Type<'t> {
    match ty {
        Type::List(&item) => Type::List(arena.alloc(change(item))),
        Type::Optional(&content) => Type::Optional(arena.alloc(change(content))),
        Type::Name(&named) => Type::Name(arena.alloc(change(named))),
        Type::Map(&key, &value) => Type::Map(arena.alloc(change(key)), arena.alloc(change(value))),
        _ => ty,
    }
}

/// Scalars, lists and maps cannot even be compared with `null`, whatever their schema says.
fn can_be_null(ty: Type<'_>) -> bool {
    use Type::*;
    matches!(
        ty,
        Null | Duration | Timestamp | Optional(_) | Object(_) | Built(_) | Opaque(_) | Variables
    )
}

/// Of two types that fit, the one that says less.
pub(super) fn more_general<'t>(a: Type<'t>, b: Type<'t>) -> Type<'t> {
    if says_no_more(a, b) { a } else { b }
}

fn says_no_more(a: Type<'_>, b: Type<'_>) -> bool {
    match (a, b) {
        (Type::Dyn | Type::Inferred(_), _) | (Type::Name(_), Type::Name(_)) => true,
        (Type::List(&a), Type::List(&b)) | (Type::Optional(&a), Type::Optional(&b)) => {
            says_no_more(a, b)
        }
        (Type::Map(&a_key, &a_value), Type::Map(&b_key, &b_value)) => {
            says_no_more(a_key, b_key) && says_no_more(a_value, b_value)
        }
        _ => a == b,
    }
}
