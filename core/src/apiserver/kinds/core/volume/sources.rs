//! The sources of a PersistentVolume, where they differ from a pod's.

use crate::apiserver::kinds::core::pod::rules::{driver_name, storage};
use crate::validation::{Field, formats};

/// Of several sources, the server checks the first in this order and forbids the others.
#[rustfmt::skip]
pub(super) const SOURCES: [&str; 22] = [
    "hostPath", "gcePersistentDisk", "awsElasticBlockStore", "glusterfs", "flocker", "nfs", "rbd",
    "quobyte", "cephfs", "iscsi", "cinder", "fc", "flexVolume", "azureFile", "vsphereVolume",
    "photonPersistentDisk", "portworxVolume", "azureDisk", "scaleIO", "local", "storageos", "csi",
];

const CSI_SECRETS: [&str; 4] = [
    "controllerPublishSecretRef",
    "controllerExpandSecretRef",
    "nodePublishSecretRef",
    "nodeExpandSecretRef",
];

pub(super) fn one_source(spec: Field<'_>, volume_name: &str) {
    let mut first = None;
    for (key, source) in SOURCES.into_iter().filter_map(|key| Some((key, spec.optional(key)?))) {
        match first {
            // `ValidatePersistentVolumeSpec` lets this one stand beside an earlier source.
            Some(first) if key != "flexVolume" => {
                let extra = source.renamed(if key == "cephfs" { "cephFS" } else { key });
                extra.forbidden(format_args!("a volume has one source, and this one has {first}"));
            }
            _ => check(key, source, spec, volume_name),
        }
        first = first.or(Some(key));
    }
    if first.is_none() {
        spec.missing("must specify a volume type");
    }
}

fn check<'a>(key: &'a str, source: Field<'a>, spec: Field<'_>, volume_name: &str) {
    match (key, source.optional("secretRef")) {
        ("csi", _) => return csi(source),
        ("local", _) => {
            source.get("path").required().format(formats::no_backsteps);
            spec.get("nodeAffinity").required();
            return;
        }
        ("azureFile", _) => {
            source.optional("secretNamespace").map(Field::required);
        }
        ("glusterfs", _) => {
            source.get("endpointsNamespace").format(formats::dns_label);
        }
        ("cinder" | "storageos", Some(secret)) => {
            secret.requires(&["name", "namespace"]);
        }
        ("iscsi", secret) => {
            if let Some(secret) = secret {
                secret.get("name").required();
            }
            let portal = source.get("targetPortal").renamed("targetportal");
            let fits = !source.get("initiatorName").is_set()
                || volume_name.len() + portal.text().len() < 64;
            portal.must(fits, "with the volume's name, must be under 64 characters");
        }
        _ => {}
    }
    storage(key, source);
}

fn csi(source: Field<'_>) {
    driver_name(source.get("driver"));
    source.get("volumeHandle").required();
    for secret in CSI_SECRETS.into_iter().filter_map(|key| source.optional(key)) {
        secret.get("name").required().format(formats::dns_subdomain);
        secret.get("namespace").required().format(formats::dns_label);
    }
}
