//! `kubepatch preview LIVE MANIFEST`

use std::fmt::{self, Write};
use std::path::PathBuf;

use anstyle::{AnsiColor, Style};
use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use kubepatch::internal::{Arena, Map, Node};
use kubepatch::{Preview, Via};

use super::{CANNOT_DELETE, Context, WriteOptions, note_missing_history};
use crate::errors::{self, describe};
use crate::input::{Objects, Origin};
use crate::output::{self, Output};
use crate::pairing::{self, Identity, Pair};
use crate::{FAILURE, patches};

type Report<'a> = kubepatch::Report<Node<'a>, Node<'a>>;

const WAYS: [&str; 7] =
    ["kubectl-server-side", "server-side", "client-side", "update", "strategic", "merge", "json"];

#[derive(clap::Args)]
pub struct Arguments {
    /// The objects as the cluster has them, from `kubectl get --show-managed-fields -o yaml`
    live: PathBuf,
    /// The objects to write, or with a patch type for --via, the patches
    manifest: PathBuf,
    /// How the write is sent [default: kubectl-server-side with --server-side, --field-manager or --force-conflicts, else client-side]
    #[arg(
        long,
        visible_alias = "type",
        conflicts_with = "server_side",
        value_parser = PossibleValuesParser::new(WAYS).try_map(|name| name.parse::<Via>()),
    )]
    via: Option<Via>,
    #[command(flatten)]
    options: WriteOptions,
    /// Print the values of Secrets
    #[arg(long)]
    show_secrets: bool,
}

/// One request: the live object if there is one, and what is sent to it.
struct Request<'a> {
    identity: Identity<'a>,
    live: Option<Map<'a>>,
    body: Node<'a>,
    origin: Origin<'a>,
    via: Via,
}

pub fn run<'a>(arguments: &'a Arguments, context: &Context<'a>) -> Result<u8> {
    let WriteOptions { server_side, field_manager, force_conflicts, subresource, .. } =
        &arguments.options;
    let is_server_side = *server_side || *force_conflicts || field_manager.is_some();
    let default = if is_server_side { Via::KubectlServerSide } else { Via::ClientSide };
    let via = arguments.via.unwrap_or(default);
    let is_server_side = matches!(via, Via::ServerSide | Via::KubectlServerSide);
    ensure!(is_server_side || !force_conflicts, "--force-conflicts needs a server-side apply");

    let live = context.files.objects_if_any(&arguments.live)?;
    let (requests, schema) = if matches!(via, Via::Strategic | Via::Merge | Via::Json) {
        (patch_requests(arguments, context, &live, via)?, context.schema(&[&live])?)
    } else {
        let manifests =
            context.manifests(&arguments.manifest, arguments.options.namespace.as_deref())?;
        let pairs = match pairing::sole_pair(&live, &manifests) {
            // A `Scale` is not of its parent's kind.
            Some((live, body)) if subresource.is_some() => vec![(Some(live), body)],
            _ => pairing::pairs(&live, &manifests)?,
        };
        let request = |(live, body): Pair<'a>| Request {
            identity: Identity::of(live.unwrap_or(body).map),
            live: live.map(|live| live.map),
            body: body.map.into(),
            origin: body.origin,
            via,
        };
        (pairs.into_iter().map(request).collect(), context.schema(&[&live, &manifests])?)
    };
    note_missing_history(&live, via);

    let mut preview = Preview::new()
        .schema(&schema)
        .force(*force_conflicts)
        .subresource(subresource.as_deref().unwrap_or_default())
        .show_secrets(arguments.show_secrets);
    if let Some(manager) = field_manager.as_deref().or(is_server_side.then_some("kubectl")) {
        preview = preview.field_manager(manager);
    }
    let mut output = Output::streamed(context.output, context.text_or_entries());
    let mut summary = Summary::default();
    let mut failures = Vec::new();
    for request in &requests {
        let arena = &Arena::new();
        let live = request.live.map(Node::Map);
        let outcome = preview.via(request.via).run_on_trees(arena, live, request.body);
        summary.count(outcome.as_ref().ok());
        match (context.output, &outcome) {
            (Some(_), Ok(report)) => output.document(entry(arena, live, report, arguments))?,
            (Some(_), Err(error)) => output.document(error_entry(arena, request, error))?,
            (None, Ok(report)) => output.text(&printed(&output, request, report))?,
            (None, Err(_)) => {}
        }
        if let Err(error) = outcome {
            failures.push(errors::about(request.identity, &[request.origin], describe(&error)));
        }
    }
    if context.output.is_none() {
        // This is kubectl's own name for what it does.
        let way = if is_server_side { Via::ServerSide } else { via };
        output.text(&format!("{summary} ({way})\n"))?;
    }
    output.finish()?;
    failures.iter().for_each(output::error);
    Ok(if summary.failed > 0 { FAILURE } else { u8::from(summary.changed > 0) })
}

