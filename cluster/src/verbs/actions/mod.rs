//! The POSTs that store no object of their own: reviews, evictions, bindings and token requests.

mod binding;
mod eviction;
mod reviews;
mod token;

use http::Response;
use kubepatch::internal::server::{Decoded, Resource, Status as StatusObject, StatusCause};
use kubepatch::internal::{Arena, Map, Node, json};

use super::{Routed, Run};
use crate::response::{self, Body};
use crate::state::State;
use crate::status::{Result, Status};
use crate::{body, query};

pub(crate) struct Action {
    /// The kind of the resource in the URL.
    parent: &'static str,
    /// Empty if it is that resource itself.
    pub(crate) subresource: &'static str,
    /// That of the body.
    pub(crate) api_version: &'static str,
    pub(crate) kind: &'static str,
    /// Gives the JSON of the answer.
    perform: for<'a> fn(&mut State, Asked<'a>) -> Result<String>,
}

/// A request for an action, with its body decoded and admitted.
#[derive(Clone, Copy)]
struct Asked<'a> {
    arena: &'a Arena,
    routed: Routed<'a>,
    body: Map<'a>,
    run: Run,
}

const AUTHENTICATION: &str = "authentication.k8s.io/v1";
const AUTHORIZATION: &str = "authorization.k8s.io/v1";

static ACTIONS: &[Action] = &[
    Action::new("v1", "Binding", binding::bind),
    Action::new("v1", "Binding", binding::bind).below("Pod", "binding"),
    Action::new("policy/v1", "Eviction", eviction::evict).below("Pod", "eviction"),
    Action::new(AUTHENTICATION, "TokenRequest", token::issue).below("ServiceAccount", "token"),
    Action::new(AUTHENTICATION, "SelfSubjectReview", reviews::own_identity),
    Action::new(AUTHENTICATION, "TokenReview", reviews::token),
    Action::new(AUTHORIZATION, "LocalSubjectAccessReview", reviews::access),
    Action::new(AUTHORIZATION, "SelfSubjectAccessReview", reviews::access),
    Action::new(AUTHORIZATION, "SelfSubjectRulesReview", reviews::own_rules),
    Action::new(AUTHORIZATION, "SubjectAccessReview", reviews::access),
];

impl Action {
    const fn new(
        api_version: &'static str,
        kind: &'static str,
        perform: for<'a> fn(&mut State, Asked<'a>) -> Result<String>,
    ) -> Self {
        Self { parent: kind, subresource: "", api_version, kind, perform }
    }

    const fn below(self, parent: &'static str, subresource: &'static str) -> Self {
        Self { parent, subresource, ..self }
    }

    /// Those of the resource itself, and those below its objects.
    pub(crate) fn all_of(resource: &Resource) -> Vec<&'static Self> {
        let is_own = |action: &&Self| !resource.custom && action.parent == resource.kind;
        ACTIONS.iter().filter(is_own).collect()
    }

    /// A policy that refused one could lock everybody out.
    fn is_review(&self) -> bool {
        self.kind.ends_with("Review")
    }
}

impl State {
    pub(super) fn answer_action(
        &mut self,
        action: &Action,
        routed: Routed<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<Response<Body>> {
        let Routed { exchange, request, query, target, .. } = routed;
        let mut causes = Vec::new();
        let run = query::dry_run(query.all("dryRun").collect(), &mut causes);
        Status::check_options("CreateOptions", causes)?;

        let arena = &Arena::for_text(request.body().len());
        let kind = [action.api_version, action.kind];
        let media_type = body::media_type(request.headers());
        let body = body::builtin(arena, &target.served.schema, kind, media_type, request.body())?;
        let url = target.url(arena, None);
        let mut body = url.decode_action(kind, at_served_version(arena, body))?;
        if !action.is_review() {
            let admitted = self.choose(exchange, run, |choices| {
                Ok(json::write(url.admit_action(choices, body, warnings)?.into()))
            })?;
            exchange.check_not_waiting()?;
            body = json::parse(arena, arena.str(&admitted))?.as_map().unwrap_or(body);
        }
        let answer = (action.perform)(self, Asked { arena, routed, body, run })?;
        Ok(response::json(201, answer))
    }
}

/// Older clients still send this version, which has the same fields.
fn at_served_version<'a>(arena: &'a Arena, body: Node<'a>) -> Node<'a> {
    match body.as_map() {
        Some(body) if body.text("apiVersion") == "policy/v1beta1" => {
            body.with(arena, "apiVersion", "policy/v1").into()
        }
        _ => body,
    }
}

impl<'a> Asked<'a> {
    fn metadata(self, key: &str) -> &'a str {
        self.body.part(&["metadata"]).text(key)
    }

    fn check_name_is_that_of_url(self) -> Result<()> {
        if self.metadata("name") == self.routed.target.name {
            return Ok(());
        }
        let kind = self.body.text("kind");
        Err(Status::bad_request(format!("name in URL does not match name in {kind} object")))
    }

    /// Refuses the body, if there is a cause.
    fn check(self, name: &str, causes: Vec<StatusCause>) -> Result<()> {
        let group = self.body.text("apiVersion").rsplit_once('/').unwrap_or_default().0;
        // By now, a server has lost the kind of a review.
        let kind = Some(self.body.text("kind")).filter(|kind| !kind.ends_with("Review"));
        Status::check_causes(group, kind.unwrap_or_default(), name, causes)
    }
}

/// The answer to an action that has nothing more to say.
fn done() -> String {
    StatusObject { code: 201, ..StatusObject::default() }.to_text()
}

/// `pod` with a condition that holds from `now`, unless it did before. `fields` has its `type`.
fn with_pod_condition<'a>(
    arena: &'a Arena,
    pod: Map<'a>,
    fields: Map<'a>,
    now: &'a str,
) -> Map<'a> {
    let mut conditions = Vec::from_iter(pod.part(&["status"]).objects("conditions"));
    let position = conditions.iter().position(|it| it.get("type") == fields.get("type"));
    let held = position.map(|at| conditions[at]).filter(|it| it.text("status") == "True");
    let condition = fields
        .with(arena, "status", "True")
        .with(arena, "lastProbeTime", Node::Null)
        .with(arena, "lastTransitionTime", held.map_or(now, |it| it.text("lastTransitionTime")));
    match position {
        Some(position) => conditions[position] = condition,
        None => conditions.push(condition),
    }
    pod.with_at(arena, &["status", "conditions"], arena.list(conditions))
}
