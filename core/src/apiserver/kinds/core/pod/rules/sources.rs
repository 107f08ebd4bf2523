//! The volume sources that lie outside the cluster.

use crate::error::Reason;
use crate::validation::enums::core::{
    AZURE_DATA_DISK_CACHING_MODE, AZURE_DATA_DISK_KIND, HOST_PATH_TYPE,
};
use crate::validation::{Field, formats};

/// The members that each source must have.
const REQUIRED: &[(&str, &[&str])] = &[
    ("awsElasticBlockStore", &["volumeID"]),
    ("azureDisk", &["diskName", "diskURI"]),
    ("azureFile", &["secretName", "shareName"]),
    ("cephfs", &["monitors"]),
    ("cinder", &["volumeID"]),
    ("flexVolume", &["driver"]),
    ("gcePersistentDisk", &["pdName"]),
    ("glusterfs", &["endpoints", "path"]),
    ("hostPath", &["path"]),
    ("iscsi", &["targetPortal", "iqn"]),
    ("nfs", &["server", "path"]),
    ("photonPersistentDisk", &["pdID"]),
    ("portworxVolume", &["volumeID"]),
    ("quobyte", &["registry", "volume"]),
    ("rbd", &["monitors", "image"]),
    ("scaleIO", &["gateway", "system", "volumeName"]),
    ("storageos", &["volumeName"]),
    ("vsphereVolume", &["volumePath"]),
];

/// The source that a volume has under `key`.
pub(crate) fn storage(key: &str, source: Field<'_>) {
    let source = if key == "gcePersistentDisk" { source.renamed("persistentDisk") } else { source };
    if let Some((_, required)) = REQUIRED.iter().find(|(known, _)| *known == key) {
        source.requires(required);
    }
    if matches!(key, "cinder" | "storageos")
        && let Some(secret) = source.optional("secretRef")
    {
        secret.get("name").required();
    }
    match key {
        "awsElasticBlockStore" | "gcePersistentDisk" => {
            source.get("partition").between(0, 255);
        }
        "azureDisk" => azure_disk(source),
        "csi" => csi(source),
        "fc" => fibre_channel(source),
        "flexVolume" => {
            for (name, option) in source.get("options").entries() {
                option.holding(name).format(flex_option);
            }
        }
        "flocker" => {
            match source.count_set(&["datasetName", "datasetUUID"]) {
                0 => source.missing("one of datasetName and datasetUUID is required"),
                count => {
                    source.must(count == 1, "may not have both datasetName and datasetUUID");
                }
            }
            let name = source.get("datasetName");
            name.must(!name.text().contains('/'), "must not contain '/'");
        }
        "hostPath" if !source.get("path").text().is_empty() => {
            source.get("path").format(formats::no_backsteps);
            source.get("type").in_enum(HOST_PATH_TYPE);
        }
        "iscsi" => {
            source.get("iqn").unless_empty().format(iscsi_name);
            source.get("initiatorName").renamed("initiatorname").format(iscsi_name);
            source.get("lun").between(0, 255);
            if source.count_set(&["chapAuthDiscovery", "chapAuthSession"]) > 0 {
                source.get("secretRef").required();
            }
        }
        "nfs" => {
            let path = source.get("path");
            path.must(path.text().starts_with('/'), "must be an absolute path");
        }
        "quobyte" => match source.get("registry").unless_empty() {
            registry if registry.is_set() && source.get("tenant").text().len() > 64 => {
                source.get("tenant").missing("must be a UUID of at most 64 characters");
            }
            registry => {
                registry.format(hosts_and_ports);
            }
        },
        "storageos" => {
            source.get("volumeName").format(formats::dns_label);
            source.get("volumeNamespace").format(formats::dns_label);
        }
        _ => {}
    }
}

