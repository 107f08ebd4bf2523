//! `matchConditions`: expressions that must all hold for a policy or a webhook to see a write.

use super::{Compiler, Expression, Inputs, Trouble};
use crate::cel::Returns;
use crate::document::{Arena, Decoded, Map, Node};

pub(crate) struct Conditions(Vec<Expression>);

impl Conditions {
    pub(crate) fn new(compiler: &mut Compiler, owner: Map<'_>) -> Self {
        let sources = owner.objects("matchConditions").map(|it| it.text("expression"));
        Self(sources.map(|source| compiler.expression(source, Returns::Bool)).collect())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// One that is false outweighs any that fail. So one that is unknown outweighs them too.
    pub(crate) fn hold(&self, inputs: Inputs<'_>) -> Result<bool, Trouble> {
        if self.is_empty() {
            return Ok(true);
        }
        let scratch = &Arena::new();
        let mut evaluation = inputs.for_conditions().evaluation(scratch);
        let mut failures = Vec::new();
        let mut unknown = None;
        for condition in &self.0 {
            match condition.run(&mut evaluation, inputs.sees_secret()) {
                Ok(Node::Bool(false)) => return Ok(false),
                Ok(_) => {}
                // A server says once what several conditions fail with.
                Err(Trouble::Failed(message)) if failures.contains(&message) => {}
                Err(Trouble::Failed(message)) => failures.push(message),
                Err(trouble) => unknown = unknown.or(Some(trouble)),
            }
        }
        match (unknown, &failures[..]) {
            (Some(trouble), _) => Err(trouble),
            (None, []) => Ok(true),
            (None, [only]) => Err(Trouble::Failed(only.clone())),
            (None, _) => Err(Trouble::Failed(format!("[{}]", failures.join(", ")))),
        }
    }
}
