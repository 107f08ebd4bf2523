//! Writes the status that a kubelet would write for a scheduled Pod, and ends a deleted one.

use std::net::Ipv4Addr;

use kubepatch::internal::server::Decoded;
use kubepatch::internal::{Arena, Map, Node};

use super::PODS;
use super::jobs::JOBS;
use super::node::NODE_IP;
use super::pod::{Phase, Pod};
use super::scheduler::SCHEDULED;
use crate::controllers::conditions::{Condition, find, is_met, with_conditions};
use crate::controllers::{Client, Controller, Program};
use crate::status::Result;
use crate::store::{Change, Id, Store, Stored};

/// With it a test chooses a Pod's phase, also from a workload's template.
const PHASE_ANNOTATION: &str = "kubepatch.io/phase";
const GATES_NOT_READY: &str = "ReadinessGatesNotReady";
const POD_NETWORK: Ipv4Addr = Ipv4Addr::new(10, 128, 0, 0);

pub(super) static CONTROLLER: Controller =
    Controller { program: Program::Kubelet, wake, reconcile };

fn wake(_: &Store, Change { id, new, .. }: &Change) -> Vec<Id> {
    let pod = new.as_ref().filter(|_| &*id.collection == PODS);
    pod.iter().filter(|pod| !Pod::of(pod).facts.node.is_empty()).map(|pod| pod.id.clone()).collect()
}

fn reconcile(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let Some(stored) = client.store().get(id) else { return Ok(()) };
    let arena = &Arena::new();
    let pod = stored.object(arena);
    if stored.is_deleting {
        let is_stopping = pod.part(&["metadata"]).number("deletionGracePeriodSeconds") > 0;
        return if is_stopping { client.delete_at_once(&stored) } else { Ok(()) };
    }
    let facts = Pod::of(&stored).facts;
    // A client opens a readiness gate by writing the status, and then waits for us.
    let awaits_gates = find(pod, "Ready").is_some_and(|it| it.text("reason") == GATES_NOT_READY);
    if facts.node.is_empty()
        || facts.phase.is_final()
        || (stored.has_clients_status && !awaits_gates)
    {
        return Ok(());
    }
    let kubelet = Kubelet {
        arena,
        now: arena.str(&client.now()),
        phase: wanted_phase(client.store(), &stored, pod),
    };
    client.edit_in(arena, id, "status", |pod| kubelet.with_status(pod))
}

fn wanted_phase(store: &Store, stored: &Stored, pod: Map<'_>) -> Phase {
    let owner = stored.controller().and_then(|reference| store.with_uid(&reference.uid));
    let is_jobs = owner.is_some_and(|owner| &*owner.id.collection == JOBS);
    match pod.part(&["metadata", "annotations"]).get_str(PHASE_ANNOTATION) {
        // A misspelt phase holds the Pod back, so that the test does not pass by it.
        Some(name) => Phase::named(name).unwrap_or(Phase::Pending),
        None if is_jobs => Phase::Succeeded,
        None => Phase::Running,
    }
}

#[derive(Clone, Copy)]
struct Kubelet<'a> {
    arena: &'a Arena,
    now: &'a str,
    phase: Phase,
}

