//! Delete, and delete a collection.

use std::sync::Arc;

use http::Response;
use kubepatch::internal::server::{DeleteOptions, Propagation, StatusDetails, Surroundings};
use kubepatch::internal::{Arena, Map, Node};
use serde_json::{Value, json};

use super::{Routed, Run};
use crate::exchange::Exchange;
use crate::registry::Target;
use crate::response::{self, Body};
use crate::state::State;
use crate::status::{self, Result, Status, cause};
use crate::store::Stored;
use crate::{body, query};

/// The options as a client gave them, in the body or else in the query.
#[derive(Default)]
struct Given<'a> {
    uid: Option<&'a str>,
    resource_version: Option<&'a str>,
    grace_period_seconds: Option<i64>,
    propagation_policy: Option<&'a str>,
    orphan_dependents: Option<bool>,
    dry_run: Vec<&'a str>,
}

impl<'a> Given<'a> {
    fn read(arena: &'a Arena, Routed { request, query, target, .. }: Routed<'a>) -> Result<Self> {
        if request.body().is_empty() {
            return Ok(Self {
                uid: query.get("uid"),
                resource_version: query.get("resourceVersion"),
                grace_period_seconds: query.number("gracePeriodSeconds")?,
                propagation_policy: query.get("propagationPolicy"),
                orphan_dependents: query.flag("orphanDependents"),
                dry_run: query.all("dryRun").collect(),
            });
        }
        let media_type = body::media_type(request.headers());
        let body = body::delete_options(arena, &target.served.schema, media_type, request.body())?;
        let body = typed(Some(body), "the body", Node::as_map)?.unwrap_or(Map::EMPTY);
        Self::in_body(body)
    }

    fn in_body(body: Map<'a>) -> Result<Self> {
        let text = |map: Map<'a>, key| typed(map.get(key), key, Node::as_str);
        if let Some(kind) =
            text(body, "kind")?.filter(|kind| !matches!(*kind, "" | "DeleteOptions"))
        {
            return Err(Status::bad_request(format!(
                "the body must be DeleteOptions, not {kind:?}"
            )));
        }
        let preconditions = typed(body.get("preconditions"), "preconditions", Node::as_map)?;
        let texts = |list: Node<'a>| list.as_list()?.into_iter().map(Node::as_str).collect();
        Ok(Self {
            uid: text(preconditions.unwrap_or(Map::EMPTY), "uid")?,
            resource_version: text(preconditions.unwrap_or(Map::EMPTY), "resourceVersion")?,
            grace_period_seconds: typed(
                body.get("gracePeriodSeconds"),
                "gracePeriodSeconds",
                Node::as_int,
            )?,
            propagation_policy: text(body, "propagationPolicy")?,
            orphan_dependents: typed(
                body.get("orphanDependents"),
                "orphanDependents",
                Node::as_bool,
            )?,
            dry_run: typed(body.get("dryRun"), "dryRun", texts)?.unwrap_or_default(),
        })
    }

    fn to_json(&self) -> Value {
        let preconditions = [("uid", self.uid), ("resourceVersion", self.resource_version)];
        let mut preconditions =
            preconditions.into_iter().filter_map(|(key, it)| Some((key, it?))).peekable();
        json!({
            "gracePeriodSeconds": self.grace_period_seconds,
            "orphanDependents": self.orphan_dependents,
            "preconditions": preconditions.peek().is_some().then(|| Value::from_iter(preconditions)),
            "propagationPolicy": self.propagation_policy,
        })
    }

    fn validated(&self) -> Result<(DeleteOptions, Run)> {
        const POLICY: &str = "propagationPolicy";
        let mut causes = Vec::new();
        if let Some((policy, _)) = self.propagation_policy.zip(self.orphan_dependents) {
            let detail = "orphanDependents and deletionPropagation cannot be both set";
            causes.push(cause::invalid(POLICY, policy.into(), detail));
        }
        let propagation = match (self.propagation_policy, self.orphan_dependents) {
            (Some("Orphan"), _) | (None, Some(true)) => Some(Propagation::Orphan),
            (Some("Background"), _) | (None, Some(false)) => Some(Propagation::Background),
            (Some("Foreground"), _) => Some(Propagation::Foreground),
            (Some(other), _) => {
                let supported = ["Foreground", "Background", "Orphan", "nil"];
                causes.push(cause::unsupported(POLICY, other.into(), &supported));
                None
            }
            (None, None) => None,
        };
        let run = query::dry_run(self.dry_run.clone(), &mut causes);
        Status::check_options("DeleteOptions", causes)?;
        let options = DeleteOptions {
            uid: self.uid.map(str::to_owned),
            resource_version: self.resource_version.map(str::to_owned),
            grace_period_seconds: self.grace_period_seconds,
            propagation,
        };
        Ok((options, run))
    }
}

