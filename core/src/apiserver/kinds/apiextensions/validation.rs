//! What a server refuses in a CustomResourceDefinition, apart from its schemas.
//!
//! It names fields after its internal type, where what all versions share sits directly in `spec`.

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::schemas;
use crate::apiserver::kinds::admissionregistration::webhook::client_config;
use crate::document::hash::HashSet;
use crate::document::{Decoded, Map, Node};
use crate::error::Reason;
use crate::validation::Field;
use crate::validation::formats::{dns_1035_label, dns_subdomain};
use crate::validation::url::Url;

const APPROVAL: &str = "api-approved.kubernetes.io";

pub(super) fn definition(crd: Field<'_>) {
    let spec = crd.get("spec");
    let group = spec.get("group").immutable();
    let names = spec.get("names");
    let expected = format!("{}.{}", names.get("plural").immutable().text(), group.text());
    for name in ["name", "generateName"].map(|key| crd.at(&["metadata", key])) {
        if !crd.is_update() && name.is_set() && name.text() != expected {
            name.invalid("must be spec.names.plural+\".\"+spec.group");
        }
    }
    if group.required().format(dns_subdomain).is_set() && !group.text().contains('.') {
        group.invalid("should be a domain with at least one dot");
    }
    spec.get("scope").required().one_of(&["Cluster", "Namespaced"]);
    for key in ["plural", "singular", "kind", "listKind"] {
        names.get(key).required();
    }
    name_formats(names);
    if is_established(crd) {
        spec.get("scope").immutable();
        names.get("kind").immutable();
    }
    let preserves = spec.get("preserveUnknownFields");
    if preserves.is_true() && preserves.old != Node::Bool(true) {
        preserves.invalid("is no longer supported; each version's schema can have x-kubernetes-preserve-unknown-fields");
    }
    versions(spec);
    schemas::validate(crd);
    conversion(crd);
    stored_versions(crd);
    approval(crd);
    status(crd);
}

pub(super) fn status(crd: Field<'_>) {
    name_formats(crd.at(&["status", "acceptedNames"]));
}

fn is_established(crd: Field<'_>) -> bool {
    let status = crd.old.get("status").and_then(Node::as_map).unwrap_or(Map::EMPTY);
    status
        .objects("conditions")
        .any(|it| it.text("type") == "Established" && it.text("status") == "True")
}

fn name_formats(names: Field<'_>) {
    let given = |key| Some(names.get(key)).filter(|name| !name.text().is_empty());
    let lists = ["shortNames", "categories"].into_iter().flat_map(|key| names.get(key).items());
    for name in ["plural", "singular"].into_iter().filter_map(given).chain(lists) {
        name.format(dns_1035_label);
    }
    for kind in ["kind", "listKind"].into_iter().filter_map(given) {
        kind.format(|kind| dns_1035_label(&kind.to_lowercase()));
    }
    if given("kind").is_some_and(|kind| kind.value == names.get("listKind").value) {
        names.get("listKind").invalid("kind and listKind may not be the same");
    }
}

/// A member of each version, or of the first alone, named `shared_name`, if all are equal.
pub(super) fn per_version<'a>(
    spec: Field<'a>,
    key: &'a str,
    shared_name: &'a str,
) -> Vec<(Field<'a>, Field<'a>)> {
    let mut all: Vec<_> =
        spec.get("versions").items().map(|version| (version, version.get(key))).collect();
    if let Some(&(version, first)) = all.first()
        && all.iter().all(|(_, other)| other.value == first.value)
    {
        all = vec![(version, first.reported_as(shared_name))];
    }
    all
}

fn versions(spec: Field<'_>) {
    let versions = spec.get("versions");
    let mut names = HashSet::default();
    for version in versions.items() {
        let name = version.get("name");
        name.holding(name.text()).format(dns_1035_label);
        if names.is_empty() && !name.text().is_empty() {
            name.reported_as("spec.version").format(dns_1035_label);
        }
        if !names.insert(name.text()) {
            name.reported_as("spec.versions").invalid("must contain unique version names");
        }
        if let Some(warning) = version.optional("deprecationWarning") {
            let text = warning.text();
            if !version.get("deprecated").is_true() {
                warning.invalid("can only be set for deprecated versions");
            } else if !(1..=256).contains(&text.len()) || text.contains(char::is_control) {
                warning.invalid("must have from 1 to 256 bytes, all printable");
            }
        }
    }
    let stored = versions.items().filter(|version| version.get("storage").is_true()).count();
    if stored != 1 {
        versions.holding(stored as i64).invalid("exactly one version must have `storage: true`");
    }
    for (_, subresources) in per_version(spec, "subresources", "spec.subresources") {
        subresources.optional("scale").into_iter().for_each(scale);
    }
    for (_, columns) in
        per_version(spec, "additionalPrinterColumns", "spec.additionalPrinterColumns")
    {
        columns.items().for_each(column);
    }
}

