//! What a server refuses in a Pod or a pod template.

mod annotations;
mod certificates;
mod containers;
mod device_status;
mod env;
mod mounts;
mod network;
mod probes;
mod resources;
mod restart;
mod scheduling;
mod security;
mod sources;
mod status;
mod subresources;
mod update;
mod volumes;
mod windows;

pub(super) use self::annotations::{POD_SECCOMP, SECCOMP};
pub(crate) use self::resources::overhead;
pub(crate) use self::scheduling::tolerations;
pub(super) use self::scheduling::{PREFERRED, REQUIRED};
pub(crate) use self::sources::{driver_name, storage};
pub(super) use self::status::pod_status;
pub(super) use self::subresources::{ephemeral_containers, resize};
use crate::document::hash::{HashMap, HashSet};
use crate::document::{Map, Node};
use crate::validation::enums::core::{DNS_POLICY, PREEMPTION_POLICY, RESTART_POLICY};
use crate::validation::selectors::LabelValues;
use crate::validation::{Field, formats, metadata, selectors};

/// Whose pod spec it is.
#[derive(Clone, Copy)]
enum Owner<'a> {
    /// With the Pod's metadata.
    Pod(Map<'a>),
    Template,
    /// With the StatefulSet's claim templates, each of which is a volume too.
    StatefulSet(Field<'a>),
}

/// What the rules for a container know about its pod.
struct Pod<'a> {
    spec: Field<'a>,
    /// The volumes that are valid. A mount of any other is not found.
    volumes: HashMap<&'a str, volumes::Kind>,
    claims: HashSet<&'a str>,
    /// What the name of an environment variable must look like.
    variable_name: formats::Format,

    huge_pages: resources::HugePages,
}

pub(super) fn pod(pod: Field<'_>) {
    let metadata = pod.get("metadata");
    let spec = pod.get("spec");
    metadata_and_spec(pod);
    if pod.is_update() {
        annotations::update(metadata.get("annotations"));
        return update::check(spec);
    }
    annotations::match_fields(metadata.get("annotations"), spec);
    spec.get("ephemeralContainers").not_allowed("cannot be set on create");
    if spec.optional("schedulingGates").is_some() {
        spec.get("nodeName").not_allowed("cannot be set until all schedulingGates are cleared");
    }
}

/// What every write to a Pod's spec is held to.
fn metadata_and_spec(pod: Field<'_>) {
    let metadata = pod.get("metadata");
    let spec = pod.get("spec");
    annotations::check(metadata.get("annotations"), spec);
    pod_spec(spec, Owner::Pod(metadata.map()));
    for image in all_containers(spec).filter_map(|container| container.optional("image")) {
        let is_trimmed = image.text().trim() == image.text();
        image.must(is_trimmed, "must not have leading or trailing whitespace");
    }
}

pub(crate) fn template(template: Field<'_>) {
    template_metadata(template);
    template_spec(template, Owner::Template);
}

/// The labels and annotations, which the server names as if there were no `metadata`.
pub(crate) fn template_metadata(template: Field<'_>) {
    let own = template.get("metadata").unnamed();
    metadata::labels(own.get("labels"));
    if let Some(annotations) = own.optional("annotations") {
        metadata::annotations(annotations);
        annotations::check(annotations, template.get("spec"));
    }
}

/// All of a StatefulSet's template but its [metadata](template_metadata).
pub(crate) fn stateful_template_spec<'a>(template: Field<'a>, claims: Field<'a>) {
    template_spec(template, Owner::StatefulSet(claims));
}

fn template_spec<'a>(template: Field<'a>, owner: Owner<'a>) {
    let spec = template.get("spec");
    pod_spec(spec, owner);
    annotations::match_fields(template.at(&["metadata", "annotations"]), spec);
    spec.get("ephemeralContainers").not_allowed("ephemeral containers not allowed in pod template");
}

/// What a controller that keeps its pods running asks of their spec.
pub(crate) fn runs_forever(spec: Field<'_>) {
    spec.get("restartPolicy").or_empty().one_of(&["Always"]);
    let kind = &spec.context().kind.name;
    spec.get("activeDeadlineSeconds").not_allowed(format_args!("is not supported in a {kind}"));
}

/// Refuses a template whose labels its controller's selector does not select.
pub(crate) fn must_be_selected(template: Field<'_>, is_selected: bool) {
    let labels = template.at(&["metadata", "labels"]);
    labels.must(is_selected, "`selector` does not match template `labels`");
}

/// A controller's selector, which may hold bad values if the live one or the live template's do.
pub(crate) fn ratcheted_selector(selector: Field<'_>, template: Field<'_>) {
    let of_template = scheduling::selectors_of(template.at(&["spec", "affinity"]).previous());
    selectors::label_selector_with(
        selector,
        LabelValues::given_live(of_template.chain([selector.old])),
    );
}

fn pod_spec<'a>(spec: Field<'a>, owner: Owner<'a>) {
    containers::check(&Pod {
        spec,
        volumes: volumes::check(spec, owner),
        claims: resources::pod_claims(spec.get("resourceClaims"), owner),
        variable_name: env::name_format(spec),

        huge_pages: resources::HugePages::allowed_in(spec),
    });
    security::pod(spec);
    windows::host_processes(spec);
    network::check(spec, owner);
    for (key, field) in spec.members() {
        match key {
            "restartPolicy" => {
                field.in_enum(RESTART_POLICY);
            }
            "dnsPolicy" => {
                field.in_enum(DNS_POLICY);
            }
            "preemptionPolicy" => {
                field.required().in_enum(PREEMPTION_POLICY);
            }
            "activeDeadlineSeconds" => {
                field.between(1, i32::MAX.into());
            }
            "serviceAccountName" | "nodeName" | "priorityClassName" | "runtimeClassName" => {
                field.format(formats::dns_subdomain);
            }
            // A StatefulSet's controller overwrites both.
            "hostname" | "subdomain" if !matches!(owner, Owner::StatefulSet(_)) => {
                field.format(formats::dns_label);
            }
            "nodeSelector" => metadata::labels(field),
            "affinity" => scheduling::affinity(field),
            "tolerations" => tolerations(field),
            "topologySpreadConstraints" => scheduling::spread(field),
            "schedulingGates" => scheduling::gates(field),
            "schedulingGroup" => {
                field.get("podGroupName").or_empty().format(formats::dns_subdomain);
            }
            "readinessGates" => field.items().for_each(|gate| {
                gate.get("conditionType").or_empty().format(formats::qualified_name);
            }),
            "os" => windows::os(field, spec),
            _ => {}
        }
    }
}

pub(super) fn all_containers(spec: Field<'_>) -> impl Iterator<Item = Field<'_>> {
    let lists = ["initContainers", "containers", "ephemeralContainers"];
    lists.into_iter().filter_map(move |list| spec.optional(list)).flat_map(Field::items)
}

/// The texts under one key of a list's items.
fn texts_of<'a>(items: &[Node<'a>], key: &str) -> HashSet<&'a str> {
    items.iter().map(|item| item.get(key).and_then(Node::as_str).unwrap_or_default()).collect()
}

pub(super) fn os_name(spec: Field<'_>) -> &str {
    spec.map().get_at(&["os", "name"]).and_then(Node::as_str).unwrap_or_default()
}

/// A path inside a volume.
fn descending_path(text: &str) -> Result<(), &'static str> {
    formats::expect(!text.starts_with('/'), "must be a relative path")?;
    formats::no_backsteps(text)
}
