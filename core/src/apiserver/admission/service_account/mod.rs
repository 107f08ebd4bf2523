//! ServiceAccount: a new Pod runs as an account, and gets its token and its pull secrets.

mod secrets;
mod token;

use super::kinds::{POD, SERVICE_ACCOUNT};
use super::places::in_spec;
use super::{Admission, AdmissionOperation, Presence};
use crate::document::{Decoded, Map, Node};
use crate::error::Result;
use crate::path::{Printable, Quoted};

const MIRROR_ANNOTATION: [&str; 3] = ["metadata", "annotations", "kubernetes.io/config.mirror"];
const AUTOMOUNT: &str = "automountServiceAccountToken";

pub(super) fn mutate(admission: &mut Admission<'_>) -> Result<()> {
    if !admission.creates(POD) {
        return Ok(());
    }
    if is_mirror(admission.object) {
        return check_mirror(admission);
    }
    let arena = admission.arena;
    let mut spec = admission.object.part(&["spec"]);
    if spec.text("serviceAccountName").is_empty() {
        spec = spec.with(arena, "serviceAccountName", "default");
        spec = spec.with(arena, "serviceAccount", "default");
        admission.object = admission.object.with(arena, "spec", spec);
    }
    let account = account_of(admission)?;
    // An account that is not known may have said no.
    let by_account = account.map(|it| it.get(AUTOMOUNT) != Some(Node::Bool(false)));
    if spec.get(AUTOMOUNT).and_then(Node::as_bool).or(by_account) == Some(true) {
        spec = token::mounted(arena, spec, || admission.environment.name_suffix());
    }
    let pull_secrets = account.and_then(|it| it.get("imagePullSecrets"));
    if let Some(pull_secrets) = pull_secrets.filter(|_| spec.items("imagePullSecrets").is_empty()) {
        spec = spec.with(arena, "imagePullSecrets", pull_secrets);
    }
    admission.object = admission.object.with(arena, "spec", spec);
    // A server checks these in both stages, so this refusal comes before those of validation.
    account.map_or(Ok(()), |account| secrets::check_mountable(admission, account))
}

pub(super) fn validate(admission: &mut Admission<'_>) -> Result<()> {
    let adds_ephemeral = admission.operation == AdmissionOperation::Update
        && admission.subresource == "ephemeralcontainers";
    if admission.creates(POD) && is_mirror(admission.object) {
        return check_mirror(admission);
    }
    if !admission.creates(POD) && !adds_ephemeral {
        return Ok(());
    }
    account_of(admission)?.map_or(Ok(()), |account| secrets::check_mountable(admission, account))
}

/// `None` when it is unknown.
fn account_of<'a>(admission: &mut Admission<'a>) -> Result<Option<Map<'a>>> {
    let name = admission.object.part(&["spec"]).text("serviceAccountName");
    let why = match admission.get(SERVICE_ACCOUNT, admission.namespace, name) {
        Presence::Found(account) => return Ok(Some(account)),
        Presence::Unknown => return Ok(None),
        Presence::Absent if name.is_empty() => "the Pod names no service account".to_owned(),
        Presence::Absent => format!(
            "error looking up service account {}/{}: serviceaccount {} not found",
            Printable(admission.namespace),
            Printable(name),
            Quoted(name),
        ),
    };
    Err(admission.forbidden(in_spec(&["serviceAccountName"]), why))
}

/// A mirror Pod stands for one that a kubelet runs from a file, with no access to the API.
fn is_mirror(pod: Map<'_>) -> bool {
    pod.get_at(&MIRROR_ANNOTATION).is_some()
}

fn check_mirror(admission: &Admission<'_>) -> Result<()> {
    let spec = admission.object.part(&["spec"]);
    let mut sources =
        spec.objects("volumes").flat_map(|it| it.part(&["projected"]).objects("sources"));
    let (path, what) = if !spec.text("serviceAccountName").is_empty() {
        (in_spec(&["serviceAccountName"]), "a service account")
    } else if secrets::names_any(spec) {
        (in_spec(&[]), "a Secret")
    } else if sources.any(|source| source.get("serviceAccountToken").is_some()) {
        (in_spec(&["volumes"]), "a projected token")
    } else {
        return Ok(());
    };
    Err(admission.forbidden(path, format_args!("a mirror Pod cannot use {what}")))
}
