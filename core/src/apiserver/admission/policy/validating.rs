//! ValidatingAdmissionPolicy: expressions that refuse a write, or warn of it.
//!
//! Policies' own tests look for the words around their messages, so those are a server's.

use super::definition::Validation;
use super::{Invocation, VALIDATING, add_cause, invocations, refusal};
use crate::apiserver::admission::Admission;
use crate::apiserver::admission::matching::{Doubt, Inputs, Trouble, View};
use crate::cel::Evaluation;
use crate::document::{Arena, Map, Node};
use crate::error::{Error, Result};
use crate::path::{Path, Printable};

/// A server takes no longer result from a `messageExpression`.
const MAX_MESSAGE_BYTES: usize = 5 << 10;

/// What a policy holds against a write.
enum Objection<'p> {
    /// The binding's actions say what follows.
    Violation {
        message: String,
        reason: &'p str,
    },
    /// A fault of the binding or of an audit annotation, which denies whatever the actions are.
    Fault(String),
    Unknown(Doubt),
}

pub(crate) fn validate(admission: &mut Admission<'_>) -> Result<()> {
    let mut denial = None;
    let mut own_view = None;
    for invocation in invocations(admission, VALIDATING) {
        let view = match std::ptr::eq(invocation.resource, admission.resource) {
            true => {
                own_view.get_or_insert_with(|| View::new(admission, admission.resource)).clone()
            }
            false => View::new(admission, invocation.resource),
        };
        // The others still run after a denial, for their warnings.
        for objection in objections(admission, &invocation, view) {
            denial = denial.or(act(admission, &invocation, objection));
        }
    }
    denial.map_or(Ok(()), Err)
}

fn objections<'a, 'p>(
    admission: &mut Admission<'a>,
    invocation: &'p Invocation<'a>,
    view: Result<View<'a>, Doubt>,
) -> Vec<Objection<'p>> {
    let all_params: &[Option<Map<'a>>] = match &invocation.params {
        Ok(params) => params,
        Err(Trouble::Failed(_)) if invocation.policy.ignores_failure => &[],
        Err(Trouble::Failed(message)) => return vec![Objection::Fault(message.clone())],
        Err(Trouble::Unknown(doubt)) => return vec![Objection::Unknown(doubt.clone())],
    };
    let view = match view {
        Ok(view) => view,
        Err(doubt) => return vec![Objection::Unknown(doubt)],
    };
    let judge = |&params| judge(invocation, invocation.inputs(admission, view, params));
    all_params.iter().flat_map(judge).collect()
}

/// One run of a policy.
fn judge<'p>(invocation: &'p Invocation<'_>, inputs: Inputs<'p>) -> Vec<Objection<'p>> {
    let policy = &*invocation.policy;
    let of_trouble = |trouble, of_failure: fn(String) -> Objection<'p>| match trouble {
        Trouble::Failed(_) if policy.ignores_failure => None,
        Trouble::Failed(message) => Some(of_failure(message)),
        Trouble::Unknown(doubt) => Some(Objection::Unknown(doubt)),
    };
    let violation = |message| Objection::Violation { message, reason: "" };
    let undecided_condition = match policy.conditions.hold(inputs) {
        Ok(false) => return Vec::new(),
        Ok(true) => None,
        Err(Trouble::Unknown(doubt)) => Some(doubt),
        Err(failure) => return Vec::from_iter(of_trouble(failure, violation)),
    };

    let scratch = &Arena::new();
    let mut evaluation = inputs.evaluation(scratch);
    let sees_secret = inputs.sees_secret();
    let mut masked = sees_secret.then(|| inputs.without_secrets().evaluation(scratch));
    let mut objections = Vec::new();
    for validation in &policy.validations {
        match validation.expression.run(&mut evaluation, sees_secret) {
            Ok(Node::Bool(true)) => {}
            Ok(_) => objections.push(Objection::Violation {
                message: message(validation, masked.as_mut().unwrap_or(&mut evaluation)),
                reason: &validation.reason,
            }),
            Err(trouble) => objections.extend(of_trouble(trouble, violation)),
        }
    }
    for annotation in &policy.audit_annotations {
        // Most of them record the requester, and that is no reason to doubt a write.
        if let Err(failure @ Trouble::Failed(_)) = annotation.run(&mut evaluation, sees_secret) {
            objections.extend(of_trouble(failure, Objection::Fault));
        }
    }
    match undecided_condition {
        Some(doubt) if !objections.is_empty() => vec![Objection::Unknown(doubt)],
        _ => objections,
    }
}

fn message<'a>(validation: &'a Validation, evaluation: &mut Evaluation<'a>) -> String {
    let computed = validation.message_expression.as_ref().and_then(|expression| {
        let text = expression.run(evaluation, false).ok()?.as_str()?.trim();
        (!text.is_empty() && text.len() <= MAX_MESSAGE_BYTES && !text.contains('\n'))
            .then_some(text)
    });
    match computed.unwrap_or(&validation.message) {
        "" => format!("failed expression: {}", Printable(validation.expression.source.trim())),
        text => Printable(text).to_string(),
    }
}

/// Returns the refusal, if that is what the objection comes to.
fn act(
    admission: &mut Admission<'_>,
    invocation: &Invocation<'_>,
    objection: Objection<'_>,
) -> Option<Error> {
    let binding = &invocation.binding;
    let subject = format!("ValidatingAdmissionPolicy {invocation}");
    let denies = binding.denies || matches!(objection, Objection::Fault(_));
    if !denies && !binding.warns {
        return None;
    }
    let (message, reason) = match (&objection, &invocation.doubt) {
        (Objection::Unknown(doubt), _) | (_, Some(doubt)) => {
            let verb = if denies { "deny" } else { "warn of" };
            admission
                .unchecked(Path::default(), format!("{subject} may {verb} this write: {doubt}"));
            return None;
        }
        (Objection::Violation { message, reason }, None) => (message, *reason),
        (Objection::Fault(message), None) => (message, ""),
    };
    if !denies {
        admission.warn(Path::default(), format!("Validation failed for {subject}: {message}"));
        return None;
    }
    let why = format!("{subject} denied request: {message}");
    let (code, reason) = match reason {
        "Unauthorized" => (401, reason),
        "Forbidden" => (403, reason),
        "RequestEntityTooLarge" => (413, reason),
        _ => (422, "Invalid"),
    };
    Some(refusal(admission, &why, |status| {
        status.code = code;
        status.reason = reason.to_owned();
        add_cause(status, &why);
    }))
}
