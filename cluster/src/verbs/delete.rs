//! Delete, and delete a collection.

use std::sync::Arc;

use http::Response;
use kubepatch::internal::server::{Choices, DeleteOptions, Propagation};
use kubepatch::internal::{Arena, Map, Node};
use serde_json::json;

use super::Routed;
use super::list_options::ListOptions;
use crate::registry::Target;
use crate::response::{self, Body};
use crate::state::State;
use crate::status::{self, Cause, Result, Status};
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

    /// The options, and whether it is a dry run.
    fn validated(&self) -> Result<(DeleteOptions, bool)> {
        const POLICY: &str = "propagationPolicy";
        let mut causes = Vec::new();
        if let Some((policy, _)) = self.propagation_policy.zip(self.orphan_dependents) {
            let detail = "orphanDependents and deletionPropagation cannot be both set";
            causes.push(Cause::invalid(POLICY, policy.into(), detail));
        }
        let propagation = match (self.propagation_policy, self.orphan_dependents) {
            (Some("Orphan"), _) | (None, Some(true)) => Some(Propagation::Orphan),
            (Some("Background"), _) | (None, Some(false)) => Some(Propagation::Background),
            (Some("Foreground"), _) => Some(Propagation::Foreground),
            (Some(other), _) => {
                let supported = ["Foreground", "Background", "Orphan", "nil"];
                causes.push(Cause::unsupported(POLICY, other.into(), &supported));
                None
            }
            (None, None) => None,
        };
        let dry_run = query::dry_run(self.dry_run.clone(), &mut causes);
        Status::check_options("DeleteOptions", causes)?;
        let options = DeleteOptions {
            uid: self.uid.map(str::to_owned),
            resource_version: self.resource_version.map(str::to_owned),
            grace_period_seconds: self.grace_period_seconds,
            propagation,
        };
        Ok((options, dry_run))
    }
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

fn orphan_warning(target: Target<'_>, options: &DeleteOptions) -> Option<String> {
    let warning = "child pods are preserved by default when jobs are deleted; \
        set propagationPolicy=Background to remove them \
        or set propagationPolicy=Orphan to suppress this warning";
    (&*target.served.collection == "jobs.batch" && options.propagation.is_none())
        .then(|| warning.to_owned())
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
        let (arena, Routed { target, view, .. }) = (&Arena::new(), routed);
        let given = Given::read(arena, routed)?;
        let (options, dry_run) = given.validated()?;
        warnings.extend(orphan_warning(target, &options));
        let Deleted { stored, is_gone, returns_object } =
            self.delete(target, &options, dry_run, warnings)?;
        if returns_object {
            let code = if !is_gone && given.orphan_dependents == Some(false) { 202 } else { 200 };
            let text = view.object(&stored).inspect_err(|_| self.store.roll_back())?;
            return Ok(response::json(code, text));
        }
        let mut details = status::details(&target.served.resource, target.name);
        details["uid"] = json!(stored.uid);
        let status = json!({
            "kind": "Status",
            "apiVersion": "v1",
            "metadata": {},
            "status": "Success",
            "details": details,
        });
        Ok(response::json(200, status.to_string()))
    }

    pub(super) fn answer_delete_collection(
        &mut self,
        routed: Routed<'_>,
        warnings: &mut Vec<String>,
    ) -> Result<Response<Body>> {
        let (arena, Routed { target, view, .. }) = (&Arena::new(), routed);
        let page = self.page(target, &ListOptions::of(routed, false)?)?;
        let (options, dry_run) = Given::read(arena, routed)?.validated()?;
        warnings.extend(orphan_warning(target, &options));
        let text = view.list(page.metadata, &page.items)?;
        for stored in &page.items {
            match self.delete(
                Target { name: stored.id.name(), ..target },
                &options,
                dry_run,
                warnings,
            ) {
                Err(status) if status.code() != 404 => {
                    self.store.roll_back();
                    return Err(status);
                }
                _ => {}
            }
        }
        Ok(response::json(200, text))
    }

    pub(crate) fn delete(
        &mut self,
        target: Target<'_>,
        options: &DeleteOptions,
        dry_run: bool,
        warnings: &mut Vec<String>,
    ) -> Result<Deleted> {
        let (live, collection) = (self.existing(target)?, &target.served.collection);
        let (marked, is_gone, returns_object) = self.choose(|choices| {
            let arena = &Arena::for_text(live.text.len());
            let choices = Choices { dry_run, ..choices };
            let deletion =
                target.url(arena).delete(choices, live.object(arena), options, warnings)?;
            let marked = deletion.marked.map(|object| match dry_run {
                true => Stored::new(arena, collection.clone(), object).into(),
                false => self.store.next(arena, collection, object),
            });
            Ok((marked, deletion.removes, deletion.returns_object))
        })?;
        let mut stored = marked.clone().unwrap_or(live);
        if !dry_run {
            if let Some(marked) = marked {
                self.store.put(marked);
            }
            if is_gone {
                self.store.remove(&stored.id);
                stored = stored.seen_at(self.store.revision()).into();
            }
        }
        Ok(Deleted { stored, is_gone, returns_object })
    }
}
