//! `kubepatch preview LIVE MANIFEST`

use std::fmt::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use anstyle::{AnsiColor, Style};
use anyhow::{Result, ensure};
use clap::builder::{PossibleValuesParser, TypedValueParser};
use kubepatch::internal::{Arena, Map, Node};
use kubepatch::{Preview, Report, Via};

use super::{Context, WriteOptions, note_missing_history};
use crate::input::Objects;
use crate::pairing::{self, Identity};
use crate::{FAILURE, output, patches};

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
        let request = |(live, body): (Option<_>, _)| Request {
            identity: Identity::of(live.unwrap_or(body)),
            live,
            body: Node::Map(body),
            via,
        };
        (pairs.into_iter().map(request).collect(), context.schema(&[&live, &manifests])?)
    };
    note_missing_history(&live, via);

    let preview =
        Preview::new().schema(&schema).force(*force_conflicts).show_secrets(arguments.show_secrets);
    let preview = preview.subresource(subresource.as_deref().unwrap_or_default());
    let preview = manager.map_or(preview, |manager| preview.field_manager(manager));
    let outcomes: Vec<_> = requests
        .iter()
        .map(|Request { live, body, via, .. }| {
            preview.via(*via).run_nodes(context.arena, live.map(Node::Map), *body)
        })
        .collect();

    let results = || requests.iter().zip(&outcomes);
    if context.output.is_some() {
        let entries = results().map(|(request, outcome)| {
            entry(context.arena, request, outcome, arguments.show_secrets)
        });
        output::document(context.output, context.arena.list(entries).into())?;
    } else {
        output::styled(&text(results(), via))?;
    }
    let mut code = 0;
    for (request, outcome) in results() {
        match outcome {
            Ok(report) => code = code.max(u8::from(report.changed)),
            Err(error) => {
                output::error(&anyhow::anyhow!("{}: {error}", request.identity));
                code = FAILURE;
            }
        }
    }
    Ok(ExitCode::from(code))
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
        let live = live.items[patch.target];
        let via = patch.patch_type.map_or(Ok(via), |patch_type| patch_type.as_str().parse())?;
        Ok(Request { identity: Identity::of(live), live: Some(live), body: patch.patch, via })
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
            let is_shown = show_secrets || request.identity.kind != "Secret";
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

/// The reports that have something to say, and a summary.
fn text<'r>(results: impl Iterator<Item = (&'r Request<'r>, &'r Outcome<'r>)>, via: Via) -> String {
    let (mut text, mut total, mut changed, mut failed) = (String::new(), 0, 0, 0);
    for (request, outcome) in results {
        total += 1;
        let Ok(report) = outcome else {
            failed += 1;
            continue;
        };
        changed += usize::from(report.changed);
        if report.changed || !report.conflicts.is_empty() || !report.warnings.is_empty() {
            let (bold, new) =
                (Style::new().bold(), if request.live.is_none() { " (new)" } else { "" });
            let _ = writeln!(text, "{bold}{}{new}{bold:#}", request.identity);
            for line in report.to_string().lines() {
                let style = style_of(line);
                let _ = writeln!(text, "{style}{line}{style:#}");
            }
            text.push('\n');
        }
    }
    let objects = format!("{total} object{}", if total == 1 { "" } else { "s" });
    let _ = match (changed, failed) {
        (0, 0) => writeln!(text, "no change in {objects} ({via})"),
        (_, 0) => writeln!(text, "{changed} of {objects} would change ({via})"),
        _ => writeln!(text, "{changed} of {objects} would change and {failed} would fail ({via})"),
    };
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