impl<'a> Kubelet<'a> {
    fn with_status(self, pod: Map<'a>) -> Map<'a> {
        let Self { arena, now, mut phase } = self;
        let spec = pod.part(&["spec"]);
        // Such a Pod never ends: its containers are restarted, and it is not ready meanwhile.
        let is_crashing = phase.is_final() && spec.text("restartPolicy") == "Always";
        if is_crashing {
            phase = Phase::Running;
        }
        let old = pod.part(&["status"]);
        let started = old.get_str("startTime").unwrap_or(now);
        let ip = old.get_str("podIP").unwrap_or_else(|| self.new_ip(pod));
        let own = Self { now: started, ..self };
        let init = spec.objects("initContainers").map(|container| {
            let is_sidecar = container.text("restartPolicy") == "Always";
            let phase =
                if is_sidecar || self.phase == Phase::Pending { phase } else { Phase::Succeeded };
            Self { phase, ..own }.container(container).with(arena, "ready", phase != Phase::Pending)
        });
        let init = arena.list(init);
        let containers = spec.objects("containers").map(|container| match is_crashing {
            true => own.crashing(container),
            false => own.container(container),
        });
        let status = old
            .with(arena, "phase", phase.as_str())
            .set(arena, "observedGeneration", pod.get_at(&["metadata", "generation"]))
            .with(arena, "startTime", started)
            .with(arena, "hostIP", NODE_IP)
            .with(arena, "hostIPs", arena.list([arena.map([("ip", NODE_IP)])]))
            .with(arena, "podIP", ip)
            .with(arena, "podIPs", arena.list([arena.map([("ip", ip)])]))
            .set(arena, "initContainerStatuses", (!init.is_empty()).then_some(init.into()))
            .with(arena, "containerStatuses", arena.list(containers));
        let conditions = self.conditions(pod, is_crashing);
        with_conditions(arena, pod.with(arena, "status", status), &conditions, now)
    }

    /// No two Pods start at one resource version.
    fn new_ip(self, pod: Map<'a>) -> &'a str {
        if pod.part(&["spec"]).get("hostNetwork") == Some(Node::Bool(true)) {
            return NODE_IP;
        }
        let version: u64 = pod.part(&["metadata"]).text("resourceVersion").parse().unwrap_or(0);
        let ip = Ipv4Addr::from_bits(POD_NETWORK.to_bits() + (version % (1 << 23)) as u32);
        self.arena.str(&ip.to_string())
    }

    fn conditions(self, pod: Map<'a>, is_crashing: bool) -> [Condition<'static>; 4] {
        let obstacle = match self.phase {
            Phase::Running => None,
            _ if is_crashing => Some("ContainersNotReady"),
            Phase::Pending => Some("ContainersNotReady"),
            Phase::Succeeded => Some("PodCompleted"),
            Phase::Failed => Some("PodFailed"),
        };
        let mut gates = pod.part(&["spec"]).objects("readinessGates");
        let is_gated = gates.any(|gate| !is_met(pod, gate.text("conditionType")));
        let condition = |name, obstacle: Option<&'static str>| match obstacle {
            Some(reason) => Condition::unmet(name, reason, ""),
            None => Condition::met(name, "", ""),
        };
        [
            condition(SCHEDULED, None),
            condition("Initialized", None),
            condition("Ready", obstacle.or(is_gated.then_some(GATES_NOT_READY))),
            condition("ContainersReady", obstacle),
        ]
    }

    fn container(self, container: Map<'a>) -> Map<'a> {
        let Self { arena, now, phase } = self;
        let terminated = |code: i64, reason: &'a str| {
            let times = arena.map([("reason", reason), ("startedAt", now), ("finishedAt", now)]);
            ("terminated", times.with(arena, "exitCode", code))
        };
        let state = match phase {
            Phase::Pending => ("waiting", arena.map([("reason", "ContainerCreating")])),
            Phase::Running => ("running", arena.map([("startedAt", now)])),
            Phase::Succeeded => terminated(0, "Completed"),
            Phase::Failed => terminated(1, "Error"),
        };
        // A server resizes a running Pod only if its kubelet reports resources.
        let resources = container.part(&["resources"]);
        let status = arena.map([
            ("name", Node::Str(container.text("name"))),
            ("state", arena.map([state]).into()),
            ("lastState", Map::EMPTY.into()),
            ("ready", (phase == Phase::Running).into()),
            ("restartCount", Node::Int(0)),
            ("image", container.text("image").into()),
            ("imageID", "".into()),
            ("started", (phase == Phase::Running).into()),
            ("resources", resources.without(arena, "claims").into()),
        ]);
        status.set(arena, "allocatedResources", resources.get("requests"))
    }

    fn crashing(self, container: Map<'a>) -> Map<'a> {
        let arena = self.arena;
        let ended = self.container(container);
        let waiting = arena.map([("waiting", arena.map([("reason", "CrashLoopBackOff")]))]);
        ended.with(arena, "lastState", ended.part(&["state"])).with(arena, "state", waiting).with(
            arena,
            "restartCount",
            1_i64,
        )
    }
}
