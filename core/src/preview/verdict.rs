//! What becomes of one manifest of a deploy. It is a preview in which a refusal is an answer.

use super::cursor::{Cursor, Sides};
use super::{PreviewOptions, Report, TreeReport, Via, Warning, WarningCode, changes, secret};
use crate::apiserver::at_version_of;
use crate::apiserver::last_applied::LAST_APPLIED;
use crate::apiserver::stored::StoredForm;
use crate::document::limits::ResultBudget;
use crate::document::{Arena, Decoded, Map, Node};
use crate::error::{Error, ErrorKind, FieldError, Reason, Result};
use crate::fieldmanager::MANAGED_FIELDS;
use crate::kubectl::ClientSideOptions;
use crate::patch::{PatchOptions, PatchType};
use crate::path::{Path, Segment};
use crate::schema::{Absence, Schema};

pub(crate) struct Verdict<'a> {
    /// `created`, `changed`, `unchanged`, `refused`, `needs-replace` or `unchecked`.
    pub(crate) name: &'static str,
    pub(crate) report: TreeReport<'a>,
    /// Why a client-side apply would be refused, of an object that is only judged as a create.
    pub(crate) too_large_to_apply: Option<Error>,
}

#[derive(Clone, Copy)]
pub(crate) struct Deploy<'a> {
    pub(crate) arena: &'a Arena,
    pub(crate) schema: &'a Schema,
    /// Its `via` is one of kubectl's two applies.
    pub(crate) options: PreviewOptions<'a>,
    /// Nothing is known of the cluster, so what only `kubectl create` can send passes too.
    pub(crate) is_create: bool,
}

impl<'a> Deploy<'a> {
    pub(crate) fn verdict(self, live: Option<Map<'a>>, manifest: Map<'a>) -> Verdict<'a> {
        let (version, kind) = (manifest.text("apiVersion"), manifest.text("kind"));
        match self.schema.absence(version, kind) {
            Some(Absence::Certain(key, problem)) => {
                let reason = if manifest.text(key).is_empty() {
                    Reason::Required
                } else {
                    Reason::NotSupported
                };
                return refused(vec![FieldError::at(path(&[key]), reason, &problem)]);
            }
            Some(Absence::MayBeCustom(problem)) => return self.unchecked(live, manifest, problem),
            None => {}
        }
        let live = live.map(|live| self.as_read(live, version));
        if let Some(Err(error)) =
            live.map(|live| at_version_of(self.arena, self.schema, live, manifest.into()))
        {
            return self.unchecked(live, manifest, error.problem().to_owned());
        }
        let metadata = manifest.part(&["metadata"]);
        let is_generated =
            metadata.text("name").is_empty() && !metadata.text("generateName").is_empty();
        let via = match (is_generated, self.is_create) {
            (false, _) => self.options.via,
            // Only a POST can generate a name, and of the two applies only this one sends a POST.
            (true, true) => Via::ClientSide,
            (true, false) => {
                let problem = "kubectl apply needs a name; only `kubectl create` can generate one";
                let place = path(&["metadata", "generateName"]);
                return refused(vec![FieldError::at(place, Reason::Forbidden, problem)]);
            }
        };
        let preview = |via| {
            PreviewOptions { via, ..self.options }.run(
                self.arena,
                live.map(Node::Map),
                manifest.into(),
            )
        };
        let (report, too_large_to_apply) = match preview(via) {
            Err(error) if self.is_create && is_past_annotation_limit(&error) => {
                (preview(Via::KubectlServerSide), Some(error))
            }
            report => (report, None),
        };
        match report {
            Ok(report) => Verdict { too_large_to_apply, ..judged(live, report) },
            Err(error) => refused(causes(&error)),
        }
    }

    /// A server reads a custom resource through today's definition, which the deploy may change.
    fn as_read(self, live: Map<'a>, wanted_version: &'a str) -> Map<'a> {
        let Self { arena, schema, .. } = self;
        let Ok(wanted) = schema.kind(wanted_version, live.text("kind")) else { return live };
        if !wanted.custom {
            return live;
        }
        let (kind, live) = match schema.kind_of(live) {
            Ok(kind) => (kind, live),
            Err(_) => (wanted, live.with(arena, "apiVersion", wanted_version)),
        };
        let form = StoredForm::new(arena, schema, kind);
        if kind.storage { form.decode(live) } else { form.without_defaults(live) }.unwrap_or(live)
    }

    /// With no schema, only the merge patch of a client-side apply can tell what would change.
    fn unchecked(self, live: Option<Map<'a>>, manifest: Map<'a>, problem: String) -> Verdict<'a> {
        let mut report = self.merged(live, manifest).unwrap_or_else(|_| blank());
        report.warnings.push(Warning {
            code: WarningCode::Unchecked,
            path: path(&["kind"]),
            message: problem,
        });
        Verdict { name: "unchecked", report, too_large_to_apply: None }
    }

    fn merged(self, live: Option<Map<'a>>, manifest: Map<'a>) -> Result<TreeReport<'a>> {
        let Self { arena, schema, options, .. } = self;
        let mut after = manifest;
        let live = live.map(|live| live.with(arena, "apiVersion", manifest.text("apiVersion")));
        if let Some(live) = live {
            let kubectl = ClientSideOptions { schema: Some(schema), ..Default::default() };
            // A manifest may be too large for kubectl's annotation, and is then its own patch.
            let plan = kubectl.plan(arena, Some(live.into()), manifest.into()).ok();
            let patch = plan.and_then(|plan| plan.patch).unwrap_or(manifest.into());
            let merged =
                PatchOptions::of_type(PatchType::Merge).apply(arena, live.into(), patch)?;
            after = merged.as_map().unwrap_or(Map::EMPTY);
        }
        let [mut before, mut after] = [live.unwrap_or(Map::EMPTY), after]
            .map(|object| changes::without_bookkeeping(arena, object));
        if !options.show_secrets && manifest.text("kind") == "Secret" {
            (before, after) = secret::masked_pair(arena, before, after);
        }
        let (before, after) = (Some(before.into()), Some(after.into()));
        let root = Cursor::root(arena, schema, None, Sides { before, after, ..Default::default() });
        let mut changes = Vec::new();
        changes::collect(&root, &ResultBudget::default(), &mut changes)?;
        let changed = !changes.is_empty();
        Ok(Report { changed, needs_write: changed, changes, ..blank() })
    }
}

