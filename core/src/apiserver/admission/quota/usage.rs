//! What an object takes from a quota.

use std::collections::BTreeMap;

use crate::apiserver::admission::GroupKind;
use crate::apiserver::admission::kinds::{CLAIM, POD, RESOURCE_CLAIM, SERVICE};
use crate::apiserver::admission::places::CONTAINER_LISTS;
use crate::apiserver::admission::resources::{Requirements, amounts};
use crate::apiserver::admission::storage::class_of;
use crate::document::hash::HashMap;
use crate::document::{Arena, Decoded, Map, Node};
use crate::quantity::Amount;
use crate::schema::Kind;
use crate::validation::resources::{is_extended, is_huge_pages, is_native};

/// The core resources whose count also goes by their bare name.
const COUNTED_BY_NAME: [&str; 7] = [
    "configmaps",
    "persistentvolumeclaims",
    "pods",
    "replicationcontrollers",
    "resourcequotas",
    "secrets",
    "services",
];
const COMPUTE: [&str; 3] = ["cpu", "memory", "ephemeral-storage"];
const OF_STORAGE_CLASS: &str = ".storageclass.storage.k8s.io/";
const OF_DEVICE_CLASS: &str = ".deviceclass.resource.k8s.io/devices";
/// How a container asks for a device of a class.
const DEVICE_PREFIX: &str = "deviceclass.resource.kubernetes.io/";
/// A request for all the devices of a class counts as the most that a claim can get.
const ALL_DEVICES: i64 = 32;

/// Amounts by the names that quotas give them, such as `requests.cpu` and `count/jobs.batch`.
#[derive(Clone, Default)]
pub(crate) struct Usage(BTreeMap<String, Amount>);

impl Usage {
    /// `object` is as a server stores it.
    pub(crate) fn of<'a>(arena: &'a Arena, kind: &Kind, object: Map<'a>) -> Self {
        let mut usage = Self::default();
        usage.add(count_name(kind), &Amount::whole(1));
        let has_ended = matches!(object.part(&["status"]).text("phase"), "Succeeded" | "Failed");
        match GroupKind::of(&kind.api_version, &kind.name) {
            POD if has_ended => return usage,
            POD => usage.add_pod(arena, object),
            CLAIM => usage.add_claim(object),
            SERVICE => usage.add_service(object.part(&["spec"])),
            RESOURCE_CLAIM => usage.add_devices(object.part(&["spec", "devices"])),
            _ => {}
        }
        if is_counted_by_name(kind) {
            usage.add(&*kind.plural, &Amount::whole(1));
        }
        usage
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&str, &Amount)> {
        self.0.iter().map(|(name, amount)| (&**name, amount))
    }

    pub(crate) fn add(&mut self, name: impl Into<String>, amount: &Amount) {
        let total = self.0.entry(name.into()).or_default();
        *total = total.plus(amount);
    }

    /// What this takes more than `paid`, for each resource of which it does.
    pub(crate) fn beyond(&self, paid: &Self) -> Self {
        let growth = self.0.iter().map(|(name, amount)| {
            (
                name.clone(),
                paid.0
                    .get(name)
                    .map_or_else(|| amount.clone(), |paid| amount.plus(&paid.times(-1))),
            )
        });
        Self(growth.filter(|(_, amount)| amount.nanos() > 0).collect())
    }

    fn add_pod<'a>(&mut self, arena: &'a Arena, pod: Map<'a>) {
        let spec = with_held_resources(arena, pod);
        let Requirements { mut requests, mut limits } =
            Requirements::of_pod(arena, spec, is_pod_level);
        for (name, overhead) in amounts(spec.part(&["overhead"])) {
            let request = requests.entry(name).or_default();
            *request = request.plus(&overhead);
            // With no limit, there is nothing to raise.
            if let Some(limit) = limits.get_mut(name).filter(|limit| limit.nanos() != 0) {
                *limit = limit.plus(&overhead);
            }
        }
        for (name, request) in &requests {
            let has_bare_name = COMPUTE.contains(name) || is_huge_pages(name);
            if has_bare_name {
                self.add(*name, request);
            }
            if has_bare_name || is_extended(name) || name.starts_with(DEVICE_PREFIX) {
                self.add(format!("requests.{name}"), request);
            }
        }
        for (name, limit) in limits.iter().filter(|(name, _)| COMPUTE.contains(name)) {
            self.add(format!("limits.{name}"), limit);
        }
    }

    fn add_claim(&mut self, claim: Map<'_>) {
        let storage = |keys| Amount::parse(claim.part(keys).text("storage")).unwrap_or_default();
        // A growth that failed and was taken back may have left the volume larger.
        let size = storage(&["spec", "resources", "requests"])
            .larger(&storage(&["status", "allocatedResources"]));
        let size = size.rounded_up();
        self.add("requests.storage", &size);
        if let Some(class) = class_of(claim).filter(|class| !class.is_empty()) {
            self.add(format!("{class}{OF_STORAGE_CLASS}persistentvolumeclaims"), &Amount::whole(1));
            self.add(format!("{class}{OF_STORAGE_CLASS}requests.storage"), &size);
        }
    }

    fn add_service(&mut self, spec: Map<'_>) {
        let ports = spec.objects("ports");
        let is_balancer = spec.text("type") == "LoadBalancer";
        let node_ports = if is_balancer
            && spec.get("allocateLoadBalancerNodePorts") == Some(Node::Bool(false))
        {
            ports.filter(|port| port.number("nodePort") != 0).count()
        } else if is_balancer || spec.text("type") == "NodePort" {
            ports.count()
        } else {
            0
        };
        self.add("services.nodeports", &Amount::whole(node_ports as i64));
        self.add("services.loadbalancers", &Amount::whole(is_balancer.into()));
    }

    /// Of a request's alternatives, each class pays for its largest.
    fn add_devices(&mut self, devices: Map<'_>) {
        for request in devices.objects("requests") {
            let mut most = BTreeMap::new();
            for wanted in request.objects("firstAvailable").chain(request.get_map("exactly")) {
                let count = if wanted.text("allocationMode") == "All" {
                    ALL_DEVICES
                } else {
                    wanted.number("count")
                };
                let most = most.entry(wanted.text("deviceClassName")).or_insert(0);
                *most = count.max(*most);
            }
            for (class, count) in most {
                self.add(format!("{class}{OF_DEVICE_CLASS}"), &Amount::whole(count));
            }
        }
    }
}