/// The options that another object holds, as an Eviction does.
pub(super) fn options_in(body: Map<'_>) -> Result<(DeleteOptions, Run)> {
    Given::in_body(body)?.validated()
}

/// Whether a deletion passes admission. That of an eviction does not, as the Eviction has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Admit {
    Run,
    Skip,
}

/// A DELETE of an object, or of the collection that holds it.
pub(super) struct Request<'a> {
    pub(super) target: Target<'a>,
    pub(super) options: &'a DeleteOptions,
    pub(super) run: Run,
    pub(super) admit: Admit,
}

fn typed<'a, T>(
    node: Option<Node<'a>>,
    name: &str,
    read: impl Fn(Node<'a>) -> Option<T>,
) -> Result<Option<T>> {
    let refuse = |node: Node<'_>| {
        Status::bad_request(format!("in DeleteOptions, {name} cannot be {}", node.type_name()))
    };
    node.filter(|node| !node.is_null())
        .map(|node| read(node).ok_or_else(|| refuse(node)))
        .transpose()
}

pub(crate) struct Deleted {
    /// The object's last state.
    stored: Arc<Stored>,
    is_gone: bool,
    returns_object: bool,
}

impl State {
    pub(super) fn answer_delete(
        &mut self,
        routed: Routed<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<Response<Body>> {
        let Routed { exchange, target, view, .. } = routed;
        let resource = &target.served.resource;
        let arena = &Arena::new();
        let given = Given::read(arena, routed)?;
        let (options, run) = given.validated()?;
        exchange.options.get_or_init(|| given.to_json());
        warnings.extend(resource.deletion_warning(&options).map(str::to_owned));
        let Deleted { stored, is_gone, returns_object } =
            self.delete(exchange, target, &options, run, warnings)?;
        if returns_object {
            let code = if !is_gone && given.orphan_dependents == Some(false) { 202 } else { 200 };
            let text =
                view.object(&stored, routed.calls()).inspect_err(|_| self.store.roll_back())?;
            return Ok(response::json(code, text));
        }
        let uid = stored.uid.clone();
        Ok(status::success(Some(StatusDetails { uid, ..status::details(resource, target.name) })))
    }

    pub(super) fn answer_delete_collection(
        &mut self,
        routed: Routed<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<Response<Body>> {
        let Routed { exchange, target, view, .. } = routed;
        let page = self.page(routed)?;
        let arena = &Arena::new();
        let given = Given::read(arena, routed)?;
        let (options, run) = given.validated()?;
        exchange.options.get_or_init(|| given.to_json());
        warnings.extend(target.served.resource.deletion_warning(&options).map(str::to_owned));
        let text = view.list(page.metadata, &page.items, routed.calls())?;
        for stored in &page.items {
            let request = Request { target, options: &options, run, admit: Admit::Run };
            match self.delete_stored(exchange, request, stored.clone(), warnings) {
                // The others ask their webhooks in this step too, or there would be a step for each.
                Err(_) if exchange.is_waiting() => {}
                // As on a server, those before it stay deleted.
                Err(status) => return Err(status),
                Ok(_) => {}
            }
        }
        Ok(response::json(200, text))
    }

    pub(crate) fn delete(
        &mut self,
        exchange: &Exchange,
        target: Target<'_>,
        options: &DeleteOptions,
        run: Run,
        warnings: &mut Vec<String>,
    ) -> Result<Deleted> {
        let request = Request { target, options, run, admit: Admit::Run };
        self.delete_stored(exchange, request, self.existing(target)?, warnings)
    }

    pub(super) fn delete_stored(
        &mut self,
        exchange: &Exchange,
        Request { target, options, run, admit }: Request<'_>,
        live: Arc<Stored>,
        warnings: &mut Vec<String>,
    ) -> Result<Deleted> {
        let collection = &target.served.collection;
        let mut deleted = self.choose(exchange, run, |mut choices| {
            if admit == Admit::Skip {
                choices.surroundings = Surroundings::default();
            }
            let arena = &Arena::for_text(live.text.len());
            let url = target.url(arena, exchange.calls.as_ref());
            let deletion = url.delete(choices, live.object(arena), options, warnings)?;
            exchange.check_not_waiting()?;
            let stored = match (deletion.marked, run) {
                (None, _) => live.clone(),
                (Some(marked), Run::Real) => self.store.next(arena, collection, marked),
                (Some(marked), Run::Dry) => Stored::new(arena, collection.clone(), marked).into(),
            };
            Ok(Deleted {
                stored,
                is_gone: deletion.removes,
                returns_object: deletion.returns_object,
            })
        })?;
        if run == Run::Dry {
            return Ok(deleted);
        }
        if !Arc::ptr_eq(&deleted.stored, &live) {
            self.store.put(deleted.stored.clone());
        }
        if deleted.is_gone {
            self.store.remove(&live.id);
            deleted.stored = deleted.stored.seen_at(self.store.revision()).into();
        }
        Ok(deleted)
    }
}
