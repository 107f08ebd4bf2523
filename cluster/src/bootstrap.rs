//! What a new cluster has.

use std::collections::BTreeSet;

use kubepatch::internal::{Arena, Map, value};
use serde_json::json;

use crate::Controllers;
use crate::access::default_roles;
use crate::controllers::{Client, Program, workloads};
use crate::exchange::Exchange;
use crate::registry::NAMESPACES;
use crate::state::State;
use crate::status::Result;
use crate::uuid;

pub(crate) fn create_objects(state: &mut State, controllers: Controllers) -> Result<()> {
    let cluster_ip = state.service_range.first_address();
    let exchange = Program::ApiServer.begin(state);
    default_roles::create(state, &exchange);
    let client = &mut Client::new(state, &exchange, Program::ApiServer);
    for name in ["kube-system", "kube-public", "default", "kube-node-lease"] {
        client.create_value(NAMESPACES, "", &json!({"metadata": {"name": name}}))?;
    }
    let service = json!({
        "metadata": {
            "name": "kubernetes",
            "labels": {"component": "apiserver", "provider": "kubernetes"},
        },
        "spec": {
            "clusterIP": cluster_ip.to_string(),
            "ipFamilyPolicy": "SingleStack",
            "ports": [{"name": "https", "port": 443, "targetPort": 6443}],
        },
    });
    client.create_value("services", "default", &service)?;
    let classes = [
        ("system-cluster-critical", 2_000_000_000, "For the Pods that the cluster needs."),
        ("system-node-critical", 2_000_001_000, "For the Pods that their node needs."),
    ];
    for (name, value, description) in classes {
        let class = json!({"metadata": {"name": name}, "value": value, "description": description});
        client.create_value("priorityclasses.scheduling.k8s.io", "", &class)?;
    }
    if controllers == Controllers::Workloads {
        workloads::create_node(client)?;
    }
    register_api_services(state, &exchange)
}

/// One for each built-in version. They go straight to the store, which keeps the start short.
fn register_api_services(state: &mut State, exchange: &Exchange) -> Result<()> {
    let served = state.registry.served().map(|served| &served.resource);
    let versions: BTreeSet<_> =
        served.map(|it| (it.version().to_owned(), it.group().to_owned())).collect();
    let now = exchange.timestamp();
    let mut random = fastrand::Rng::with_seed(exchange.seed.get());
    let collection = "apiservices.apiregistration.k8s.io".into();
    for (version, group) in versions {
        let mut service = json!({
            "kind": "APIService",
            "apiVersion": "apiregistration.k8s.io/v1",
            "metadata": {
                "name": format!("{version}.{group}"),
                "uid": uuid::random(&mut random),
                "creationTimestamp": now,
                "labels": {"kube-aggregator.kubernetes.io/automanaged": "onstart"},
            },
            "spec": {"version": version, "groupPriorityMinimum": 18_000, "versionPriority": 15},
            "status": {"conditions": [{
                "type": "Available",
                "status": "True",
                "lastTransitionTime": now,
                "reason": "Local",
                "message": "Local APIServices are always available",
            }]},
        });
        if !group.is_empty() {
            service["spec"]["group"] = group.into();
        }
        let arena = &Arena::new();
        let service = value::read(arena, &service)?.as_map().unwrap_or(Map::EMPTY);
        state.store.put(state.store.next(arena, &collection, service));
    }
    Ok(())
}
