//! `x-kubernetes-validations`.

use std::cell::OnceCell;
use std::fmt::Display;

use super::field_path::{self, Step};
use super::ratchet::{OldItems, is_unchanged, old_members};
use super::structural::Rule;
use super::structure::children;
use super::{JsonType, NO_DEFAULTS, Structural, Subject, Validator, named};
use crate::cel::{Evaluation, OldSelf, Program, Stop};
use crate::document::{Arena, Node};
use crate::error::Reason;
use crate::validation::Field;

/// A server's limit on what a `messageExpression` gives.
const MAX_MESSAGE_BYTES: usize = 5 << 10;

/// The nearest value that has an old version. While it is unchanged, failures in it are forgiven.
struct Correlation<'a> {
    schema: &'a Structural,
    new: Node<'a>,
    old: Node<'a>,
    unchanged: OnceCell<bool>,
}

impl Correlation<'_> {
    fn forgives(&self) -> bool {
        *self.unchanged.get_or_init(|| is_unchanged(self.schema, self.new, Some(self.old)))
    }
}

/// What a rule sees.
#[derive(Clone, Copy)]
struct Scope<'a> {
    schema: &'a Structural,
    field: Field<'a>,
    old: Option<Node<'a>>,
}

impl Validator {
    pub(crate) fn rules<'a>(
        &mut self,
        schema: &'a Structural,
        field: Field<'a>,
        old: Option<Node<'a>>,
    ) {
        self.rules_below(schema, field, old, None);
    }

    fn rules_below<'a>(
        &mut self,
        schema: &'a Structural,
        field: Field<'a>,
        old: Option<Node<'a>>,
        outer: Option<&Correlation<'a>>,
    ) {
        if !field.is_set() || !schema.reaches.rules {
            return;
        }
        let own = old.map(|old| Correlation {
            schema,
            new: field.value,
            old,
            unchanged: OnceCell::new(),
        });
        let correlation = own.as_ref().or(outer).filter(|_| self.subject != Subject::Default);
        let old = old.filter(|old| !old.is_null());
        for rule in &schema.rules {
            self.rule(rule, Scope { schema, field, old }, correlation);
            if self.budget.steps == 0 {
                return field.unchecked("further rules were not checked: they take too many steps");
            }
        }
        let old_items = OldItems::new(schema, old);
        let mut old_members = old_members(old);
        children(schema, field, |it| it.reaches.rules, &mut |schema, child, key| {
            let old = key.map_or_else(|| old_items.get(child.value), |key| old_members.get(key));
            self.rules_below(schema, child, old, correlation);
        });
    }

    fn rule<'a>(
        &mut self,
        rule: &'a Rule,
        scope: Scope<'a>,
        correlation: Option<&Correlation<'a>>,
    ) {
        let Scope { schema, field, old } = scope;
        let source = &rule.test.source;
        let program = rule.test.program(schema);
        let is_transition =
            program.map_or_else(|_| source.contains("oldSelf"), |it| it.uses_old_self);
        self.budget.steps = self.budget.steps.saturating_sub(1);
        if source.is_empty() || (is_transition && old.is_none() && rule.old_self == OldSelf::Plain)
        {
            return;
        }
        let is_forgiven = || !is_transition && correlation.is_some_and(Correlation::forgives);
        let unchecked = |why: &dyn Display| {
            if !is_forgiven() {
                field.unchecked(format_args!("the rule `{source}` was not checked: {why}"));
            }
        };
        let program = match program {
            Ok(program) => program,
            Err(problem) if problem.is_certain() && self.subject == Subject::Default => {
                return field.invalid(format_args!("its rule does not compile: {problem}"));
            }
            Err(problem) => return unchecked(problem),
        };
        match self.evaluate(&Arena::new(), program, scope, rule.old_self) {
            Ok(Node::Bool(true)) => {}
            Ok(_) if is_forgiven() => {}
            Ok(_) => self.refuse(rule, scope),
            // An error is never forgiven.
            Err(Stop::Failed(error)) => {
                let title = if rule.message.is_empty() { source } else { &rule.message };
                let field = named(field).holding(type_name(schema));
                field.invalid(format_args!("{error} evaluating rule: {title}"));
            }
            Err(Stop::Unknown(why)) => unchecked(&why),
        }
    }

    fn evaluate<'e>(
        &mut self,
        arena: &'e Arena,
        program: &'e Program,
        scope: Scope<'e>,
        old_self: OldSelf,
    ) -> Result<Node<'e>, Stop> {
        let mut evaluation = Evaluation::new(arena);
        evaluation.bind_rule(scope.schema.declaration(), scope.field.value, scope.old, old_self);
        std::mem::swap(evaluation.budget(), &mut self.budget);
        let result = evaluation.run(program);
        std::mem::swap(evaluation.budget(), &mut self.budget);
        let may_need_default =
            self.subject == Subject::UndefaultedResource && evaluation.saw_absent_field();
        if may_need_default && !matches!(result, Ok(Node::Bool(true))) {
            return Err(Stop::Unknown(NO_DEFAULTS));
        }
        result
    }

    fn refuse<'a>(&mut self, rule: &'a Rule, scope: Scope<'a>) {
        let Scope { schema, field, .. } = scope;
        let arena = Arena::new();
        let program = rule.message_expression.as_ref().and_then(|it| it.program(schema).ok());
        // A server never gives a message the optional `oldSelf`.
        let computed = program.and_then(|it| self.evaluate(&arena, it, scope, OldSelf::Plain).ok());
        let is_usable =
            |text: &&str| (1..=MAX_MESSAGE_BYTES).contains(&text.len()) && !text.contains('\n');
        let computed = computed.and_then(Node::as_str).map(str::trim).filter(is_usable);
        let detail = match computed.unwrap_or(&rule.message) {
            _ if rule.reason == Reason::Duplicate => String::new(),
            "" => format!("failed rule: {}", rule.test.source),
            message => message.to_owned(),
        };
        // Before 1.35 a server shows the value's type. It now shows the value, if that is a scalar.
        let target = named(target(rule, schema, field));
        match field.value {
            _ if !field.is_since(35) => {
                target.holding(type_name(schema)).error(rule.reason, detail)
            }
            Node::List(_) | Node::Map(_) => target.error_without_value(rule.reason, detail),
            scalar => target.holding(scalar).error(rule.reason, detail),
        }
    }
}

fn type_name(schema: &Structural) -> &'static str {
    schema.ty.map_or("", JsonType::name)
}

/// The place that a rule's `fieldPath` names.
fn target<'a>(rule: &Rule, schema: &Structural, field: Field<'a>) -> Field<'a> {
    let arena = field.context().arena;
    let (steps, _) = field_path::resolve(&rule.field_path, schema).unwrap_or((Vec::new(), schema));
    // A server puts a dot before the path, even if that starts with a bracket.
    let start = match steps.first() {
        Some(Step::Key(_)) => field.reported_as(arena.str(&(field.server_name() + "."))),
        _ => field,
    };
    steps.iter().fold(start, |field, step| match step {
        Step::Field(name) => field.get(arena.str(name)),
        Step::Key(key) => field.key(arena.str(key)),
    })
}