fn judged<'a>(live: Option<Map<'a>>, mut report: TreeReport<'a>) -> Verdict<'a> {
    // A server gives an object that has no owners to `before-first-apply`, but it is far more
    // likely that the dump hides them.
    let owners = live.and_then(|live| live.get_at(&MANAGED_FIELDS)?.as_list());
    if owners.is_none_or(|owners| owners.is_empty()) {
        let message = "the live object has no managedFields, so a conflict here cannot be ruled \
            out; dump it with `kubectl get --show-managed-fields`";
        report.warnings.extend(report.conflicts.drain(..).map(|conflict| Warning {
            code: WarningCode::Unchecked,
            path: conflict.path,
            message: message.to_owned(),
        }));
    }
    let name = match live {
        _ if report.needs_replace => "needs-replace",
        _ if !report.errors.is_empty() || !report.conflicts.is_empty() => "refused",
        None => "created",
        Some(_) if report.changed => "changed",
        Some(_) => "unchanged",
    };
    Verdict { name, report, too_large_to_apply: None }
}

fn refused<'a>(errors: Vec<FieldError>) -> Verdict<'a> {
    Verdict { name: "refused", report: Report { errors, ..blank() }, too_large_to_apply: None }
}

fn blank<'a>() -> TreeReport<'a> {
    Report {
        changed: false,
        needs_write: false,
        needs_replace: false,
        object: Node::Null,
        changes: Vec::new(),
        conflicts: Vec::new(),
        errors: Vec::new(),
        warnings: Vec::new(),
        field_manager: None,
    }
}

/// A refusal that comes before validation has no causes, so it becomes one.
fn causes(error: &Error) -> Vec<FieldError> {
    let reason = match error.kind() {
        _ if !error.causes().is_empty() => return error.causes().to_vec(),
        ErrorKind::UnknownField => Reason::NotSupported,
        ErrorKind::InvalidValue => Reason::TypeInvalid,
        ErrorKind::MissingMergeKey => Reason::Required,
        ErrorKind::Limit => Reason::TooLong,
        _ => Reason::Invalid,
    };
    let message = error.problem().to_owned();
    vec![FieldError { message, ..FieldError::at(error.path().clone(), reason, "") }]
}

fn is_past_annotation_limit(error: &Error) -> bool {
    error.kind() == ErrorKind::Limit
        && error.path().segments().last() == Some(&Segment::from(LAST_APPLIED))
}

fn path(keys: &[&str]) -> Path {
    keys.iter().copied().collect()
}
