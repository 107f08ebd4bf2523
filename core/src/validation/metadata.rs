//! The rules for `metadata`, which every kind shares.

use super::Field;
use super::formats::{self, Format};
use crate::document::hash::HashSet;
use crate::document::{Decoded, Map, Member};
use crate::error::Reason;

/// A server's limit on [`annotation_bytes`].
pub(crate) const MAX_ANNOTATION_BYTES: usize = 256 << 10;

pub(crate) fn annotation_bytes(annotations: Map<'_>) -> usize {
    let size = |Member { key, value }: Member<'_>| key.len() + value.as_str().map_or(0, str::len);
    annotations.into_iter().map(size).sum()
}

/// The metadata of the object that is written.
pub(crate) fn object_meta(metadata: Field<'_>, name_format: Format, prefix_format: Format) {
    identity(metadata);
    if metadata.is_update() {
        no_new_finalizers(metadata);
    }
    generate_name(metadata, prefix_format);
    // A live object's name is proof that a server takes it.
    if !metadata.is_update() {
        names(metadata, name_format);
    }
    contents(metadata);
}

/// The metadata of a resource inside a custom resource, which needs no name.
pub(crate) fn embedded_meta(metadata: Field<'_>) {
    generate_name(metadata, formats::path_segment);
    names(metadata, formats::path_segment);
    contents(metadata);
}

fn contents(metadata: Field<'_>) {
    labels(metadata.get("labels"));
    annotations(metadata.get("annotations"));
    owner_references(metadata.get("ownerReferences"));
    finalizers(metadata.get("finalizers"));
}

fn generate_name(metadata: Field<'_>, format: Format) {
    if let Some(prefix) = metadata.optional("generateName") {
        name_prefix(prefix, format);
    }
}

fn names(metadata: Field<'_>, format: Format) {
    metadata.get("name").format(format);
    metadata.get("namespace").format(formats::dns_label);
    metadata.get("generation").at_least(0);
}

/// The start of a name. It may end in a dash, as the rest follows.
pub(crate) fn name_prefix(prefix: Field<'_>, format: Format) {
    let text = prefix.text();
    // For DNS names, `maskTrailingDash` hides the byte before the dash too.
    let masked = text.strip_suffix('-').and_then(|start| start.get(..start.len().checked_sub(1)?));
    let is_dns = format("A_").is_err();
    let whole = match masked {
        Some(start) if is_dns => format!("{start}a"),
        // Dots alone are no path segment, but they may start one.
        _ if !is_dns => format!("{text}a"),
        _ => text.to_owned(),
    };
    if let Err(rule) = format(&whole) {
        prefix.invalid(rule);
    }
}

/// Most built-in kinds want a domain in each finalizer that is not Kubernetes' own.
pub(crate) fn standard_finalizer(finalizer: Field<'_>) {
    finalizer.must(
        is_standard_finalizer(finalizer.text()),
        "a finalizer that is not Kubernetes' own needs a domain, as in example.com/cleanup",
    );
}

/// Whether it has a domain, or is Kubernetes' own.
pub(crate) fn is_standard_finalizer(name: &str) -> bool {
    name.contains('/') || matches!(name, "kubernetes" | "orphan" | "foregroundDeletion")
}

/// The metadata in the template of a claim, which holds only labels and annotations.
pub(crate) fn of_claim_template(metadata: Field<'_>) {
    for (key, field) in metadata.members() {
        match key {
            "labels" => labels(field),
            "annotations" => annotations(field),
            // The server lowers only the first letter of the Go field's name.
            "uid" => field.renamed("uID").forbidden("cannot be set"),
            _ => field.not_allowed("cannot be set"),
        }
    }
}

/// An object has a name, and an update leaves alone what only a server sets.
pub(crate) fn identity(metadata: Field<'_>) {
    if !metadata.is_update() && metadata.get("name").text().is_empty() {
        metadata.get("name").missing("name or generateName is required");
    }
    for key in ["uid", "deletionTimestamp", "deletionGracePeriodSeconds"] {
        if metadata.get(key).is_changed() {
            metadata.get(key).invalid("field is immutable");
        }
    }
}

fn no_new_finalizers(metadata: Field<'_>) {
    let old = metadata.old.as_map().unwrap_or(Map::EMPTY);
    if old.get("deletionTimestamp").is_none() {
        return;
    }
    let held: HashSet<_> =
        old.items("finalizers").iter().filter_map(|name| name.as_str()).collect();
    for added in metadata.get("finalizers").items().filter(|name| !held.contains(name.text())) {
        let name = added.shown(added.value);
        // Controllers look for these words.
        added.unnamed().forbidden(format_args!("no new finalizers can be added if the object is being deleted, found new finalizer {name}"
        ));
    }
}

pub(crate) fn labels(labels: Field<'_>) {
    let is_faulty = |it: &Member<'_>| {
        let value = it.value.as_str().unwrap_or_default();
        formats::qualified_name(it.key).and(formats::label_value(value)).is_err()
    };
    for (key, label) in labels.members_if(is_faulty) {
        label.unnamed().format(formats::label_value).holding(key).format(formats::qualified_name);
    }
}

pub(crate) fn annotations(annotations: Field<'_>) {
    for (key, annotation) in annotations.members_if(|it| formats::qualified_name(it.key).is_err()) {
        if let Err(rule) = formats::qualified_name(&key.to_lowercase()) {
            annotation.unnamed().holding(key).invalid(rule);
        }
    }
    if annotation_bytes(annotations.map()) > MAX_ANNOTATION_BYTES {
        let detail = format_args!("may not be more than {MAX_ANNOTATION_BYTES} bytes");
        annotations.error(Reason::TooLong, detail);
    }
}

fn owner_references(references: Field<'_>) {
    let is_indexed = references.is_since(37);
    for owner in references.items().map(|it| if is_indexed { it } else { it.unnamed() }) {
        let api_version = owner.get("apiVersion");
        if is_indexed && api_version.text().is_empty() {
            api_version.missing("must not be empty");
        } else if api_version.text().matches('/').count() > 1
            || api_version.text().rsplit('/').next() == Some("")
        {
            api_version.invalid("version must not be empty");
        }
        for key in ["kind", "name", "uid"] {
            if owner.get(key).text().is_empty() {
                let reason = if is_indexed { Reason::Required } else { Reason::Invalid };
                owner.get(key).error(reason, "must not be empty");
            }
        }
        if (api_version.text(), owner.get("kind").text()) == ("v1", "Event") {
            owner.invalid("an Event is disallowed from being an owner");
        }
    }
    for extra in references.items().filter(|owner| owner.get("controller").is_true()).skip(1) {
        extra.unnamed().invalid("only one reference can have controller set to true");
    }
}

fn finalizers(finalizers: Field<'_>) {
    for finalizer in finalizers.items() {
        finalizer.unnamed().format(formats::qualified_name);
    }
    if ["orphan", "foregroundDeletion"].iter().all(|&name| finalizers.list().contains(&name.into()))
    {
        finalizers.invalid("finalizer orphan and foregroundDeletion cannot be both set");
    }
}
