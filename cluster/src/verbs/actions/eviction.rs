//! An Eviction deletes a Pod, unless its PodDisruptionBudget cannot spare it.
//!
//! The budget's `status` decides, whoever wrote it. kubectl and autoscalers match on these answers.

use std::sync::Arc;

use kubepatch::internal::server::{Decoded, DeleteOptions, StatusCause, StatusDetails, Verb};
use kubepatch::internal::{Arena, LabelSelector, Map};

use super::{Asked, done, with_pod_condition};
use crate::controllers::Program;
use crate::registry::Target;
use crate::state::State;
use crate::status::{Result, Status};
use crate::store::Stored;
use crate::verbs::delete::{Admit, Request, options_in};
use crate::verbs::{Run, WriteOptions};

const BUDGETS: &str = "poddisruptionbudgets.policy";
/// More evictions than this that no controller has confirmed mean that none is running.
const MAX_DISRUPTED_PODS: usize = 2000;

pub(super) fn evict(state: &mut State, asked: Asked<'_>) -> Result<String> {
    asked.check_name_is_that_of_url()?;
    let exchange = asked.routed.exchange;
    let (options, own_run) = options_in(asked.body.part(&["deleteOptions"]))?;
    let run = if own_run == Run::Dry { own_run } else { asked.run };
    let target = Target { subresource: "", ..asked.routed.target };
    let stored = state.existing(target)?;
    let arena = &Arena::for_text(stored.text.len());
    let pod = stored.object(arena);
    let now = arena.str(&exchange.timestamp());

    if let Some(budget) = budget_to_charge(state, pod)? {
        let charged = charged(arena, budget.object(arena), target.name, now)?;
        if run == Run::Real {
            let served = &state.registry.builtin(BUDGETS);
            let status = Target { subresource: "status", ..budget.id.target(served) };
            let own = &Program::ApiServer.begin(state);
            let options = WriteOptions { manager: "kube-apiserver", ..WriteOptions::default() };
            state.write(own, status, Verb::Update, charged.into(), options, &mut Vec::new())?;
        }
    }
    let delete = |state: &mut State, options: &DeleteOptions, run| {
        let request = Request { target, options, run, admit: Admit::Skip };
        state.delete_stored(exchange, request, state.existing(target)?, &mut Vec::new())
    };
    // This checks the preconditions, before the condition changes the Pod's version.
    delete(state, &options, Run::Dry)?;
    if run == Run::Real {
        let condition = arena.map([
            ("type", "DisruptionTarget"),
            ("reason", "EvictionByEvictionAPI"),
            ("message", "Eviction API: evicting"),
        ]);
        let marked = with_pod_condition(arena, pod, condition, now);
        if marked != pod {
            state.store.put(state.store.next(arena, &stored.id.collection, marked));
        }
        delete(state, &DeleteOptions { resource_version: None, ..options }, run)?;
    }
    Ok(done())
}

/// `None` if the Pod may go without anybody counting it.
fn budget_to_charge(state: &State, pod: Map<'_>) -> Result<Option<Arc<Stored>>> {
    let metadata = pod.part(&["metadata"]);
    let status = pod.part(&["status"]);
    if matches!(status.text("phase"), "Pending" | "Succeeded" | "Failed")
        || metadata.get("deletionTimestamp").is_some()
    {
        return Ok(None);
    }
    let arena = &Arena::new();
    let mut budgets = state.store.list(BUDGETS, metadata.text("namespace")).filter(|budget| {
        let selector = budget.object(arena).part(&["spec"]).get_map("selector");
        let selector = selector.and_then(|it| LabelSelector::from_object(it).ok());
        selector.is_some_and(|it| it.selects(metadata.part(&["labels"])))
    });
    let Some(stored) = budgets.next() else { return Ok(None) };
    if budgets.next().is_some() {
        let message = "This pod has more than one PodDisruptionBudget, \
            which the eviction subresource does not support.";
        return Err(Status::new(500, message).with_reason(""));
    }
    let budget = stored.object(arena);
    let counts = budget.part(&["status"]);
    let is_ready = status
        .objects("conditions")
        .any(|it| it.text("type") == "Ready" && it.text("status") == "True");
    let spares_unready = budget.part(&["spec"]).text("unhealthyPodEvictionPolicy") == "AlwaysAllow"
        || (1..=counts.number("currentHealthy")).contains(&counts.number("desiredHealthy"));
    Ok((is_ready || !spares_unready).then(|| stored.clone()))
}

/// `budget` with one disruption less.
fn charged<'a>(arena: &'a Arena, budget: Map<'a>, pod: &'a str, now: &'a str) -> Result<Map<'a>> {
    let metadata = budget.part(&["metadata"]);
    let name = metadata.text("name");
    let mut status = budget.part(&["status"]);
    if status.number("observedGeneration") < metadata.number("generation") {
        return Err(too_many(name, "is still being processed by the server.").with_retry_after(10));
    }
    if status.part(&["disruptedPods"]).len() > MAX_DISRUPTED_PODS {
        let kind = "poddisruptionbudget".to_owned();
        let budget =
            StatusDetails { name: name.into(), group: "policy".into(), kind, ..Default::default() };
        return Err(Status::forbidden(budget, "too many of its evictions are not confirmed"));
    }
    let left = status.number("disruptionsAllowed") - 1;
    if left < 0 {
        let needed = status.number("desiredHealthy");
        let healthy = status.number("currentHealthy");
        return Err(too_many(
            name,
            &format!("needs {needed} healthy pods and has {healthy} currently"),
        ));
    }
    status =
        status.with(arena, "disruptionsAllowed", left).with_at(arena, &["disruptedPods", pod], now);
    if left == 0 {
        status = with_no_disruption_allowed(arena, status, now);
    }
    Ok(budget.with(arena, "status", status))
}

fn with_no_disruption_allowed<'a>(arena: &'a Arena, status: Map<'a>, now: &'a str) -> Map<'a> {
    const TYPE: &str = "DisruptionAllowed";
    let condition = arena.map([
        ("type", TYPE),
        ("status", "False"),
        ("lastTransitionTime", now),
        ("reason", "InsufficientPods"),
        ("message", ""),
    ]);
    let condition =
        condition.with(arena, "observedGeneration", status.number("observedGeneration"));
    let others = status.objects("conditions").filter(|it| it.text("type") != TYPE);
    status.with(arena, "conditions", arena.list(others.chain([condition])))
}

fn too_many(budget: &str, why: &str) -> Status {
    let cause = StatusCause {
        reason: "DisruptionBudget".to_owned(),
        message: format!("The disruption budget {budget} {why}"),
        ..StatusCause::default()
    };
    Status::new(429, "Cannot evict pod as it would violate the pod's disruption budget.")
        .with_cause(cause)
}
