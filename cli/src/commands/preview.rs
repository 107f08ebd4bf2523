//! `kubepatch preview LIVE MANIFEST`

use std::fmt::{self, Write};
use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use kubepatch::internal::{Arena, Map, Node};
use kubepatch::{Preview, Report, Via};

use super::{CANNOT_DELETE, Context, WriteOptions, note_missing_history};
use crate::errors::{self, describe};
use crate::input::{Objects, Origin};
use crate::output::{self, Output};
use crate::pairing::{self, Identity, Pair};
use crate::{FAILURE, patches};

const WAYS: [&str; 6] = ["server-side", "client-side", "update", "strategic", "merge", "json"];

#[derive(clap::Args)]
pub struct Arguments {
    /// The objects as the cluster has them, from `kubectl get --show-managed-fields -o yaml`
    live: PathBuf,
    /// The objects to write, or with a patch type for --via, the patches
    manifest: PathBuf,
    /// How the write is sent [default: server-side with --field-manager or --force-conflicts, else client-side]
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

type Outcome<'a> = kubepatch::Result<Report<Node<'a>>>;

pub fn run<'a>(arguments: &'a Arguments, context: &Context<'a>) -> Result<ExitCode> {
    let WriteOptions { server_side, field_manager, force_conflicts, subresource, .. } =
        &arguments.options;
    let is_server_side = *server_side || *force_conflicts || field_manager.is_some();
    let via =
        arguments.via.unwrap_or(if is_server_side { Via::ServerSide } else { Via::ClientSide });
    ensure!(
        via == Via::ServerSide || !force_conflicts,
        "--force-conflicts needs a server-side apply"
    );
    let manager = field_manager.as_deref().or((via == Via::ServerSide).then_some("kubectl"));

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

    let preview =
        Preview::new().schema(&schema).force(*force_conflicts).show_secrets(arguments.show_secrets);
    let preview = preview.subresource(subresource.as_deref().unwrap_or_default());
    let preview = manager.map_or(preview, |manager| preview.field_manager(manager));
    let mut output = Output::streamed(context.output, context.text_or_entries());
    let (mut summary, mut failures) = (Summary::default(), Vec::new());
    for request in &requests {
        let arena = Arena::new();
        let outcome =
            preview.via(request.via).run_nodes(&arena, request.live.map(Node::Map), request.body);
        summary.total += 1;
        match &outcome {
            Ok(report) => summary.changed += usize::from(report.changed),
            Err(error) => {
                summary.failed += 1;
                failures.push(errors::about(request.identity, &[request.origin], describe(error)));
            }
        }
        match (context.output, &outcome) {
            (Some(_), _) => {
                output.document(entry(&arena, request, &outcome, arguments.show_secrets))?
            }
            (None, Ok(report)) => output.text(&text(&output, request, report))?,
            (None, Err(_)) => {}
        }
    }
    if context.output.is_none() {
        output.text(&format!("{summary} ({via})\n"))?;
    }
    output.finish()?;
    failures.iter().for_each(output::error);
    Ok(ExitCode::from(if failures.is_empty() { u8::from(summary.changed > 0) } else { FAILURE }))
}

#[derive(Default)]
struct Summary {
    total: usize,
    changed: usize,
    failed: usize,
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
    request: &Request<'a>,
    outcome: &'a Outcome<'a>,
    show_secrets: bool,
) -> Node<'a> {
    let exists = ("exists", request.live.is_some()).into();
    let rest = match outcome {
        Ok(report) => {
            let members = report.to_node(arena).as_map().unwrap_or(Map::EMPTY);
            // The object is never masked, so a Secret's is left out.
            let is_shown = show_secrets || !request.identity.is_secret();
            if is_shown { members.with(arena, "object", report.object) } else { members }
        }
        Err(error) => {
            let path = arena.str(&error.path().to_string());
            let error =
                [("kind", error.kind().as_str()), ("path", path), ("message", error.message())];
            arena.map([("error", arena.map(error))])
        }
    };
    request.identity.entry(arena, [exists].into_iter().chain(rest))
}

/// The report under the object's name, if it has something to say.
fn text(output: &Output, request: &Request<'_>, report: &Report<Node<'_>>) -> String {
    let mut text = String::new();
    if report.changed || !report.conflicts.is_empty() || !report.warnings.is_empty() {
        let bold = output.style(Style::new().bold());
        let new = if request.live.is_none() { " (new)" } else { "" };
        let _ = writeln!(text, "{bold}{}{new}{bold:#}", request.identity);
        for line in report.to_string().lines() {
            let style = output.style(style_of(line));
            let _ = writeln!(text, "{style}{line}{style:#}");
        }
        text.push('\n');
    }
    text
}

fn style_of(line: &str) -> Style {
    let colours = [
        ("-", AnsiColor::Red),
        ("+", AnsiColor::Green),
        (".", AnsiColor::Cyan),
        ("conflict", AnsiColor::Magenta),
        ("warning", AnsiColor::Yellow),
    ];
    let colour = colours.into_iter().find(|(start, _)| line.starts_with(start));
    colour.map_or(Style::new(), |(_, colour)| colour.on_default())
}
