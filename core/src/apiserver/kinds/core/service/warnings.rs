//! What a server warns of in a Service or its Endpoints.

use crate::apiserver::kinds::strategy::{ANNOTATIONS, LABELS};
use crate::apiserver::kinds::warnings::{cidr, ip};
use crate::validation::Field;

pub(super) fn service(service: Field<'_>) {
    const HINTS: &str = "service.kubernetes.io/topology-aware-hints";
    let hints = service.at(ANNOTATIONS).key(HINTS);
    if hints.is_set() {
        hints.warn(format_args!("annotation {HINTS} is deprecated, please use service.kubernetes.io/topology-mode instead"));
    }
    let spec = service.get("spec");
    ignored_fields(spec);
    spec.get("clusterIPs").items().chain(spec.get("externalIPs").items()).for_each(ip);
    ip(spec.get("loadBalancerIP"));
    spec.get("loadBalancerSourceRanges").items().for_each(cidr);
    let distribution = spec.get("trafficDistribution");
    if distribution.text() == "PreferClose" && spec.is_since(35) {
        distribution.warn_of(r#""PreferClose" is deprecated; use "PreferSameZone""#);
    }
}

fn ignored_fields(spec: Field<'_>) {
    let is_ignored = |field: Field<'_>, when: &str| {
        if field.is_set() {
            field.warn(format_args!("{} is ignored {when}", field.server_name()));
        }
    };
    let external_ips = spec.get("externalIPs");
    if spec.get("type").text() == "ExternalName" {
        return is_ignored(external_ips, r#"when spec.type is "ExternalName""#);
    }
    if spec.get("clusterIP").text() == "None" && spec.is_since(34) {
        const HEADLESS: &str = "for headless services";
        is_ignored(spec.get("loadBalancerIP"), HEADLESS);
        is_ignored(external_ips, HEADLESS);
        let affinity = spec.get("sessionAffinity").renamed("SessionAffinity");
        if affinity.text() != "None" {
            is_ignored(affinity, HEADLESS);
        }
    } else if external_ips.is_set() && spec.is_since(36) {
        external_ips.warn("spec.externalIPs is deprecated, and some clusters ignore it");
    }
    is_ignored(spec.get("externalName"), r#"when spec.type is not "ExternalName""#);
}

pub(super) fn endpoints(endpoints: Field<'_>) {
    // Kubernetes' own controller copies the addresses of Pods, which it cannot mend.
    if endpoints.at(LABELS).key("endpoints.kubernetes.io/managed-by").text()
        == "endpoint-controller"
    {
        return;
    }
    for subset in endpoints.get("subsets").items() {
        for address in
            subset.get("addresses").items().chain(subset.get("notReadyAddresses").items())
        {
            ip(address.get("ip"));
        }
    }
}
