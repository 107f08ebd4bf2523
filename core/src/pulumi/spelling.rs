//! Generated SDKs spell fields their own way: `hostIPC` is `host_ipc` in Pulumi's Python SDK, and
//! `hostIpc` in cdk8s.

use crate::document::{Arena, Map, Member, Node};
use crate::patch::Subject;
use crate::schema::{ObjectType, Schema, Shape, TypeId};

/// `document` with each field as Kubernetes spells it, in directives too. The keys of labels and
/// other free maps stay, and so does all of a kind with no schema but its metadata.
pub(crate) fn respelled<'a>(
    arena: &'a Arena,
    subject: Subject<'a>,
    document: Map<'a>,
    object: Map<'a>,
) -> Map<'a> {
    let speller = Speller { arena, schema: subject.schema() };
    match (subject.ty(&[object, document]), document.get("metadata")) {
        (Ok(ty), _) => speller.value(document.into(), ty).as_map().unwrap_or(document),
        (Err(_), Some(metadata)) => {
            document.with(arena, "metadata", speller.value(metadata, speller.schema.object_meta()))
        }
        (Err(_), None) => document,
    }
}

#[derive(Clone, Copy)]
struct Speller<'a> {
    arena: &'a Arena,
    schema: &'a Schema,
}

impl<'a> Speller<'a> {
    fn value(self, value: Node<'a>, ty: TypeId) -> Node<'a> {
        match (&self.schema.ty(ty).shape, value) {
            (Shape::List(list), Node::List(items)) => {
                self.arena.list(items.into_iter().map(|item| self.value(item, list.item))).into()
            }
            (Shape::Object(object), Node::Map(members)) => {
                let members = members.into_iter().map(|member| self.member(member, object));
                self.arena.map_last_wins(&self.arena.collect(members)).into()
            }
            _ => value,
        }
    }

    fn member(self, member: Member<'a>, object: &'a ObjectType) -> Member<'a> {
        let directive = member.key.split_once('/').filter(|_| member.key.starts_with('$'));
        let name = directive.map_or(member.key, |(_, name)| name);
        // Where any key is allowed, one that looks like a field may be meant as it is.
        let is_closed = object.values.is_none() || object.prunes;
        let alike = || object.fields.iter().find(|it| letters(&it.name).eq(letters(name)));
        match (object.field(name).or_else(|| is_closed.then(alike)?), object.values) {
            (Some(field), _) => Member {
                key: match directive {
                    Some((prefix, _)) => self.arena.concat(&[prefix, "/", &field.name]),
                    None => &field.name,
                },
                value: self.value(member.value, field.ty),
            },
            (None, Some(values)) => Member { value: self.value(member.value, values), ..member },
            (None, None) => member,
        }
    }
}

fn letters(name: &str) -> impl Iterator<Item = u8> {
    name.bytes().filter(|byte| !b"_-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
}
