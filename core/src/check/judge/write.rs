//! One apply of one manifest. It is a preview in which a refusal is an answer.

use super::Judge;
use super::replaced::is_argo_hook;
use crate::apiserver::at_version_of;
use crate::apiserver::stored::StoredForm;
use crate::check::{Before, Code, Finding, Object, Verdict, cures, path};
use crate::document::{Decoded, Map, Node};
use crate::error::{Conflict, Error, ErrorKind, FieldError, Reason};
use crate::fieldmanager::MANAGED_FIELDS;
use crate::path::Quoted;
use crate::preview::{Change, PreviewOptions, TreeReport, Via, WarningCode, conflicts};
use crate::schema::Absence;

pub(super) struct Prediction<'a> {
    pub(super) verdict: Verdict,
    pub(super) findings: Vec<Finding>,
    pub(super) changes: Vec<Change<Node<'a>>>,
    /// What would be stored, if that can be predicted.
    pub(super) object: Option<Map<'a>>,
    pub(super) exists: bool,
    pub(super) needs_write: bool,
}

impl Prediction<'_> {
    pub(super) fn refused(errors: impl IntoIterator<Item = FieldError>) -> Self {
        Self {
            verdict: Verdict::Refused,
            findings: errors.into_iter().map(Finding::of_error).collect(),
            changes: Vec::new(),
            object: None,
            exists: false,
            needs_write: false,
        }
    }
}

impl<'a> Judge<'a> {
    pub(super) fn predict(self, live: Option<Map<'a>>, manifest: Object<'a>) -> Prediction<'a> {
        let stopped = match self.plan.helm {
            Some(release) => self.stopped_by_helm(release, live, manifest.map),
            None => self.refusal_by_kubectl(manifest).map(|error| Prediction::refused([error])),
        };
        let prediction = stopped.unwrap_or_else(|| self.send(live, manifest.map));
        Prediction { exists: live.is_some(), ..prediction }
    }

    /// What kubectl refuses before it sends anything.
    fn refusal_by_kubectl(self, manifest: Object<'a>) -> Option<FieldError> {
        // Argo CD creates a hook, where it applies all else.
        if is_generated(manifest.map)
            && !is_argo_hook(manifest.map)
            && self.plan.deploy.before != Before::Unknown
        {
            let problem = "kubectl apply needs a name, and only `kubectl create` can generate one";
            let place = path(&["metadata", "generateName"]);
            let cure = Some("give it a name".to_owned());
            return Some(FieldError { cure, ..FieldError::at(place, Reason::Forbidden, problem) });
        }
        let wanted = self.plan.options.namespace?;
        let own = manifest.identity().namespace;
        // Helm's namespace is only a default.
        let manager =
            manifest.map.part(&["metadata", "labels"]).text("app.kubernetes.io/managed-by");
        let is_from_helm = manifest.origin.template.is_some() || manager == "Helm";
        if own.is_empty() || own == wanted || is_from_helm {
            return None;
        }
        let problem =
            format!("{}: kubectl is told to use the namespace {}", Quoted(own), Quoted(wanted));
        let place = path(&["metadata", "namespace"]);
        let cure = Some("leave out either this field or --namespace".to_owned());
        Some(FieldError { cure, ..FieldError::at(place, Reason::Invalid, &problem) })
    }

    fn send(self, live: Option<Map<'a>>, manifest: Map<'a>) -> Prediction<'a> {
        let schema = &self.cluster.schema;
        let version = manifest.text("apiVersion");
        match schema.absence(version, manifest.text("kind")) {
            Some(Absence::Certain { key, problem, cure }) => {
                return Prediction::refused([unknown_kind(manifest, key, &problem, cure)]);
            }
            Some(Absence::MayBeCustom { problem, near_miss }) => {
                return self.without_schema(live, manifest, problem, near_miss);
            }
            None => {}
        }
        let live = live.map(|live| self.as_read(live, version));
        let converted = live.map(|live| at_version_of(self.arena, schema, live, manifest.into()));
        if let Some(Err(error)) = converted {
            return self.unchecked(live, manifest, error.problem(), error.cure());
        }
        if self.plan.helm.is_some() {
            return self.send_by_helm(live, manifest);
        }
        let mut options = self.preview_options();
        if is_generated(manifest) {
            // Only a POST can generate a name, and of the two applies only this one sends a POST.
            options = PreviewOptions { via: Via::ClientSide, ..options };
        }
        self.preview(options, live, manifest.into())
    }

    pub(super) fn preview(
        self,
        options: PreviewOptions<'a>,
        live: Option<Map<'a>>,
        body: Node<'a>,
    ) -> Prediction<'a> {
        match options.run(self.arena, live.map(Node::Map), body) {
            Ok(report) => predicted(live, report, options.manager()),
            Err(error) => Prediction::refused(causes(&error)),
        }
    }

    /// A server reads a custom resource through today's definition, which the deploy may change.
    fn as_read(self, live: Map<'a>, wanted_version: &'a str) -> Map<'a> {
        let schema = &self.cluster.schema;
        let Ok(wanted) = schema.kind(wanted_version, live.text("kind")) else { return live };
        if !wanted.custom {
            return live;
        }
        let (kind, live) = match schema.kind_of(live) {
            Ok(kind) => (kind, live),
            Err(_) => (wanted, live.with(self.arena, "apiVersion", wanted_version)),
        };
        let form = StoredForm::new(self.arena, schema, kind);
        if kind.storage { form.decode(live) } else { form.without_defaults(live) }.unwrap_or(live)
    }
}

