//! The Secrets that a Pod names, which its account may restrict.

use crate::apiserver::admission::Admission;
use crate::apiserver::admission::places::{CONTAINER_LISTS, in_item, in_spec};
use crate::apiserver::refusal::{Code, Refusal};
use crate::document::hash::HashSet;
use crate::document::{Decoded, Map};
use crate::error::{Error, ErrorKind, Result};
use crate::path::{Path, Quoted};

const ENFORCE_ANNOTATION: &str = "kubernetes.io/enforce-mountable-secrets";
/// What Go reads as true.
const TRUE: [&str; 6] = ["1", "t", "T", "true", "True", "TRUE"];

/// An account with the annotation lets its Pods use only the Secrets that it lists.
pub(super) fn check_mountable(admission: &Admission<'_>, account: Map<'_>) -> Result<()> {
    if !TRUE.contains(&account.part(&["metadata", "annotations"]).text(ENFORCE_ANNOTATION)) {
        return Ok(());
    }
    let Some((path, secret)) = first_unlisted(admission, account) else { return Ok(()) };
    let account = Quoted(account.part(&["metadata"]).text("name"));
    let why = format!(
        "the service account {account} allows only the Secrets that it lists, and not {}",
        Quoted(secret)
    );
    if admission.subresource == "ephemeralcontainers" {
        // Here a server passes the error on without a class.
        return Err(Error::new(ErrorKind::Rejected, why).answered(Code::Internal).at(path));
    }
    Err(admission.forbidden(path, why))
}

fn first_unlisted<'a>(admission: &Admission<'a>, account: Map<'_>) -> Option<(Path, &'a str)> {
    let listed = |key| account.objects(key).map(|it| it.text("name")).collect::<HashSet<_>>();
    let mountable = listed("secrets");
    let spec = admission.object.part(&["spec"]);
    let in_containers = |list| {
        spec.objects(list).find_map(|container| {
            let secret = in_environment(container).find(|name| !mountable.contains(name))?;
            Some((in_item(list, container, &[]), secret))
        })
    };
    if admission.subresource == "ephemeralcontainers" {
        return in_containers("ephemeralContainers");
    }
    let in_volumes = spec.objects("volumes").find_map(|volume| {
        let secret = volume.get_map("secret")?.text("secretName");
        (!mountable.contains(secret)).then(|| (in_item("volumes", volume, &["secret"]), secret))
    });
    in_volumes.or_else(|| CONTAINER_LISTS.into_iter().find_map(in_containers)).or_else(|| {
        let pullable = listed("imagePullSecrets");
        let mut names = spec.objects("imagePullSecrets").map(|it| it.text("name"));
        names
            .find(|name| !pullable.contains(name))
            .map(|name| (in_spec(&["imagePullSecrets"]), name))
    })
}

fn in_environment(container: Map<'_>) -> impl Iterator<Item = &str> {
    let keys =
        container.objects("env").filter_map(|it| it.part(&["valueFrom"]).get_map("secretKeyRef"));
    let whole = container.objects("envFrom").filter_map(|it| it.get_map("secretRef"));
    keys.chain(whole).map(|reference| reference.text("name"))
}

/// Whether a Pod names a Secret anywhere.
pub(super) fn names_any(spec: Map<'_>) -> bool {
    let containers = CONTAINER_LISTS.into_iter().flat_map(|list| spec.objects(list));
    let pulled = spec.objects("imagePullSecrets").map(|it| it.text("name"));
    let sources = spec.objects("volumes").flatten().filter_map(|source| source.value.as_map());
    let mounted = sources.flat_map(|source| {
        let references = ["secretRef", "nodePublishSecretRef"].map(|key| source.part(&[key]));
        let projected = source.objects("sources").map(|it| it.part(&["secret"]));
        let names = references.into_iter().chain(projected).map(|it| it.text("name"));
        names.chain([source.text("secretName")])
    });
    containers.flat_map(in_environment).chain(pulled).chain(mounted).any(|name| !name.is_empty())
}
