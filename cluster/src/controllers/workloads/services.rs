//! A Service's Endpoints and EndpointSlices, and the address of its load balancer.

use std::collections::BTreeMap;
use std::net::Ipv4Addr;

use kubepatch::internal::server::Decoded;
use kubepatch::internal::{Arena, LabelSelector, Map, Node, value};
use serde_json::{Value, json};

use super::owner::Owner;
use super::pod::Pod;
use super::{PODS, hash, ids};
use crate::controllers::{Client, Controller, Program};
use crate::status::Result;
use crate::store::{Change, Id, Store};

const SERVICES: &str = "services";
const ENDPOINTS: &str = "endpoints";
const SLICES: &str = "endpointslices.discovery.k8s.io";
const ENDPOINTS_OF_A_SLICE: usize = 100;
/// It is kept for benchmarks, so no real host has one of its addresses.
const BALANCER_NETWORK: Ipv4Addr = Ipv4Addr::new(198, 18, 0, 0);

pub(super) static CONTROLLER: Controller =
    Controller { program: Program::ControllerManager("endpoint-controller"), wake, reconcile };

fn wake(store: &Store, Change { id, .. }: &Change) -> Vec<Id> {
    match &*id.collection {
        SERVICES => vec![id.clone()],
        PODS => ids(store, SERVICES, id.namespace()),
        _ => Vec::new(),
    }
}

/// A Pod behind a Service.
struct Backend {
    ip: String,
    node: String,
    /// Set if the Pod has a name in the Service's domain.
    hostname: Option<String>,
    is_ready: bool,
    reference: Value,
}

/// The backends that have the same ports. A named port may have another number in each Pod.
struct Group {
    ports: Value,
    backends: Vec<Backend>,
}

fn reconcile(client: &mut Client<'_>, id: &Id) -> Result<()> {
    let Some(stored) = client.store().get(id).filter(|it| !it.is_deleting) else { return Ok(()) };
    let arena = &Arena::new();
    let service = Owner::new(arena, &stored);
    if service.spec.text("type") == "LoadBalancer"
        && service.spec.get("loadBalancerClass").is_none()
    {
        client.edit_status(arena, id, |object| with_address(arena, object))?;
    }
    let labels = service.spec.part(&["selector"]);
    if labels.is_empty() || service.spec.text("type") == "ExternalName" {
        return Ok(());
    }
    let pods = Pod::selected(client.store(), id.namespace(), &LabelSelector::from_labels(labels));
    let groups = groups(service, &pods);
    let is_named = client.minor_version() >= 33;
    let manager = is_named.then_some(("endpoints.kubernetes.io/managed-by", "endpoint-controller"));
    let endpoints = json!({
        "metadata": {"name": id.name(), "labels": labels_for(service, manager)},
        "subsets": Value::from_iter(groups.iter().map(subset)),
    });
    put(client, ENDPOINTS, id.namespace(), &endpoints)?;
    write_slices(client, service, groups)
}

fn with_address<'a>(arena: &'a Arena, service: Map<'a>) -> Map<'a> {
    if !service.part(&["status", "loadBalancer"]).items("ingress").is_empty() {
        return service;
    }
    let version: u64 = service.part(&["metadata"]).text("resourceVersion").parse().unwrap_or(0);
    let drawn = Ipv4Addr::from_bits(BALANCER_NETWORK.to_bits() + (version % (1 << 17)) as u32);
    let asked = service.part(&["spec"]).get_str("loadBalancerIP");
    let ingress = arena.map([("ip", asked.unwrap_or_else(|| arena.str(&drawn.to_string())))]);
    service.with_at(arena, &["status", "loadBalancer", "ingress"], arena.list([ingress]))
}

fn groups(service: Owner<'_>, pods: &[Pod]) -> Vec<Group> {
    let publishes_all = service.spec.get("publishNotReadyAddresses") == Some(Node::Bool(true));
    let mut groups = BTreeMap::new();
    for pod in pods.iter().filter(|pod| pod.is_active()) {
        let arena = &Arena::for_text(pod.stored.text.len());
        let object = pod.stored.object(arena);
        let spec = object.part(&["spec"]);
        let Some(ip) = object.part(&["status"]).get_str("podIP") else { continue };
        let ports: Value =
            service.spec.objects("ports").filter_map(|port| resolved(port, spec)).collect();
        let hostname =
            spec.get_str("hostname").filter(|_| spec.text("subdomain") == service.name());
        let backend = Backend {
            ip: ip.to_owned(),
            node: pod.facts.node.clone(),
            hostname: hostname.map(str::to_owned),
            is_ready: pod.facts.is_ready || publishes_all,
            reference: json!({"kind": "Pod", "namespace": service.namespace(), "name": pod.name(), "uid": pod.stored.uid}),
        };
        let group =
            groups.entry(ports.to_string()).or_insert(Group { ports, backends: Vec::new() });
        group.backends.push(backend);
    }
    groups.into_values().collect()
}