/// Whether objects of this kind count towards the resource `name` of a quota.
pub(crate) fn can_use(kind: &Kind, name: &str) -> bool {
    let is_particular = match GroupKind::of(&kind.api_version, &kind.name) {
        POD => match name.strip_prefix("requests.") {
            Some(requested) if !is_native(requested) || requested.starts_with(DEVICE_PREFIX) => {
                true
            }
            Some(requested) => COMPUTE.contains(&requested) || is_huge_pages(requested),
            None => {
                COMPUTE.contains(&name.strip_prefix("limits.").unwrap_or(name))
                    || is_huge_pages(name)
            }
        },
        CLAIM => {
            let of_class = name.split_once(OF_STORAGE_CLASS).map_or(name, |(_, resource)| resource);
            matches!(of_class, "persistentvolumeclaims" | "requests.storage")
        }
        SERVICE => matches!(name, "services.nodeports" | "services.loadbalancers"),
        RESOURCE_CLAIM => name.ends_with(OF_DEVICE_CLASS),
        GroupKind { kind: "Event", group: "" | "events.k8s.io" } => return false,
        _ => false,
    };
    is_particular || name == count_name(kind) || (is_counted_by_name(kind) && kind.plural == name)
}

fn is_counted_by_name(kind: &Kind) -> bool {
    kind.group().is_empty() && COUNTED_BY_NAME.contains(&&*kind.plural)
}

fn count_name(kind: &Kind) -> String {
    match kind.group() {
        "" => format!("count/{}", kind.plural),
        group => format!("count/{}.{group}", kind.plural),
    }
}

fn is_pod_level(name: &str) -> bool {
    matches!(name, "cpu" | "memory") || is_huge_pages(name)
}

pub(super) fn has_pod_level_resources(spec: Map<'_>) -> bool {
    let mut own =
        ["requests", "limits"].into_iter().flat_map(|side| spec.part(&["resources", side]));
    own.any(|amount| is_pod_level(amount.key))
}

/// The Pod's spec, with what a container still holds where it has asked to shrink.
fn with_held_resources<'a>(arena: &'a Arena, pod: Map<'a>) -> Map<'a> {
    let status = pod.part(&["status"]);
    let statuses =
        status.objects("containerStatuses").chain(status.objects("initContainerStatuses"));
    let statuses: HashMap<_, _> = statuses.map(|it| (it.text("name"), it)).collect();
    // A resize that the Node can never grant costs nothing.
    let is_infeasible = status
        .objects("conditions")
        .any(|it| it.text("type") == "PodResizePending" && it.text("reason") == "Infeasible");
    let with_held = |mut container: Map<'a>| {
        let Some(held) =
            statuses.get(container.text("name")).filter(|it| it.get("resources").is_some())
        else {
            return container;
        };
        for side in ["requests", "limits"] {
            let keys = ["resources", side];
            let allocated = (side == "requests").then(|| held.part(&["allocatedResources"]));
            let wanted = (!is_infeasible).then(|| container.part(&keys));
            let mut largest = amounts(held.part(&keys));
            for (name, amount) in allocated.into_iter().chain(wanted).flat_map(amounts) {
                let larger =
                    largest.get(name).map_or_else(|| amount.clone(), |it| it.larger(&amount));
                largest.insert(name, larger);
            }
            let texts = largest.iter().map(|(&name, amount)| (name, arena.str(&amount.text())));
            container = container.with_at(arena, &keys, arena.map(texts));
        }
        container
    };
    CONTAINER_LISTS
        .into_iter()
        .fold(pod.part(&["spec"]), |spec, list| spec.edit_each(arena, list, with_held))
}
