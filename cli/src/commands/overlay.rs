//! `kubepatch overlay PATH... --patch FILE...`

use std::path::PathBuf;

use anyhow::{Context as _, Result, anyhow, ensure};
use kubepatch::internal::call::operations::{OVERLAY, PATCH};
use kubepatch::internal::call::options::{KIND, TYPE};
use kubepatch::internal::{Arena, LabelSelector, Node, json, value};
use kubepatch::{PatchType, Schema};

use super::Context;
use crate::engine::{Engine, items, or_null};
use crate::errors::describe;
use crate::input::{Object, Origin, source_name};
use crate::output::{Format, Layout, Output};
use crate::pairing::Identity;
use crate::targets::{Target, Targets};
use crate::{folders, patches};

/// Each patch copies the lists that it edits, so the copies are freed after this many.
const PATCHES_PER_ARENA: usize = 16;

#[derive(clap::Args)]
pub struct Arguments {
    /// The manifests: files, directories, or `-`
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The patches, applied in order. Each finds its objects by its kind and name; a list is a JSON patch
    #[arg(short, long, required = true, num_args = 1.., value_name = "FILE")]
    patch: Vec<PathBuf>,
    /// Patch these objects instead: kind=Deployment,name=web,namespace=shop, or any of the three
    #[arg(long)]
    target: Option<Target>,
    /// Patch the objects that have these labels, as in kubectl: app=web,tier!=db
    #[arg(short = 'l', long)]
    selector: Option<LabelSelector>,
    /// The type of a fragment that has no apiVersion and kind, such as PodSpec
    #[arg(long, value_name = "DEFINITION")]
    kind: Option<String>,
}

struct Patch<'a> {
    /// Without the fields that only say which objects it is for.
    body: Node<'a>,
    patch_type: PatchType,
    origin: Origin<'a>,
    /// As it stands in its file.
    document: Node<'a>,
}

pub fn run(arguments: &Arguments, context: &Context<'_>) -> Result<()> {
    let objects = context.files.objects_of_all(&arguments.paths)?;
    ensure!(!objects.items.is_empty(), "{} holds no objects", objects.source);
    let schema = context.schema(&[&objects])?;
    let targets = Targets::new(&objects, arguments.target.as_ref(), arguments.selector.as_ref());
    let mut all = Vec::new();
    let mut by_object = vec![Vec::new(); objects.items.len()];
    for path in &arguments.patch {
        let documents = context
            .files
            .documents_of_type(path, "patch", |document| !folders::is_kustomization(document))?;
        ensure!(!documents.is_empty(), "{} holds no patch", source_name(path));
        for (document, origin) in patches::split(context.arena, documents)? {
            let place = || format!("{}:{}", origin.file, first_line(origin, document));
            let (identity, body, patch_type) = patches::open(document).with_context(place)?;
            for position in targets.of(identity).with_context(place)? {
                by_object[position].push(all.len());
            }
            let implied =
                if body.as_list().is_some() { PatchType::Json } else { PatchType::Strategic };
            let body = without_address(context.arena, body, targets.has_flags());
            all.push(Patch { body, patch_type: patch_type.unwrap_or(implied), origin, document });
        }
    }

    let is_single =
        objects.items.len() == 1 && !all.iter().any(|it| patches::deletes_object(it.body));
    let layout = if is_single { Layout::Single } else { Layout::Objects };
    let mut output = Output::held(context.output.or(Some(Format::Yaml)), layout);
    for (&object, positions) in objects.items.iter().zip(&by_object) {
        let patches = Vec::from_iter(positions.iter().map(|&position| &all[position]));
        print_edited(&mut output, &schema, arguments.kind.as_deref(), object, &patches)?;
    }
    output.finish()
}

fn print_edited(
    output: &mut Output,
    schema: &Schema,
    kind: Option<&str>,
    object: Object<'_>,
    mut patches: &[&Patch<'_>],
) -> Result<()> {
    let mut so_far: Option<String> = None;
    loop {
        let engine = Engine { arena: &Arena::new(), schema };
        let mut edited = match &so_far {
            Some(text) => json::parse(engine.arena, text)?,
            None => Node::Map(object.map),
        };
        let batch;
        (batch, patches) = patches.split_at(patches.len().min(PATCHES_PER_ARENA));
        for patch in batch {
            edited = applied(engine, kind, object, edited, patch)?;
        }
        if patches.is_empty() {
            return if edited.is_null() { Ok(()) } else { output.document(edited) };
        }
        so_far = Some(json::write(edited));
    }
}

fn first_line(origin: Origin<'_>, document: Node<'_>) -> usize {
    origin.line(document, &[Node::Int(0)])
}

/// A patch that has a kind uses its type and name to find objects, and must not write them there.
fn without_address<'a>(arena: &'a Arena, patch: Node<'a>, has_flags: bool) -> Node<'a> {
    let Some(patch) = patch.as_map().filter(|it| it.get_str("kind").is_some()) else {
        return patch;
    };
    let mut body = patch.without(arena, "apiVersion").without(arena, "kind");
    if !has_flags || !Identity::of(patch).name.is_empty() {
        body = body.without_at(arena, &["metadata", "name"]);
        body = body.without_at(arena, &["metadata", "namespace"]);
    }
    body.into()
}

/// `edited`, which is `object` after the earlier patches, with one more. Null is a deleted object.
fn applied<'a>(
    engine: Engine<'a>,
    kind: Option<&'a str>,
    object: Object<'a>,
    edited: Node<'a>,
    patch: &Patch<'a>,
) -> Result<Node<'a>> {
    let Patch { body, patch_type, origin, document } = *patch;
    let failure = |line: usize, problem: &str| {
        let (identity, place) = (Identity::of(object.map), object.origin);
        let (file, first) = (place.file, place.line(object.map.into(), &[]));
        anyhow!("{}:{line}: {identity}: {problem}\n  the object is at {file}:{first}", origin.file)
    };
    if edited.is_null() && !patches::deletes_object(body) {
        let problem = "an earlier patch deletes this object; remove one of the two";
        return Err(failure(first_line(origin, document), problem));
    }
    let operation = if patch_type == PatchType::Strategic { &OVERLAY } else { &PATCH };
    let flags = [(TYPE, patch_type.as_str().into()), (KIND, or_null(kind))];
    engine.run(operation, &[edited, body], &flags).map_err(|error| {
        let (arena, path) = (Arena::new(), error.path().to_json());
        let line = match document {
            Node::Map(_) => origin.line(document, items(value::read(&arena, &path).ok())),
            _ => first_line(origin, document),
        };
        failure(line, &describe(&error))
    })
}