fn azure_disk(disk: Field<'_>) {
    disk.get("cachingMode").in_enum(AZURE_DATA_DISK_CACHING_MODE);
    let is_managed = disk.get("kind").in_enum(AZURE_DATA_DISK_KIND).text() == "Managed";
    let start = if is_managed { "/subscriptions/" } else { "https://" };
    if !disk.get("diskURI").text().starts_with(start) {
        disk.get("diskURI").error(Reason::NotSupported, format_args!("must start with {start}"));
    }
}

/// The name of a CSI or device driver.
pub(crate) fn driver_name(name: Field<'_>) {
    // Before 1.35 a missing name is called malformed too.
    let name = if name.is_since(35) { name.required() } else { name.required().or_empty() };
    name.max_bytes(63).format(|name| formats::dns_subdomain(&name.to_lowercase()));
}

fn csi(source: Field<'_>) {
    driver_name(source.get("driver"));
    if let Some(secret) = source.optional("nodePublishSecretRef") {
        secret.get("name").required();
        secret.unnamed().get("name").format(formats::dns_subdomain);
    }
}

fn fibre_channel(source: Field<'_>) {
    const RULE: &str = "must specify either targetWWNs or wwids, but not both";
    let names = source.get("targetWWNs");
    match source.count_set(&["targetWWNs", "wwids"]) {
        0 => names.missing(RULE),
        count => {
            names.must(count == 1, RULE);
        }
    }
    if names.is_set() {
        source.get("lun").required().between(0, 255);
    }
}

fn flex_option(name: &str) -> Result<(), &'static str> {
    let domain = format!(".{}", name.split('/').next().unwrap_or_default().to_lowercase());
    formats::expect(
        !domain.ends_with(".kubernetes.io") && !domain.ends_with(".k8s.io"),
        "kubernetes.io and k8s.io namespaces are reserved",
    )
}

/// As Go's `net.SplitHostPort` reads each, so either half may be empty.
fn hosts_and_ports(text: &str) -> Result<(), &'static str> {
    let is_pair = |pair: &str| {
        pair.rsplit_once(':').is_some_and(|(host, port)| {
            let bracketed = host.strip_prefix('[').and_then(|host| host.strip_suffix(']'));
            let has_bracket =
                [bracketed.unwrap_or(host), port].iter().any(|it| it.contains(['[', ']']));
            !has_bracket && (bracketed.is_some() || !host.contains(':'))
        })
    };
    formats::expect(text.split(',').all(is_pair), "must be host:port pairs separated by commas")
}

fn iscsi_name(text: &str) -> Result<(), &'static str> {
    // Upstream's patterns take any character for the dot.
    let has_digits = |count| {
        let digits = text.chars().skip(4);
        digits.clone().count() == count && digits.clone().all(|c| c.is_ascii_alphanumeric())
    };
    let is_valid = match text.get(..3) {
        Some("iqn") => ends_in_iqn(text),
        Some("eui") => has_digits(16),
        Some("naa") => has_digits(32),
        _ => false,
    };
    formats::expect(
        is_valid,
        "must be iqn.YYYY-MM.DOMAIN:NAME, or eui. with 16 or naa. with 32 digits",
    )
}

/// Upstream's pattern is anchored only at its end.
fn ends_in_iqn(text: &str) -> bool {
    let is_dated = |rest: &[u8]| {
        let fits = |(&byte, &shape): (&u8, &u8)| {
            if shape == b'0' { byte.is_ascii_digit() } else { byte == shape }
        };
        rest.iter().zip(b"iqn.0000-00.").all(fits)
    };
    let has_authority = |part: &str| {
        let mut words = part.rsplit(|c: char| !c.is_ascii_alphanumeric() && !"-.".contains(c));
        words.next().is_some_and(|word| word.as_bytes().windows(13).any(is_dated))
    };
    let tail = text.rsplit(|c: char| ",;*&$|".contains(c) || c.is_ascii_whitespace()).next();
    let mut tail = tail.unwrap_or_default().chars();
    // The name after the colon has at least one character.
    tail.next_back();
    tail.as_str().rsplit(':').skip(1).any(has_authority)
}
