//! A pod's volumes: their names, and the sources that only a pod can have.

use super::super::super::volume::claim_spec;
use super::security::unix_id;
use super::{Owner, certificates, descending_path, env, storage};
use crate::document::hash::{HashMap, HashSet};
use crate::document::{Decoded, Node};
use crate::error::Reason;
use crate::validation::enums::core::PULL_POLICY;
use crate::validation::{Field, formats, metadata};

/// What a container's rules need to know of a volume.
#[derive(Clone, Copy)]
pub(super) enum Kind {
    Claim,
    EmptyDir,
    Image,
    Other,
}

/// Of several sources, the server checks the first in this order and forbids the others.
#[rustfmt::skip]
const SOURCES: [&str; 30] = [
    "emptyDir", "hostPath", "gitRepo", "gcePersistentDisk", "awsElasticBlockStore", "secret", "nfs",
    "iscsi", "glusterfs", "flocker", "persistentVolumeClaim", "rbd", "cinder", "cephfs", "quobyte",
    "downwardAPI", "fc", "flexVolume", "configMap", "azureFile", "vsphereVolume",
    "photonPersistentDisk", "portworxVolume", "azureDisk", "storageos", "projected", "scaleIO", "csi",
    "ephemeral", "image",
];

struct Volumes<'a> {
    /// Empty in a template.
    pod_name: &'a str,
    /// Old servers did not check where a token is written.
    any_token_path: bool,
    needs_image_reference: bool,
}

/// Checks the volumes, and returns the valid ones.
pub(super) fn check<'a>(spec: Field<'a>, owner: Owner<'a>) -> HashMap<&'a str, Kind> {
    let volumes = spec.get("volumes");
    let mut valid = HashMap::default();
    let claimed = match owner {
        Owner::StatefulSet(claims) => claim_templates(claims, &mut valid),
        _ => HashSet::default(),
    };
    let pod_name = if let Owner::Pod(metadata) = owner { metadata.text("name") } else { "" };
    let any_token_path =
        volumes.already_breaks(|old| tokens(old).for_each(|it| file_path(it.get("path"))));
    let needs_image_reference = needs_image_reference(volumes, owner);
    let rules = Volumes { pod_name, any_token_path, needs_image_reference };
    // A StatefulSet's claims come first, and replace the volumes of the same name.
    let own = volumes.items().filter(|volume| !claimed.contains(volume.get("name").text()));
    for (volume, index) in own.zip(claimed.len()..) {
        let volume = if claimed.is_empty() { volume } else { volume.unnamed().indexed(index) };
        let name = volume.get("name");
        let mut kind = Kind::Other;
        let is_valid = volume.passes(|volume| {
            kind = rules.source(volume);
            if valid.contains_key(name.required().format(formats::dns_label).text()) {
                name.error(Reason::Duplicate, "");
            }
        });
        if is_valid {
            valid.insert(name.text(), kind);
        }
    }
    if matches!(owner, Owner::Pod(_)) {
        of_pod(spec, pod_name);
    }
    valid
}

/// Before 1.37 a template could leave it to its controller, and one that has done so may go on.
fn needs_image_reference(volumes: Field<'_>, owner: Owner<'_>) -> bool {
    if !volumes.is_since(37) {
        return matches!(owner, Owner::Pod(_));
    }
    let mut live_images = volumes.previous().list().iter().filter_map(|volume| volume.get("image"));
    live_images.all(|image| image.get("reference").is_some())
}

/// Returns the names of all templates, and adds the good ones to `valid`.
fn claim_templates<'a>(claims: Field<'a>, valid: &mut HashMap<&'a str, Kind>) -> HashSet<&'a str> {
    let mut names = HashSet::default();
    for name in claims.items().map(|claim| claim.at(&["metadata", "name"])) {
        let volume = name.reported_as("spec.template.spec.volumes").indexed(names.len());
        if !names.insert(name.text()) {
            continue;
        }
        volume.suffixed("persistentVolumeClaim.claimName").required();
        if volume.suffixed("name").passes(|name| name.required().format(formats::dns_label)) {
            valid.insert(name.text(), Kind::Claim);
        }
    }
    names
}

fn of_pod(spec: Field<'_>, pod_name: &str) {
    let volumes = spec.get("volumes");
    let ephemeral = volumes.items().filter(|volume| volume.optional("ephemeral").is_some());
    let ephemeral: HashSet<_> = ephemeral.map(|volume| volume.get("name").text()).collect();
    for claim in volumes.items().filter_map(|volume| volume.optional("persistentVolumeClaim")) {
        let name = claim.get("claimName");
        let volume = name.text().strip_prefix(pod_name).and_then(|rest| rest.strip_prefix('-'));
        name.must(
            pod_name.is_empty() || !volume.is_some_and(|volume| ephemeral.contains(volume)),
            "this claim belongs to one of the pod's ephemeral volumes",
        );
    }
    if spec.optional("serviceAccountName").is_none() {
        for token in tokens(volumes) {
            token.forbidden("needs serviceAccountName");
        }
    }
}

