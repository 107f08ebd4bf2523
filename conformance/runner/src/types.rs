//! Kubernetes' Go types, as the judge prints them.
//!
//! Cases are generated from these, not from kubepatch's own table, so that they test that too.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde_json::Value;

/// The output of `judge types`.
pub const RECORDED: &str = include_str!("../types.jsonl");

static DEFINITIONS: LazyLock<Vec<Definition>> = LazyLock::new(load);

/// A Go struct.
#[derive(Debug)]
pub struct Definition {
    /// Such as `io.k8s.api.apps.v1.Deployment`.
    pub name: String,
    /// Only a kind has one.
    pub api_version: Option<String>,
    pub(crate) fields: Vec<Field>,
    /// The indices of the fields that have a patch strategy, or lead to one that has.
    pub(crate) strategic: Vec<usize>,
}

/// What may stand at some place of a document, and how it is patched.
#[derive(Clone, Debug, Default)]
pub struct Field {
    pub(crate) name: String,
    pub(crate) shape: Shape,
    /// A merged list.
    pub merge: bool,
    pub(crate) replace: bool,
    pub(crate) retain_keys: bool,
    /// What identifies the items of a merged list of objects.
    pub merge_key: Option<String>,
}

#[derive(Clone, Debug, Default)]
pub(crate) enum Shape {
    #[default]
    Any,
    Scalar(String),
    List(Box<Field>),
    Map(Box<Field>),
    Struct(usize),
}

static UNKNOWN: LazyLock<Field> = LazyLock::new(Field::default);

impl Field {
    /// The root of a document.
    #[must_use]
    pub fn root(definition: usize) -> Self {
        let shape = Shape::Struct(definition);
        Field { shape, ..Field::default() }
    }

    /// The struct that stands here, if one does.
    #[must_use]
    pub fn definition(&self) -> Option<&'static Definition> {
        match self.shape {
            Shape::Struct(index) => Some(&DEFINITIONS[index]),
            _ => None,
        }
    }

    /// Whether a string, a number or a boolean stands here.
    #[must_use]
    pub fn is_scalar(&self) -> bool {
        matches!(self.shape, Shape::Scalar(_))
    }

    /// The member of the object that stands here.
    #[must_use]
    pub fn member(&self, name: &str) -> &Field {
        if let Shape::Map(values) = &self.shape {
            return values;
        }
        let fields = self.definition().map_or(&[][..], |definition| &definition.fields);
        fields.iter().find(|field| field.name == name).unwrap_or(&UNKNOWN)
    }

    /// The items of the list that stands here.
    #[must_use]
    pub fn item(&self) -> &Field {
        match &self.shape {
            Shape::List(item) => item,
            _ => &UNKNOWN,
        }
    }

    /// What identifies an item of the merged list that stands here.
    #[must_use]
    pub fn key_of<'v>(&self, item: &'v Value) -> &'v Value {
        self.merge_key.as_ref().map_or(item, |key| &item[key])
    }
}

/// Every struct, sorted by name.
#[must_use]
pub fn definitions() -> &'static [Definition] {
    &DEFINITIONS
}

fn load() -> Vec<Definition> {
    let lines: Vec<Value> = RECORDED.lines().flat_map(serde_json::from_str).collect();
    let names = lines.iter().filter_map(|line| line["name"].as_str());
    let indices: HashMap<&str, usize> = names.clone().zip(0..).collect();
    let definition = |(line, name): (&Value, &str)| {
        let fields = line["fields"].as_array().into_iter().flatten().filter_map(Value::as_str);
        Definition {
            name: name.to_owned(),
            api_version: line["apiVersion"].as_str().map(str::to_owned),
            fields: fields.map(|text| parse_field(text, &indices)).collect(),
            strategic: Vec::new(),
        }
    };
    let mut all: Vec<_> = lines.iter().zip(names).map(definition).collect();
    while mark_strategic_fields(&mut all) {}
    all
}

fn parse_field(text: &str, indices: &HashMap<&str, usize>) -> Field {
    let mut words = text.split(' ');
    let [name, shape, strategy] = [(); 3].map(|()| words.next().unwrap_or_default());
    let shape = parse_shape(shape, indices);
    Field {
        name: name.to_owned(),
        merge: strategy.contains("merge") && matches!(shape, Shape::List(_)),
        replace: strategy.contains("replace"),
        retain_keys: strategy.contains("retainKeys"),
        merge_key: words.next().map(str::to_owned),
        shape,
    }
}

fn parse_shape(text: &str, indices: &HashMap<&str, usize>) -> Shape {
    let inner = |text| {
        let shape = parse_shape(text, indices);
        Box::new(Field { shape, ..Field::default() })
    };
    match (text.split_at_checked(2), indices.get(text)) {
        (Some(("[]", item)), _) => Shape::List(inner(item)),
        (Some(("{}", values)), _) => Shape::Map(inner(values)),
        (_, Some(&index)) => Shape::Struct(index),
        _ if text == "any" => Shape::Any,
        _ => Shape::Scalar(text.to_owned()),
    }
}

/// One step of spreading the mark from fields to their parents. Returns whether any was added.
fn mark_strategic_fields(all: &mut [Definition]) -> bool {
    let mut added = false;
    for index in 0..all.len() {
        let is_strategic = |field: &Field| {
            let leads =
                matches!(field.shape, Shape::Struct(inner) if !all[inner].strategic.is_empty());
            leads || field.merge || field.replace || field.retain_keys
        };
        let fields = &all[index].fields;
        let marked: Vec<_> = (0..fields.len()).filter(|&i| is_strategic(&fields[i])).collect();
        added |= marked.len() > all[index].strategic.len();
        all[index].strategic = marked;
    }
    added
}
