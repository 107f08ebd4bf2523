//! The reviews, which ask who somebody is and what they may do.

use kubepatch::internal::server::{Decision, Decoded, StatusCause, User};
use kubepatch::internal::{Map, json, value};
use serde_json::{Value, json};

use super::Asked;
use crate::access::{ISSUER, Question, summary, texts};
use crate::state::State;
use crate::status::{Result, Status, cause};

/// SubjectAccessReview, and its local and self forms.
pub(super) fn access(state: &mut State, asked: Asked<'_>) -> Result<String> {
    let spec = asked.body.part(&["spec"]);
    asked.check("", access_problems(asked))?;
    let named = User {
        name: spec.text("user").to_owned(),
        groups: texts(spec, "groups"),
        ..User::default()
    };
    let user = if is_about_requester(asked) { &asked.routed.exchange.user } else { &named };
    let question = match spec.get_map("nonResourceAttributes") {
        Some(it) => {
            Question { verb: it.text("verb"), path: Some(it.text("path")), ..Question::default() }
        }
        None => resource_question(spec.part(&["resourceAttributes"])),
    };
    let Decision { allowed, reason } = state.permissions(user).answer(&question);
    let mut status = without_empty(json!({"reason": reason}));
    status["allowed"] = allowed.into();
    with_status(asked, &status)
}

fn is_about_requester(asked: Asked<'_>) -> bool {
    asked.body.text("kind") == "SelfSubjectAccessReview"
}

fn resource_question(attributes: Map<'_>) -> Question<'_> {
    let full = attributes.text("resource");
    // kubectl and others also write a subresource into the resource.
    let (resource, subresource) =
        full.split_once('/').unwrap_or((full, attributes.text("subresource")));
    Question {
        verb: attributes.text("verb"),
        path: None,
        group: attributes.text("group"),
        resource,
        subresource,
        namespace: attributes.text("namespace"),
        name: attributes.text("name"),
    }
}

fn access_problems(asked: Asked<'_>) -> Vec<StatusCause> {
    let spec = asked.body.part(&["spec"]);
    let on_resource = spec.get_map("resourceAttributes");
    let on_path = spec.get_map("nonResourceAttributes");
    let namespace = asked.routed.target.namespace;
    let is_local = !namespace.is_empty();
    let mut causes = Vec::new();
    let mut refuse_if = |is_wrong: bool, field: &str, detail: &str| {
        if is_wrong {
            let keys = Vec::from_iter(field.split('.'));
            let given = asked.body.get_at(&keys).map_or(Value::Null, value::write);
            causes.push(cause::invalid(field, given, detail));
        }
    };
    let one_of_two = "give either resourceAttributes or nonResourceAttributes";
    refuse_if(on_resource.is_some() && on_path.is_some(), "spec.nonResourceAttributes", one_of_two);
    refuse_if(on_resource.is_none() && on_path.is_none(), "spec.resourceAttributes", one_of_two);
    let names_nobody = spec.text("user").is_empty() && spec.items("groups").is_empty();
    refuse_if(names_nobody && !is_about_requester(asked), "spec.user", "give a user or a group");
    let metadata = asked.body.part(&["metadata"]);
    let has_metadata = metadata.iter().any(|it| it.key != "namespace" && !it.value.is_null());
    refuse_if(has_metadata, "metadata", "a review has none");
    refuse_if(
        is_local && on_resource.is_some_and(|it| it.text("namespace") != namespace),
        "spec.resourceAttributes.namespace",
        "must match metadata.namespace",
    );
    refuse_if(
        is_local && on_path.is_some(),
        "spec.nonResourceAttributes",
        "a path is in no namespace",
    );
    causes
}

/// SelfSubjectRulesReview, which `kubectl auth can-i --list` sends.
pub(super) fn own_rules(state: &mut State, asked: Asked<'_>) -> Result<String> {
    let namespace = asked.body.part(&["spec"]).text("namespace");
    if namespace.is_empty() {
        return Err(Status::bad_request("no namespace on request"));
    }
    let permissions = state.permissions(&asked.routed.exchange.user);
    let mut on_resources = Vec::new();
    let mut on_paths = Vec::new();
    let mut missing = Vec::new();
    for grant in permissions.grants(namespace) {
        for rule in grant.rules.iter().flat_map(|rules| rules.iter()) {
            if !rule.resources.is_empty() {
                on_resources.push(without_empty(json!({
                    "verbs": rule.verbs,
                    "apiGroups": rule.groups,
                    "resources": rule.resources,
                    "resourceNames": rule.names,
                })));
            }
            if !rule.paths.is_empty() {
                on_paths.push(json!({"verbs": rule.verbs, "nonResourceURLs": rule.paths}));
            }
        }
        missing.extend(grant.rules.err());
    }
    let mut status =
        json!({"resourceRules": on_resources, "nonResourceRules": on_paths, "incomplete": false});
    if let Some(problems) = summary(missing) {
        status["evaluationError"] = problems.into();
    }
    with_status(Asked { body: asked.body.with(asked.arena, "spec", Map::EMPTY), ..asked }, &status)
}

/// SelfSubjectReview, which `kubectl auth whoami` sends.
pub(super) fn own_identity(_: &mut State, asked: Asked<'_>) -> Result<String> {
    let Asked { arena, routed, body, .. } = asked;
    let metadata = arena.map([("creationTimestamp", arena.str(&routed.exchange.timestamp()))]);
    let status = json!({"userInfo": user_info(&routed.exchange.user)});
    with_status(Asked { body: body.with(arena, "metadata", metadata), ..asked }, &status)
}

pub(super) fn token(state: &mut State, asked: Asked<'_>) -> Result<String> {
    let spec = asked.body.part(&["spec"]);
    if spec.text("token").is_empty() {
        return Err(Status::bad_request("token is required for TokenReview in authentication"));
    }
    let mut audiences = texts(spec, "audiences");
    if audiences.is_empty() {
        audiences.push(ISSUER.to_owned());
    }
    let found = state.tokens.find(spec.text("token"), &state.store, asked.routed.exchange.now);
    audiences.retain(|audience| found.is_ok_and(|token| token.is_for(audience)));
    let status = match found {
        Ok(_) if audiences.is_empty() => {
            json!({"user": {}, "error": "the token is for another audience"})
        }
        Ok(token) => {
            json!({"authenticated": true, "user": user_info(&token.user), "audiences": audiences})
        }
        Err(why) => json!({"user": {}, "error": why}),
    };
    with_status(asked, &status)
}

fn user_info(User { name, uid, groups, extra }: &User) -> Value {
    without_empty(json!({"username": name, "uid": uid, "groups": groups, "extra": extra}))
}

fn without_empty(mut object: Value) -> Value {
    if let Some(members) = object.as_object_mut() {
        members.retain(|_, value| ![json!(""), json!([]), json!({})].contains(value));
    }
    object
}

fn with_status(Asked { arena, body, .. }: Asked<'_>, status: &Value) -> Result<String> {
    Ok(json::write(body.with(arena, "status", value::read(arena, status)?).into()))
}