pub(super) fn is_generated(manifest: Map<'_>) -> bool {
    let metadata = manifest.part(&["metadata"]);
    metadata.text("name").is_empty() && !metadata.text("generateName").is_empty()
}

/// `key` is `apiVersion` or `kind`.
fn unknown_kind(manifest: Map<'_>, key: &str, problem: &str, cure: Option<String>) -> FieldError {
    if !manifest.text(key).is_empty() {
        let cure = cure.or(Some("correct the kind, or remove the object".to_owned()));
        return FieldError { cure, ..FieldError::at(path(&[key]), Reason::NotSupported, problem) };
    }
    let miswritten = manifest.iter().find(|it| it.key != key && it.key.eq_ignore_ascii_case(key));
    let cure = miswritten.map(|member| format!("write `{key}`, and not `{}`", member.key));
    FieldError { cure, ..FieldError::at(path(&[key]), Reason::Required, problem) }
}

fn predicted<'a>(
    live: Option<Map<'a>>,
    report: TreeReport<'a>,
    writer: Option<&str>,
) -> Prediction<'a> {
    // A server gives an object that has no owners to `before-first-apply`, but it is far more
    // likely that the dump hides them.
    let owners = live.and_then(|live| live.get_at(&MANAGED_FIELDS)?.as_list());
    let knows_owners = owners.is_some_and(|owners| !owners.is_empty());
    let verdict = match live {
        _ if report.needs_replace => Verdict::NeedsReplace,
        _ if !report.errors.is_empty() => Verdict::Refused,
        _ if !report.conflicts.is_empty() && knows_owners => Verdict::Refused,
        None => Verdict::Created,
        Some(_) if report.changed => Verdict::Changed,
        Some(_) => Verdict::Unchanged,
    };
    let of_conflict = |conflict: Conflict| {
        if !knows_owners {
            let problem =
                "the live object has no managedFields, so a conflict here cannot be ruled out";
            return Finding::warning(WarningCode::Unchecked, conflict.path, problem)
                .with_cure("dump it with `kubectl get --show-managed-fields`");
        }
        let advice = conflicts::explain(&conflict, writer);
        let finding = Finding::new(Code::Conflict, conflict.path, advice.problem);
        Finding {
            manager: conflict.manager,
            ..finding.with_cure(advice.cure.unwrap_or(cures::CONFLICT))
        }
    };
    let mut findings = Vec::from_iter(report.errors.into_iter().map(Finding::of_error));
    findings.extend(report.conflicts.into_iter().map(of_conflict));
    findings.extend(report.warnings.iter().map(Finding::of_warning));
    Prediction {
        verdict,
        findings,
        changes: report.changes,
        object: report.object.as_map(),
        exists: live.is_some(),
        needs_write: report.needs_write,
    }
}

/// A refusal that comes before validation has no causes, so it becomes one.
pub(super) fn causes(error: &Error) -> Vec<FieldError> {
    let reason = match error.kind() {
        _ if !error.causes().is_empty() => return error.causes().to_vec(),
        ErrorKind::UnknownField => Reason::NotSupported,
        ErrorKind::InvalidValue => Reason::TypeInvalid,
        ErrorKind::MissingMergeKey => Reason::Required,
        ErrorKind::Limit => Reason::TooLong,
        _ => Reason::Invalid,
    };
    vec![FieldError { message: error.problem().to_owned(), ..FieldError::of_error(error, reason) }]
}