fn tokens(volumes: Field<'_>) -> impl Iterator<Item = Field<'_>> {
    let projected = volumes.items().filter_map(|volume| volume.optional("projected"));
    let sources = projected.flat_map(|volume| volume.get("sources").items());
    sources.filter_map(|source| source.optional("serviceAccountToken"))
}

impl<'a> Volumes<'a> {
    fn source(&self, volume: Field<'a>) -> Kind {
        let rank = |key: &str| SOURCES.iter().position(|known| *known == key);
        let set = || volume.members().filter(|(key, _)| *key != "name" && rank(key).is_some());
        let Some((key, source)) = set().min_by_key(|(key, _)| rank(key)) else {
            return Kind::Other;
        };
        for (extra_key, extra) in set().filter(|(other, _)| *other != key) {
            // The server misspells these two.
            let name = match extra_key {
                "cephfs" => "cephFS",
                "downwardAPI" => "downwarAPI",
                name => name,
            };
            extra
                .renamed(name)
                .forbidden(format_args!("a volume has one source, and this one has {key}"));
        }
        if volume.get("iscsi").optional("initiatorName").is_some() {
            let length = volume.get("name").text().len()
                + volume.at(&["iscsi", "targetPortal"]).text().len();
            volume
                .get("name")
                .must(length < 64, "with iscsi.targetPortal, must be under 64 characters");
        }
        file_mode(source.get("defaultMode"));
        source.optional("defaultUser").into_iter().for_each(unix_id);
        match key {
            "emptyDir" => {
                if source.get("sizeLimit").amount() < 0 {
                    source.get("sizeLimit").forbidden("must not be negative");
                }
                let mode = source.get("mode");
                mode.must(
                    (0..=0o1777).contains(&mode.int()),
                    "must be between 0 and 01777 (octal)",
                );
                return Kind::EmptyDir;
            }
            "persistentVolumeClaim" => {
                source.get("claimName").required();
            }
            "ephemeral" => self.ephemeral(source, volume.get("name")),
            "secret" => source.requires(&["secretName"]).get("items").items().for_each(key_to_path),
            "configMap" => source.requires(&["name"]).get("items").items().for_each(key_to_path),
            "downwardAPI" => downward_files(source),
            "projected" => self.projected(source),
            "gitRepo" => {
                source.requires(&["repository"]).get("directory").format(descending_path);
            }
            "image" => {
                if self.needs_image_reference {
                    source.get("reference").required();
                }
                source.get("pullPolicy").in_enum(PULL_POLICY);
                return Kind::Image;
            }
            _ => storage(key, source),
        }
        if matches!(key, "persistentVolumeClaim" | "ephemeral") { Kind::Claim } else { Kind::Other }
    }

    fn ephemeral(&self, source: Field<'_>, name: Field<'_>) {
        let template = source.get("volumeClaimTemplate").required();
        metadata::of_claim_template(template.get("metadata"));
        for list in ["finalizers", "ownerReferences"] {
            template.at(&["metadata", list]).or_empty_list().not_allowed("cannot be set");
        }
        if template.is_set() {
            claim_spec(template.get("spec"));
        }
        if !self.pod_name.is_empty()
            && !name.text().is_empty()
            && let Err(rule) = formats::dns_subdomain(&format!("{}-{}", self.pod_name, name.text()))
        {
            name.invalid(format_args!("the claim is named after the pod and this volume: {rule}"));
        }
    }

    fn projected(&self, volume: Field<'a>) {
        let mut paths = HashSet::default();
        let mut unique = |path: Field<'a>| {
            if !path.text().is_empty() && !paths.insert(path.text()) {
                path.reported_on(volume).invalid("conflicting duplicate paths");
            }
        };
        for source in volume.get("sources").items() {
            for (key, projection) in source.members() {
                projection.optional("user").into_iter().for_each(unix_id);
                let items = projection.get("items").items();
                match key {
                    "secret" | "configMap" => {
                        projection.get("name").required();
                        items.clone().for_each(key_to_path);
                    }
                    "downwardAPI" => downward_files(projection),
                    "serviceAccountToken" => self.token(projection, volume),
                    "clusterTrustBundle" => {
                        certificates::trust_bundle(projection);
                        file_path(projection.get("path"));
                        unique(projection.get("path"));
                    }
                    "podCertificate" => {
                        certificates::pod_certificate(projection);
                        for path in certificates::CERTIFICATE_FILES
                            .into_iter()
                            .filter_map(|key| projection.optional(key))
                        {
                            file_path(path);
                            unique(path);
                        }
                    }
                    _ => {}
                }
                items.for_each(|item| unique(item.get("path")));
            }
            if source.map().len() > 1 {
                source.forbidden("each item of `sources` projects one thing");
            }
        }
    }

    fn token(&self, token: Field<'a>, volume: Field<'a>) {
        token.get("expirationSeconds").between(600, 1 << 32);
        let path = token.get("path").reported_on(volume).suffixed("path");
        if !self.any_token_path || path.value == Node::Str("") {
            file_path(path);
        }
    }
}

fn key_to_path(item: Field<'_>) {
    item.get("key").required();
    file_path(item.get("path"));
    file_mode(item.get("mode"));
    unix_id(item.get("user"));
}

/// The server reports each file on its volume.
fn downward_files(source: Field<'_>) {
    source.get("items").unnamed().items().map(Field::unnamed).for_each(downward_file);
}

fn downward_file(file: Field<'_>) {
    file_path(file.get("path"));
    file_mode(file.get("mode"));
    unix_id(file.get("user"));
    match (file.optional("fieldRef"), file.optional("resourceFieldRef")) {
        (Some(reference), other) => {
            env::field_ref(reference, &env::IN_VOLUMES);
            file.must(other.is_none(), "fieldRef and resourceFieldRef can not both be specified");
        }
        (None, Some(reference)) => env::resource_ref(reference, env::ContainerName::Required),
        (None, None) => file.missing("one of fieldRef and resourceFieldRef is required"),
    }
}

/// Names that start with two dots are the kubelet's own.
fn file_path(path: Field<'_>) {
    path.required()
        .format(descending_path)
        .must(!path.text().starts_with(".."), "must not start with '..'");
}

fn file_mode(mode: Field<'_>) {
    mode.must((0..=0o777).contains(&mode.int()), "must be between 0 and 0777 (octal)");
}