#[derive(Default)]
struct Summary {
    total: usize,
    changed: usize,
    failed: usize,
}

impl Summary {
    /// There is no `report` when the write could not be previewed.
    fn count(&mut self, report: Option<&Report<'_>>) {
        self.total += 1;
        self.changed += usize::from(report.is_some_and(|report| report.changed));
        self.failed += usize::from(report.is_none_or(fails));
    }
}

/// A server refuses an apply that has conflicts, as it does one that has errors.
fn fails(report: &Report<'_>) -> bool {
    !(report.errors.is_empty() && report.conflicts.is_empty())
}

impl fmt::Display for Summary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { total, changed, failed } = *self;
        let objects = format!("{total} object{}", if total == 1 { "" } else { "s" });
        match (changed, failed) {
            (0, 0) => write!(f, "no change in {objects}"),
            (_, 0) => write!(f, "{changed} of {objects} would change"),
            _ => write!(f, "{changed} of {objects} would change and {failed} would fail"),
        }
    }
}

fn patch_requests<'a>(
    arguments: &Arguments,
    context: &Context<'a>,
    live: &Objects<'a>,
    via: Via,
) -> Result<Vec<Request<'a>>> {
    ensure!(!live.items.is_empty(), "{} holds no object to patch", live.source);
    let patches = patches::read(context.arena, &context.files, &arguments.manifest, live)?;
    let request = |patch: patches::Addressed<'a>| {
        let (live, origin) = (live.items[patch.target].map, patch.origin);
        let identity = Identity::of(live);
        let via = patch.patch_type.map_or(Ok(via), |patch_type| patch_type.as_str().parse())?;
        if via == Via::Strategic && patches::deletes_object(patch.patch) {
            return Err(errors::about(identity, &[origin], CANNOT_DELETE));
        }
        Ok(Request { identity, live: Some(live), body: patch.patch, origin, via })
    };
    patches.into_iter().map(request).collect()
}

fn entry<'a>(
    arena: &'a Arena,
    live: Option<Node<'a>>,
    report: &Report<'a>,
    arguments: &Arguments,
) -> Node<'a> {
    let entry = report.entry(arena, live);
    // The object is never masked, so a Secret's is left out.
    let is_secret = report.object.as_map().is_some_and(|object| Identity::of(object).is_secret());
    if is_secret && !arguments.show_secrets {
        return entry.into();
    }
    entry.with(arena, "object", report.object).into()
}

fn error_entry<'a>(arena: &'a Arena, request: &Request<'a>, error: &kubepatch::Error) -> Node<'a> {
    let (path, message) = (error.path().to_string(), errors::message(error));
    let details = arena.map([
        ("kind", Node::Str(error.kind().as_str())),
        ("path", arena.str(&path).into()),
        ("message", arena.str(&message).into()),
        ("file", request.origin.file.into()),
        ("document", Node::Int(request.origin.document as i64)),
    ]);
    let members = [("exists", request.live.is_some()).into(), ("error", details).into()];
    request.identity.entry(arena, members)
}

/// The report under the object's name, unless it only says "no change".
fn printed(output: &Output, request: &Request<'_>, report: &Report<'_>) -> String {
    let mut printed = String::new();
    let lines = report.lines();
    if report.changed || lines.len() > 1 {
        let bold = output.style(Style::new().bold());
        let new = if request.live.is_none() { " (new)" } else { "" };
        let _ = writeln!(printed, "{bold}{}{new}{bold:#}", request.identity);
        for (kind, text) in lines {
            let style = output.style(style_of(kind));
            let _ = writeln!(printed, "{style}{text}{style:#}");
        }
        printed.push('\n');
    }
    printed
}

pub fn style_of(line_kind: &str) -> Style {
    match line_kind {
        "heading" => Style::new().bold(),
        "path" => AnsiColor::Cyan.on_default(),
        "removed" => AnsiColor::Red.on_default(),
        "added" => AnsiColor::Green.on_default(),
        "conflict" => AnsiColor::Magenta.on_default(),
        "error" => AnsiColor::Red.on_default().bold(),
        "warning" => AnsiColor::Yellow.on_default(),
        _ => Style::new(),
    }
}
