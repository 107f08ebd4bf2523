//! `kubepatch overlay PATH... --patch FILE...`

mod address;

use std::path::PathBuf;

use anyhow::{Context as _, Result, anyhow, ensure};
use kubepatch::internal::call::operations::{OVERLAY, PATCH};
use kubepatch::internal::call::options::{KIND, TYPE, UNKEYED_LISTS};
use kubepatch::internal::{Arena, LabelSelector, Node, json, value};
use kubepatch::{PatchType, Schema};

use super::Context;
use crate::engine::{Engine, items, or_null};
use crate::errors::describe;
use crate::input::{Object, Origin, source_name};
use crate::output::{Format, Layout, Output, printable};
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
    #[arg(short = 'l', long, value_parser = label_selector)]
    selector: Option<LabelSelector>,
    /// The type of a fragment that has no apiVersion and kind, such as PodSpec
    #[arg(long, value_name = "DEFINITION")]
    kind: Option<String>,
    /// What to do when a list has neither keys nor names, and a patch leaves out one of its items
    #[arg(long, default_value = "refuse", value_parser = ["refuse", "append", "replace"])]
    unkeyed_lists: String,
}

/// kubectl takes an empty selector for everything, but it is more often a variable that is not set.
fn label_selector(text: &str) -> Result<LabelSelector> {
    let selector: LabelSelector = text.parse()?;
    ensure!(!selector.is_empty(), "an empty selector would choose every object");
    Ok(selector)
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
            let (patch, positions) =
                addressed(context.arena, &targets, document, origin).with_context(place)?;
            for &position in positions {
                by_object[position].push(all.len());
            }
            all.push(patch);
        }
    }

    let is_single =
        objects.items.len() == 1 && !all.iter().any(|it| patches::deletes_object(it.body));
    let layout = if is_single { Layout::Single } else { Layout::Objects };
    let mut output = Output::held(context.output.or(Some(Format::Yaml)), layout);
    for (&object, positions) in objects.items.iter().zip(&by_object) {
        let patches = Vec::from_iter(positions.iter().map(|&position| &all[position]));
        print_edited(&mut output, &schema, arguments, object, &patches)?;
    }
    output.finish()
}

/// A document of a patch file, and the positions of the objects that it is for.
fn addressed<'a>(
    arena: &'a Arena,
    targets: &'a Targets<'a>,
    document: Node<'a>,
    origin: Origin<'a>,
) -> Result<(Patch<'a>, &'a [usize])> {
    let (identity, body, stated_type) = patches::open(document)?;
    match stated_type {
        // It is an entry of `kubepatch diff`, which has the name beside the patch.
        Some(_) => address::check_text("name", document.get("name"))?,
        None => address::check(document, targets.has_flags())?,
    }
    let positions = targets.of(identity)?;
    let is_unaimed = identity.name.is_empty() && !targets.has_flags() && positions.len() > 1;
    ensure!(
        !is_unaimed || !address::deletes_anything(body),
        "this patch deletes, and would reach {} objects; give it a metadata.name, or use -l or --target kind={}",
        positions.len(),
        printable(identity.kind),
    );
    let implied = if body.as_list().is_some() { PatchType::Json } else { PatchType::Strategic };
    let patch = Patch {
        body: without_address(arena, body, targets.has_flags()),
        patch_type: stated_type.unwrap_or(implied),
        origin,
        document,
    };
    Ok((patch, positions))
}

fn print_edited(
    output: &mut Output,
    schema: &Schema,
    arguments: &Arguments,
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
            edited = applied(engine, arguments, object, edited, patch)?;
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
    arguments: &'a Arguments,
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
    let flags = [
        (TYPE, patch_type.as_str().into()),
        (KIND, or_null(arguments.kind.as_deref())),
        (UNKEYED_LISTS, arguments.unkeyed_lists.as_str().into()),
    ];
    engine.run(operation, &[edited, body], &flags).map_err(|error| {
        let (arena, path) = (Arena::new(), error.path().to_json());
        let line = match document {
            Node::Map(_) => origin.line(document, items(value::read(&arena, &path).ok())),
            _ => first_line(origin, document),
        };
        failure(line, &describe(&error))
    })
}