fn scale(scale: Field<'_>) {
    let under = |path: Field<'_>, roots: &[&str]| {
        if !path.text().is_empty() && !roots.iter().any(|root| path.text().starts_with(root)) {
            path.invalid(format_args!(
                "should be a json path that starts with {}",
                roots.join(" or ")
            ));
        }
    };
    under(scale.get("specReplicasPath").required(), &[".spec."]);
    under(scale.get("statusReplicasPath").required(), &[".status."]);
    under(scale.get("labelSelectorPath"), &[".spec.", ".status."]);
}

fn column(column: Field<'_>) {
    let among = |field: Field<'_>, choices: &str| {
        if field.is_set() && !choices.split(',').any(|choice| choice == field.text()) {
            field.invalid(format_args!("must be one of {choices}"));
        }
    };
    column.get("name").required();
    among(column.get("type").required(), "boolean,date,integer,number,string");
    among(column.get("format"), "byte,date,date-time,double,float,int32,int64,password");
    let path = column.get("jsonPath").renamed("JSONPath").required();
    if path.is_set() && !path.text().starts_with('.') {
        path.invalid("must start with a dot");
    }
}

fn conversion(crd: Field<'_>) {
    let Some(conversion) = crd.get("spec").optional("conversion") else { return };
    let strategy = conversion.get("strategy");
    strategy.required().one_of(&["None", "Webhook"]);
    if strategy.text() != "None" && crd.at(&["spec", "preserveUnknownFields"]).is_true() {
        strategy.invalid("must be None while unknown fields are preserved");
    }
    let webhook = conversion.get("webhook").unnamed();
    let client = webhook.get("clientConfig").renamed("webhookClientConfig");
    let reviews = webhook.get("conversionReviewVersions");
    if strategy.text() != "Webhook" {
        let given = [(client, client.is_set()), (reviews, !reviews.list().is_empty())];
        for (field, _) in given.into_iter().filter(|(_, is_set)| *is_set) {
            field.forbidden("is only for the strategy Webhook");
        }
        return;
    }
    client_config(client);
    let bundle = client.get("caBundle");
    if is_established(crd)
        && !may_hold_certificates(bundle.value)
        && may_hold_certificates(bundle.old)
    {
        bundle.invalid("holds no certificate in PEM form");
    }
    let mut seen = HashSet::default();
    for review in reviews.required().items() {
        if !seen.insert(review.format(dns_1035_label).text()) {
            review.invalid("duplicate version");
        }
    }
    let is_usable = |list: &[Node<'_>]| {
        list.is_empty() || list.iter().any(|it| matches!(it, Node::Str("v1" | "v1beta1")))
    };
    if !is_usable(reviews.list()) && is_usable(reviews.holding(reviews.old).list()) {
        reviews.invalid("must include at least one of v1, v1beta1");
    }
}

fn may_hold_certificates(bundle: Node<'_>) -> bool {
    let bytes = STANDARD.decode(bundle.as_str().unwrap_or("")).unwrap_or_default();
    bytes.is_empty() || String::from_utf8_lossy(&bytes).contains("-----BEGIN CERTIFICATE-----")
}

fn stored_versions(crd: Field<'_>) {
    let stored = crd.at(&["status", "storedVersions"]);
    if stored.list().is_empty() {
        return stored.invalid("must have at least one stored version");
    }
    let versions = crd.at(&["spec", "versions"]).items();
    let known: HashSet<_> = versions.clone().map(|version| version.get("name").text()).collect();
    let mut listed = HashSet::default();
    for name in stored.items().collect::<Vec<_>>().into_iter().rev() {
        if listed.insert(name.text()) && !known.contains(name.text()) {
            name.invalid("objects may still be stored in this version, so spec.versions must keep it while it is listed here");
        }
    }
    for name in versions.filter(|it| it.get("storage").is_true()).map(|it| it.get("name").text()) {
        if !listed.remove(name) {
            stored.invalid(format_args!("must have the storage version {name}"));
        }
    }
}

/// Groups of the Kubernetes project need a link to their review.
fn approval(crd: Field<'_>) {
    let group = format!(".{}", crd.at(&["spec", "group"]).text());
    let problem = |annotation: Node<'_>| match annotation.as_str().unwrap_or("") {
        "" => Some(Reason::Required),
        text if text.starts_with("unapproved") => None,
        text => {
            let url = Url::parse(text).filter(|url| !url.scheme.is_empty() && !url.host.is_empty());
            url.is_none().then_some(Reason::Invalid)
        }
    };
    let annotation = crd.at(&["metadata", "annotations"]).key(APPROVAL);
    if let Some(reason) = problem(annotation.value)
        && (group.ends_with(".k8s.io") || group.ends_with(".kubernetes.io"))
        && !(crd.is_update() && problem(annotation.old) == Some(reason))
    {
        annotation.error(reason, "a group of the Kubernetes project needs the URL of its review here, or a text that starts with \"unapproved\"");
    }
}
