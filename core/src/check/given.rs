//! A deploy as a caller of the library gives it.

use super::{CheckOptions, CheckReport, Deploy, Object, Plan, Source};
use crate::document::{Arena, Node};
use crate::error::{Error, ErrorKind, Result};
use crate::path::Printable;
use crate::preview::Via;

/// Each side is as [`objects_of`] takes it.
pub(crate) struct Given<'a> {
    pub(crate) manifests: Node<'a>,
    pub(crate) base: Option<Node<'a>>,
    pub(crate) live: Option<Node<'a>>,
    pub(crate) via: Option<Via>,
}

impl<'a> Given<'a> {
    /// The whole check, on this thread.
    pub(crate) fn check(self, arena: &'a Arena, options: CheckOptions<'a>) -> Result<CheckReport> {
        let refuse = |problem: &str| Err(Error::new(ErrorKind::InvalidValue, problem));
        let server_side = match self.via {
            None | Some(Via::ClientSide) => false,
            Some(Via::ServerSide | Via::KubectlServerSide) => true,
            Some(_) => return refuse("a check predicts a client-side or a server-side apply"),
        };
        let base = self.base.map(|base| objects_of(arena, base, "the base")).transpose()?;
        let live = self.live.map(|live| objects_of(arena, live, "the live objects")).transpose()?;
        if base.is_some() && live.is_some() && options.helm.is_none() {
            return refuse("a check takes a base or live objects, not both");
        }
        let manifests = objects_of(arena, self.manifests, "the manifests")?;
        if manifests.is_empty() {
            // A renderer that has failed must not pass for a deploy with no fault.
            return refuse("the manifests hold no objects");
        }
        let deploy = Deploy::new(&manifests, base.as_deref(), live.as_deref());
        let plan = Plan::new(arena, deploy, CheckOptions { server_side, ..options })?;
        let judgements = (0..plan.step_count()).map(|turn| plan.judge(turn)).collect();
        Ok(plan.report(judgements))
    }
}

/// `given` is an object, a `List`, YAML or JSON text, a file as `{"file": name, "text": text}`, or
/// a list of any of these. A file's name is relative, and has `/` between its parts.
fn objects_of<'a>(arena: &'a Arena, given: Node<'a>, side: &str) -> Result<Vec<Object<'a>>> {
    read_parts(arena, given).map_err(|error| error.in_context(side))
}

fn read_parts<'a>(arena: &'a Arena, given: Node<'a>) -> Result<Vec<Object<'a>>> {
    let mut objects = Vec::new();
    let parts = match given {
        Node::List(parts) => parts.items(),
        _ => std::slice::from_ref(&given),
    };
    for (index, &part) in parts.iter().enumerate() {
        match (part, as_file(arena, part)) {
            // An empty YAML document.
            (Node::Null, _) => {}
            (_, Some((source, text))) => add_text(arena, source, text, &mut objects)?,
            (Node::Str(text), _) => add_text(arena, Source::default(), text, &mut objects)?,
            _ => {
                let mut origin = Source::default().origin();
                origin.document = index + 1;
                origin.add_objects(arena, part, &mut objects)?;
            }
        }
    }
    Ok(objects)
}

fn as_file<'a>(arena: &'a Arena, part: Node<'a>) -> Option<(Source<'a>, &'a str)> {
    let file = part.as_map().filter(|map| map.get("kind").is_none())?;
    let name = file.get_str("file")?;
    let folder = file.get_str("folder").unwrap_or(name.rsplit_once('/').map_or("", |it| it.0));
    let source = Source { file: arena.str(&Printable(name).to_string()), folder };
    Some((source, file.get_str("text")?))
}

fn add_text<'a>(
    arena: &'a Arena,
    source: Source<'a>,
    text: &'a str,
    objects: &mut Vec<Object<'a>>,
) -> Result<()> {
    let named = |error: Error| match source.file {
        "" => error,
        file => error.in_context(file),
    };
    let mut documents = source.documents(arena, text).map_err(named)?.into_iter();
    documents.try_for_each(|(document, origin)| origin.add_objects(arena, document, objects))
}
