//! One expression of a policy or a webhook, compiled.

use super::Doubt;
use crate::cel::{Environment, Evaluation, Libraries, Problem, Program, Returns, Stop, Variable};
use crate::document::{Decoded, Map, Node};
use crate::path::Printable;
use crate::release::Release;

/// Why an expression, or what leads up to it, has no result.
#[derive(Clone)]
pub(crate) enum Trouble {
    /// It fails on a server too, where the `failurePolicy` then decides.
    Failed(String),
    Unknown(Doubt),
}

pub(crate) struct Expression {
    pub(crate) source: String,
    program: Result<Program, Doubt>,
}

impl Expression {
    /// `sees_secret` keeps the cause of a failure out of the message, since it may quote a value.
    pub(crate) fn run<'a>(
        &'a self,
        evaluation: &mut Evaluation<'a>,
        sees_secret: bool,
    ) -> Result<Node<'a>, Trouble> {
        let program = self.program.as_ref().map_err(|doubt| Trouble::Unknown(doubt.clone()))?;
        evaluation.run(program).map_err(|stop| match stop {
            Stop::Unknown(why) => Trouble::Unknown(why.to_owned()),
            Stop::Failed(cause) => {
                let cause = if sees_secret { WITHHELD } else { &cause };
                let source = Printable(&self.source);
                Trouble::Failed(format!(
                    "expression '{source}' resulted in error: {}",
                    Printable(cause)
                ))
            }
        })
    }
}

const WITHHELD: &str = "the cause is left out, as it may hold a Secret's value";

/// Compiles the expressions of one policy or webhook.
pub(crate) struct Compiler {
    pub(crate) environment: Environment,
    /// A server would not have stored the policy, so the cluster's own may be another, or none.
    pub(crate) refusal: Option<Doubt>,
    pub(crate) names_managed_fields: bool,
}

impl Compiler {
    pub(crate) fn new(release: &Release) -> Self {
        let environment = Environment::for_policy(Libraries::stored(release.minor()));
        Self {
            environment: environment.with_authorizer(),
            refusal: None,
            names_managed_fields: false,
        }
    }

    pub(crate) fn expression(&mut self, source: &str, returns: Returns) -> Expression {
        let program = self.environment.compile(source, returns);
        self.note(source, &program);
        Expression { source: source.to_owned(), program: program.map_err(|it| doubt(&it)) }
    }

    pub(crate) fn variable(&mut self, definition: Map<'_>) -> Variable {
        let source = definition.text("expression");
        let variable = self.environment.define_variable(definition.text("name"), source);
        self.note(source, &variable.program);
        variable
    }

    fn note(&mut self, source: &str, program: &Result<Program, Problem>) {
        self.names_managed_fields |= source.contains("managedFields");
        if let Some(problem) = program.as_ref().err().filter(|problem| problem.is_certain()) {
            self.refusal.get_or_insert_with(|| doubt(problem));
        }
    }
}

fn doubt(problem: &Problem) -> Doubt {
    format!("an expression cannot be compiled: {}", Printable(&problem.to_string()))
}
