//! Compiles the CEL expressions of a policy or a webhook. A server estimates no cost for these.

use crate::cel::{Environment, Libraries, Returns};
use crate::document::Node;
use crate::document::hash::HashSet;
use crate::validation::Field;

pub(super) struct Expressions<'a> {
    environment: Environment,
    release: u8,
    /// Those of the live object. An update may keep them, whatever libraries they use.
    stored: HashSet<&'a str>,
}

impl<'a> Expressions<'a> {
    /// `owner` is a policy's `spec`, or a list of webhooks.
    pub(super) fn of(owner: Field<'a>) -> Self {
        let release = owner.context().schema.release().minor();
        let mut environment =
            Environment::for_policy(Libraries::for_new(release)).with_authorizer();
        if owner.get("paramKind").is_set() {
            environment = environment.with_params();
        }
        let mut stored = HashSet::default();
        gather(owner.old, &mut stored);
        Self { environment, release, stored }
    }

    pub(super) fn with_patch_types(self) -> Self {
        Self { environment: self.environment.with_patch_types(), ..self }
    }

    pub(super) fn without_authorizer(self) -> Self {
        Self { environment: self.environment.without_authorizer(), ..self }
    }

    /// Tells whether the expression is given, and chooses its libraries.
    fn prepare(&mut self, expression: Field<'_>) -> bool {
        self.environment.use_libraries(match self.stored.contains(expression.text()) {
            true => Libraries::stored(self.release),
            false => Libraries::for_new(self.release),
        });
        let trimmed = expression.text().trim();
        expression.holding(trimmed).required();
        !trimmed.is_empty()
    }

    /// The expression must be given.
    pub(super) fn check(&mut self, expression: Field<'_>, returns: Returns) {
        if self.prepare(expression)
            && let Err(problem) = self.environment.compile(expression.text().trim(), returns)
        {
            expression.does_not_compile(&problem);
        }
    }

    /// Checks a variable's expression, and lets later ones read it.
    pub(super) fn define(&mut self, name: &str, expression: Field<'_>) {
        if self.prepare(expression)
            && let Err(problem) = self.environment.define_variable(name, expression.text()).program
        {
            expression.does_not_compile(&problem);
        }
    }
}

fn gather<'a>(live: Node<'a>, stored: &mut HashSet<&'a str>) {
    match live {
        Node::List(items) => items.into_iter().for_each(|item| gather(item, stored)),
        Node::Map(members) => {
            for member in members {
                if matches!(member.key, "expression" | "messageExpression" | "valueExpression") {
                    stored.extend(member.value.as_str());
                }
                gather(member.value, stored);
            }
        }
        _ => {}
    }
}
