//! Results out: written as JSON without the GIL where they can be, and then built as Python objects.

use kubepatch::internal::call::Returns;
use kubepatch::internal::{Map, Node, json};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList};

use crate::held::Strings;
use crate::package;

/// Most fit these. glibc is quickest to give up to 1 KiB.
const USUAL_PATCH_BYTES: usize = 1 << 10;
const USUAL_OBJECT_BYTES: usize = 4 << 10;

/// An operation's result, or one member of it.
pub(crate) enum Answer<'a> {
    Tree(Node<'a>),
    Json(String),
    Record(Vec<(&'a str, Returns, Answer<'a>)>),
}

/// With `as_text`, turns each object and patch into JSON text.
pub(crate) fn with_json_texts(node: Node<'_>, returns: Returns, as_text: bool) -> Answer<'_> {
    match (returns, node) {
        (Returns::Record(documents), Node::Map(record)) => {
            let members = record.into_iter().map(|member| {
                let listed = documents
                    .iter()
                    .find(|(name, _)| *name == member.key && !member.value.is_null());
                let returns = listed.map_or(Returns::Data, |&(_, returns)| returns);
                (member.key, returns, with_json_texts(member.value, returns, as_text))
            });
            Answer::Record(members.collect())
        }
        (Returns::ObjectOrNull, Node::Null) => Answer::Tree(node),
        (Returns::Object | Returns::ObjectOrNull | Returns::Patch, _) if as_text => {
            // It is soon copied, so room to spare costs less than measuring it first.
            let is_patch = matches!(returns, Returns::Patch);
            let mut text = String::with_capacity(if is_patch {
                USUAL_PATCH_BYTES
            } else {
                USUAL_OBJECT_BYTES
            });
            json::write_into(&mut text, node);
            Answer::Json(text)
        }
        _ => Answer::Tree(node),
    }
}

/// The form of a document, which the results of a call take from its first.
#[derive(Clone, Copy)]
pub(crate) enum Form<'a, 'py> {
    Plain,
    Text,
    Bytes,
    /// Plain data, with the numbers that `json.loads` would find in kubectl's output.
    Yaml,
    /// A model of the official client.
    Model(&'a Bound<'py, PyAny>),
}

pub(crate) struct Writer<'a, 'py> {
    pub(crate) py: Python<'py>,
    pub(crate) form: Form<'a, 'py>,
    pub(crate) strings: Strings<'a, 'py>,
}

impl<'py> Writer<'_, 'py> {
    /// For plain data that has nothing of a call's inputs.
    pub(crate) fn plain(py: Python<'py>) -> Self {
        Self { py, form: Form::Plain, strings: Strings::default() }
    }

    pub(crate) fn answer(
        &self,
        answer: Answer<'_>,
        returns: Returns,
    ) -> PyResult<Bound<'py, PyAny>> {
        match (answer, self.form, returns) {
            (Answer::Tree(Node::Null), _, Returns::ObjectOrNull) => self.node(Node::Null),
            (Answer::Tree(node), Form::Model(like), Returns::Object | Returns::ObjectOrNull) => {
                package::rebuild(like, self.node(node)?)
            }
            (Answer::Tree(node), ..) => self.node(node),
            (Answer::Json(text), Form::Bytes, _) => {
                Ok(PyBytes::new(self.py, text.as_bytes()).into_any())
            }
            (Answer::Json(text), ..) => text.into_bound_py_any(self.py),
            (Answer::Record(members), ..) => {
                let dict = PyDict::new(self.py);
                for (name, returns, member) in members {
                    dict.set_item(name, self.answer(member, returns)?)?;
                }
                Ok(dict.into_any())
            }
        }
    }

    /// Every dict and list is new, so that a result aliases neither an input nor itself.
    pub(crate) fn node(&self, node: Node<'_>) -> PyResult<Bound<'py, PyAny>> {
        self.value(&node).map_err(|error| *error)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value(&self, node: &Node<'_>) -> Built<'py> {
        match *node {
            Node::Str(text) => Ok(self.strings.get(self.py, text)),
            Node::Map(map) => self.dict(map),
            _ => self.other(node),
        }
    }

    fn other(&self, node: &Node<'_>) -> Built<'py> {
        let py = self.py;
        Ok(match *node {
            Node::Bool(flag) => flag.into_bound_py_any(py)?,
            Node::Int(int) => int.into_bound_py_any(py)?,
            Node::Float(float)
                if matches!(self.form, Form::Yaml) && float.abs() >= i64::MAX as f64 =>
            {
                match json::write(*node).parse::<i128>() {
                    Ok(integer) => integer.into_bound_py_any(py)?,
                    Err(_) => float.into_bound_py_any(py)?,
                }
            }
            Node::Float(float) => float.into_bound_py_any(py)?,
            Node::List(items) => {
                let list = PyList::empty(py);
                for item in items.items() {
                    list.append(self.value(item)?)?;
                }
                list.into_any()
            }
            _ => py.None().into_bound(py),
        })
    }

    fn dict(&self, map: Map<'_>) -> Built<'py> {
        let dict = PyDict::new(self.py);
        for member in map.members() {
            let value = self.value(&member.value)?;
            match self.strings.find(member.key) {
                Some(key) => dict.set_item(key, value)?,
                None => dict.set_item(member.key, value)?,
            }
        }
        Ok(dict.into_any())
    }
}

/// With the error boxed it fits two registers. Copying a `PyResult` takes a tenth of a patch of dicts.
type Built<'py> = Result<Bound<'py, PyAny>, Box<PyErr>>;
