//! `x-kubernetes-validations`.

use std::cell::OnceCell;

use super::field_path::{self, Step};
use super::ratchet::{OldItems, is_unchanged, old_members};
use super::structural::Rule;
use super::structure::children;
use super::{Structural, Validator, named};
use crate::document::Node;
use crate::error::Reason;
use crate::validation::Field;
use crate::validation::cel::{Scope, Stop};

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
        let correlation = own.as_ref().or(outer).filter(|_| self.ratchets);
        let old = old.filter(|old| !old.is_null());
        for rule in &schema.rules {
            let (optional_old, lacks_defaults) = (rule.optional_old_self, self.lacks_defaults);
            let scope = Scope { schema, value: field.value, old, optional_old, lacks_defaults };
            if !self.rule(rule, scope, field, correlation) {
                return;
            }
        }
        let (old_items, mut old_members) = (OldItems::new(schema, old), old_members(old));
        children(schema, field, |it| it.reaches.rules, &mut |schema, child, key| {
            let old = key.map_or_else(|| old_items.get(child.value), |key| old_members.get(key));
            self.rules_below(schema, child, old, correlation);
        });
    }

    /// Tells whether there are steps left for further rules.
    fn rule<'a>(
        &mut self,
        rule: &'a Rule,
        scope: Scope<'a>,
        field: Field<'a>,
        correlation: Option<&Correlation<'a>>,
    ) -> bool {
        let source = &rule.test.source;
        let program = rule.test.program().map_err(|problem| Stop::Unknown(problem.text()));
        let is_transition =
            program.as_ref().map_or_else(|_| source.contains("oldSelf"), |it| it.uses_old_self);
        self.steps = self.steps.saturating_sub(1);
        if source.is_empty() || (is_transition && scope.old.is_none() && !rule.optional_old_self) {
            return true;
        }
        let title = if rule.message.is_empty() { source } else { &rule.message };
        match program.and_then(|program| program.holds(scope, &mut self.steps)) {
            Ok(true) => {}
            // An error is never forgiven.
            Err(Stop::Failed(error)) => {
                named(field).invalid(format_args!("{error} evaluating rule: {title}"))
            }
            _ if !is_transition && correlation.is_some_and(Correlation::forgives) => {}
            Ok(false) => self.refuse(rule, scope, field),
            Err(Stop::Unknown(why)) => {
                field.unchecked(format_args!("the rule `{source}` was not checked: {why}"));
                return self.steps > 0;
            }
        }
        true
    }

    fn refuse<'a>(&mut self, rule: &'a Rule, scope: Scope<'a>, field: Field<'a>) {
        // A server never gives a message the optional `oldSelf`.
        let scope = Scope { optional_old: false, ..scope };
        let program = rule.message_expression.as_ref().and_then(|it| it.program().ok());
        let computed = program.and_then(|program| program.text(scope, &mut self.steps).ok());
        let is_usable =
            |text: &&str| (1..=MAX_MESSAGE_BYTES).contains(&text.len()) && !text.contains('\n');
        let target = named(target(rule, scope.schema, field));
        match computed.as_deref().map(str::trim).filter(is_usable).unwrap_or(&rule.message) {
            _ if rule.reason == Reason::Duplicate => target.error(rule.reason, ""),
            "" => target.error(rule.reason, format_args!("failed rule: {}", rule.test.source)),
            message => target.error(rule.reason, message),
        }
    }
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
