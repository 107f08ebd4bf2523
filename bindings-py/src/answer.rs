//! Results out: described without the GIL, and then built as Python objects.

use kubepatch::internal::{Node, json};
use kubepatch::{Conflict, Path};
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyDict, PyList, PyString, PyTuple};
use serde_json::Value;

use crate::package;

/// The result of a call.
pub(crate) enum Answer<'a> {
    /// A whole object, in the form of the call's first document.
    Object(Node<'a>),
    /// A patch or a part of an object: JSON text if the first document was, or else plain data.
    Patch(Node<'a>),
    /// An `Object` or a `Patch` that is written as JSON already.
    Json(String),
    /// Plain data, whatever the form of the documents.
    Owned(Value),
    List(Vec<Answer<'a>>),
    /// A class of the package, and the arguments of its constructor.
    Record(&'static str, Vec<Answer<'a>>),
}

impl<T: Into<Value>> From<T> for Answer<'_> {
    fn from(value: T) -> Self {
        Self::Owned(value.into())
    }
}

impl Answer<'_> {
    /// A `.path` and its `.segments`.
    pub(crate) fn path(path: &Path) -> [Self; 2] {
        [path.to_string().into(), path.to_json().into()]
    }

    /// A record whose first fields are a path and its segments.
    pub(crate) fn at<const N: usize>(class: &'static str, path: &Path, rest: [Self; N]) -> Self {
        Self::Record(class, Self::path(path).into_iter().chain(rest).collect())
    }

    pub(crate) fn conflicts(conflicts: &[Conflict]) -> Self {
        let record = |it: &Conflict| Self::at("Conflict", &it.path, [it.manager.clone().into()]);
        Self::List(conflicts.iter().map(record).collect())
    }

    /// Turns each object and patch into JSON text.
    pub(crate) fn write_json(&mut self) {
        match self {
            Self::Object(node) | Self::Patch(node) => *self = Self::Json(json::write(*node)),
            Self::Record(_, fields) => fields.iter_mut().for_each(Self::write_json),
            _ => {}
        }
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
}

impl<'py> Writer<'_, 'py> {
    pub(crate) fn answer(&self, answer: Answer<'_>) -> PyResult<Bound<'py, PyAny>> {
        let py = self.py;
        let each = |parts: Vec<Answer<'_>>| -> PyResult<Vec<_>> {
            parts.into_iter().map(|part| self.answer(part)).collect()
        };
        match (answer, self.form) {
            (Answer::Object(node), Form::Model(like)) => package::rebuild(like, self.node(node)?),
            (Answer::Object(node) | Answer::Patch(node), _) => self.node(node),
            (Answer::Json(text), Form::Bytes) => Ok(PyBytes::new(py, text.as_bytes()).into_any()),
            (Answer::Json(text), _) => text.into_bound_py_any(py),
            (Answer::Owned(value), _) => self.value(&value),
            (Answer::List(items), _) => each(items)?.into_bound_py_any(py),
            (Answer::Record(class, fields), _) => {
                package::class(py, class)?.call1(PyTuple::new(py, each(fields)?)?)
            }
        }
    }

    /// Every dict and list is new, so that a result aliases neither an input nor itself.
    pub(crate) fn node(&self, node: Node<'_>) -> PyResult<Bound<'py, PyAny>> {
        let py = self.py;
        match node {
            Node::Null => Ok(py.None().into_bound(py)),
            Node::Bool(flag) => flag.into_bound_py_any(py),
            Node::Int(int) => int.into_bound_py_any(py),
            Node::Float(float)
                if matches!(self.form, Form::Yaml) && float.abs() >= i64::MAX as f64 =>
            {
                match json::write(node).parse::<i128>() {
                    Ok(integer) => integer.into_bound_py_any(py),
                    Err(_) => float.into_bound_py_any(py),
                }
            }
            Node::Float(float) => float.into_bound_py_any(py),
            Node::Str(text) => text.into_bound_py_any(py),
            Node::List(items) => self.list(items.into_iter().map(|item| self.node(item))),
            Node::Map(map) => self.dict(map.into_iter().map(|it| (it.key, self.node(it.value)))),
        }
    }

    fn value(&self, value: &Value) -> PyResult<Bound<'py, PyAny>> {
        let scalar = match value {
            Value::Array(items) => return self.list(items.iter().map(|item| self.value(item))),
            Value::Object(map) => {
                return self.dict(map.iter().map(|(key, value)| (&**key, self.value(value))));
            }
            Value::Null => Node::Null,
            Value::Bool(flag) => Node::Bool(*flag),
            Value::String(text) => Node::Str(text),
            Value::Number(number) => match number.as_i64() {
                Some(int) => Node::Int(int),
                None => number.as_f64().map_or(Node::Null, Node::Float),
            },
        };
        self.node(scalar)
    }

    fn list(
        &self,
        mut items: impl Iterator<Item = PyResult<Bound<'py, PyAny>>>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let list = PyList::empty(self.py);
        items.try_for_each(|item| list.append(item?))?;
        Ok(list.into_any())
    }

    fn dict<'k>(
        &self,
        mut members: impl Iterator<Item = (&'k str, PyResult<Bound<'py, PyAny>>)>,
    ) -> PyResult<Bound<'py, PyAny>> {
        let dict = PyDict::new(self.py);
        members.try_for_each(|(key, value)| dict.set_item(PyString::new(self.py, key), value?))?;
        Ok(dict.into_any())
    }
}