/// `None` if the Pod has no port of the name that the Service asks for.
fn resolved(port: Map<'_>, pod_spec: Map<'_>) -> Option<Value> {
    let number = match port.get("targetPort")? {
        Node::Str(name) => {
            let containers =
                pod_spec.objects("containers").chain(pod_spec.objects("initContainers"));
            let mut ports = containers.flat_map(|container| container.objects("ports"));
            let found = ports
                .find(|it| it.text("name") == name && it.text("protocol") == port.text("protocol"));
            found?.number("containerPort")
        }
        number => number.as_int()?,
    };
    Some(json!({
        "name": port.text("name"),
        "port": number,
        "protocol": port.text("protocol"),
        "appProtocol": port.get_str("appProtocol"),
    }))
}

fn subset(Group { ports, backends }: &Group) -> Value {
    let addresses = |is_ready: bool| -> Value {
        let chosen = backends.iter().filter(|backend| backend.is_ready == is_ready);
        chosen.map(|it| json!({"ip": it.ip, "hostname": it.hostname, "nodeName": it.node, "targetRef": it.reference})).collect()
    };
    json!({"addresses": addresses(true), "notReadyAddresses": addresses(false), "ports": ports})
}

fn write_slices(client: &mut Client<'_>, service: Owner<'_>, groups: Vec<Group>) -> Result<()> {
    let endpoint = |it: &Backend| {
        let conditions =
            json!({"ready": it.is_ready, "serving": it.is_ready, "terminating": false});
        json!({"addresses": [it.ip], "conditions": conditions, "hostname": it.hostname, "nodeName": it.node, "targetRef": it.reference})
    };
    let mut contents = Vec::new();
    for Group { ports, backends } in &groups {
        for backends in backends.chunks(ENDPOINTS_OF_A_SLICE) {
            contents.push((ports, Value::from_iter(backends.iter().map(endpoint))));
        }
    }
    // A Service with no Pods has one empty slice.
    if contents.is_empty() {
        contents.push((&Value::Null, Value::Null));
    }
    let own_labels = [
        ("kubernetes.io/service-name", service.name()),
        ("endpointslice.kubernetes.io/managed-by", "endpointslice-controller.k8s.io"),
    ];
    let mut names = Vec::new();
    for (place, (ports, endpoints)) in contents.into_iter().enumerate() {
        let name =
            format!("{}-{}", service.name(), hash(&format!("{} {place}", service.stored.uid)));
        let slice = json!({
            "metadata": {
                "name": name,
                "generateName": format!("{}-", service.name()),
                "labels": labels_for(service, own_labels),
                "ownerReferences": [value::write(service.reference().into())],
            },
            "addressType": "IPv4",
            "endpoints": endpoints,
            "ports": ports,
        });
        put(client, SLICES, service.namespace(), &slice)?;
        names.push(name);
    }
    for slice in service.controlled(client.store(), SLICES) {
        if !names.iter().any(|name| name == slice.id.name()) {
            client.delete(&slice, None)?;
        }
    }
    Ok(())
}

fn labels_for<'a>(service: Owner<'a>, own: impl IntoIterator<Item = (&'a str, &'a str)>) -> Value {
    let is_headless = service.spec.text("clusterIP") == "None";
    let own = own.into_iter().chain(is_headless.then_some(("service.kubernetes.io/headless", "")));
    let inherited = service.object.part(&["metadata", "labels"]);
    value::write(
        own.fold(inherited, |labels, (key, text)| labels.with(service.arena, key, text)).into(),
    )
}

/// Creates the object, or gives the one that exists its labels and all outside its metadata.
fn put(client: &mut Client<'_>, collection: &str, namespace: &str, wanted: &Value) -> Result<()> {
    let id =
        &Id::new(collection, namespace, wanted["metadata"]["name"].as_str().unwrap_or_default());
    if client.store().get(id).is_none() {
        return client.create_value(collection, namespace, wanted).map(drop);
    }
    let arena = &Arena::new();
    let wanted = value::read(arena, wanted)?.as_map().unwrap_or(Map::EMPTY);
    client.edit_in(arena, id, "", |live| {
        let labels = wanted.part(&["metadata", "labels"]);
        let metadata = live.part(&["metadata"]).with(arena, "labels", labels);
        wanted
            .with(arena, "metadata", metadata)
            .filled_from(arena, arena.map(["apiVersion", "kind"].map(|key| (key, live.text(key)))))
    })
}
