//! `kubepatch owners LIVE`

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;
use std::path::PathBuf;

use anstyle::Style;
use anyhow::{Context as _, Result};
use kubepatch::internal::{Arena, Map, Node, json, value, yaml};
use kubepatch::{Owner, Ownership, Segment};

use super::{Context, NO_MANAGED_FIELDS, has_managed_fields};
use crate::output::{self, printable};
use crate::pairing::Identity;

/// The managers stand in one column, but no further right than this.
const WIDEST: usize = 60;

#[derive(clap::Args)]
pub struct Arguments {
    /// The objects, from `kubectl get --show-managed-fields -o yaml`
    live: PathBuf,
}

pub fn run(arguments: &Arguments, context: &Context<'_>) -> Result<()> {
    let (arena, live) = (context.arena, context.files.objects(&arguments.live)?);
    let schema = context.schema(&[&live])?;
    let (mut texts, mut entries) = (Vec::new(), Vec::new());
    for &object in &live.items {
        let identity = Identity::of(object);
        if !has_managed_fields(object) {
            output::note(format!("{identity} {NO_MANAGED_FIELDS}"));
        }
        let owners = Ownership::new().schema(&schema).owners_nodes(arena, object.into());
        let owners = owners.with_context(|| identity.to_string())?;
        if context.output.is_none() {
            texts
                .push(annotated(object.without_at(arena, &["metadata", "managedFields"]), &owners));
        } else {
            let owners: Result<Vec<_>> = owners.iter().map(|owner| to_node(arena, owner)).collect();
            entries.push(identity.entry(arena, [("owners", arena.list(owners?)).into()]));
        }
    }
    match context.output {
        None => output::styled(&texts.join("---\n")),
        format => output::document(format, arena.list(entries).into()),
    }
}

fn to_node<'a>(arena: &'a Arena, owner: &Owner) -> Result<Node<'a>> {
    let owner = serde_json::json!({
        "path": owner.path.to_string(),
        "segments": owner.path.to_json(),
        "manager": owner.manager,
        "operation": owner.operation.as_str(),
        "subresource": owner.subresource,
    });
    Ok(json::parse(arena, arena.str(&owner.to_string()))?)
}

/// The object as YAML, with a comment on each line that somebody owns.
fn annotated(object: Map<'_>, owners: &[Owner]) -> String {
    let mut tree = Managers::default();
    owners.iter().for_each(|owner| tree.insert(owner));
    let mut labels = Vec::new();
    tree.label(object.into(), &mut labels);
    let (text, offsets) = yaml::write_with_offsets(object.into());
    let mut labels = offsets.into_iter().zip(labels).peekable();

    let widths = text.lines().map(|line| line.chars().count());
    let width = widths.filter(|&width| width <= WIDEST).max().unwrap_or(0);
    let (mut annotated, mut line_end, dim) = (String::new(), 0, Style::new().dimmed());
    for line in text.lines() {
        line_end += line.len() + 1;
        // A list item shares its line with its first field.
        let mut managers = BTreeSet::new();
        while let Some((_, label)) = labels.next_if(|&(offset, _)| offset < line_end) {
            managers.extend(label.iter().map(String::as_str));
        }
        let managers = Vec::from_iter(managers).join(", ");
        let _ = match managers.as_str() {
            "" => writeln!(annotated, "{line}"),
            _ => writeln!(annotated, "{line:width$}  {dim}# {managers}{dim:#}"),
        };
    }
    annotated
}

/// Who owns one place, and the places below it.
#[derive(Default)]
struct Managers<'o> {
    here: Vec<String>,
    below: HashMap<&'o Segment, Managers<'o>>,
}

impl<'o> Managers<'o> {
    fn insert(&mut self, owner: &'o Owner) {
        let segments = owner.path.segments().iter();
        let place = segments.fold(self, |place, segment| place.below.entry(segment).or_default());
        let subresource =
            owner.subresource.as_ref().map_or(String::new(), |name| format!(" {name}"));
        place
            .here
            .push(printable(&format!("{} ({}{subresource})", owner.manager, owner.operation)));
    }

    /// Adds the managers of each member and item below `node`, parents first.
    fn label<'m>(&'m self, node: Node<'_>, labels: &mut Vec<&'m [String]>) {
        let mut visit = |candidates: Vec<Segment>, child| {
            let place = candidates.iter().find_map(|segment| self.below.get(segment));
            labels.push(place.map_or(&[], |place| &place.here));
            match place {
                Some(place) => place.label(child, labels),
                None => labels.extend(std::iter::repeat_n(&[][..], count_below(child))),
            }
        };
        for member in node.as_map().into_iter().flatten() {
            visit(vec![member.key.into()], member.value);
        }
        let key_names = self.key_names();
        for (index, item) in node.as_list().into_iter().flatten().enumerate() {
            let field = |&name: &&str| Some((name.to_owned(), value::write(item.get(name)?)));
            let identity = match item {
                Node::Map(_) => Segment::Key(key_names.iter().filter_map(field).collect()),
                _ => Segment::Value(value::write(item)),
            };
            visit(vec![identity, index.into()], item);
        }
    }

    fn key_names(&self) -> BTreeSet<&'o str> {
        let fields = self.below.keys().flat_map(|segment| match segment {
            Segment::Key(fields) => &fields[..],
            _ => &[],
        });
        fields.map(|(name, _)| name.as_str()).collect()
    }
}

fn count_below(node: Node<'_>) -> usize {
    let values = node.as_map().into_iter().flatten().map(|member| member.value);
    values.chain(node.as_list().into_iter().flatten()).map(|child| 1 + count_below(child)).sum()
}
