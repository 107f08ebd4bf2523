//! The steps of every call: read the documents, run the engine, and build the result.

use std::marker::PhantomData;

use kubepatch::internal::{Arena, Node, json};
use kubepatch::limits::check_text_length;
use kubepatch::{PatchType, Result};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyDict, PyList, PyMemoryView, PyString};

use crate::answer::{Answer, Form, Writer};
use crate::error::Outcome;
use crate::model::{ModelClass, is_identified};
use crate::package;
use crate::read::{Held, Reader, lone_surrogate};

pub(crate) type Any<'py> = Bound<'py, PyAny>;

/// Below this much JSON the work takes less time than getting the GIL back from a busy thread.
const RELEASE_GIL_BYTES: usize = 64 << 10;

/// What the documents of a call are to each other.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Documents {
    /// Versions of one object or fragment.
    Versions,
    /// An object or a fragment, and a patch.
    ObjectAndPatch,
    /// Any number of patches, which count against the limits together.
    Patches,
    /// Whole objects, such as a live one and a manifest. Models get their `apiVersion` and `kind`.
    Objects,
    /// A whole object and a patch.
    LiveAndPatch,
}

/// The documents of a call, read.
pub(crate) struct Trees<'a, 'options> {
    pub(crate) arena: &'a Arena,
    pub(crate) nodes: &'a [Node<'a>],
    /// The definition that the first document's class names, where the document itself does not.
    definition: Option<&'a str>,
    /// Tells the compiler that the call's options outlive the trees, which may borrow from them.
    options: PhantomData<&'a &'options ()>,
}

impl<'a> Trees<'a, '_> {
    /// The first document, as a live object that may not exist yet.
    pub(crate) fn live(&self) -> Option<Node<'a>> {
        Some(self.nodes[0]).filter(|live| !live.is_null())
    }

    /// The `kind=` for the engine. Only strategic patches cannot do without one.
    pub(crate) fn kind(&self, given: Option<&'a str>, patch_type: PatchType) -> Option<&'a str> {
        given.or(self.definition.filter(|_| patch_type == PatchType::Strategic))
    }
}

/// A document that no longer needs the GIL.
#[derive(Clone, Copy)]
pub(crate) enum Input<'a> {
    Text(&'a str),
    Bytes(&'a [u8]),
    Tree(Node<'a>),
}

impl<'a> Input<'a> {
    /// `None` unless `document` is text.
    pub(crate) fn text(arena: &'a Arena, document: &'a Any<'_>) -> Outcome<Option<Self>> {
        if document.is_exact_instance_of::<PyDict>() {
            Ok(None)
        } else if let Ok(text) = document.cast::<PyString>() {
            let text = text.to_str().map_err(|_| lone_surrogate())?;
            Ok(Some(Self::Text(text)))
        } else if let Ok(bytes) = document.cast::<PyBytes>() {
            Ok(Some(Self::Bytes(bytes.as_bytes())))
        } else if document.is_instance_of::<PyByteArray>()
            || document.is_instance_of::<PyMemoryView>()
        {
            // Another thread may write to these, so they are copied.
            check_text_length(document.len()?)?;
            let copy = document.py().get_type::<PyBytes>().call1((document,))?;
            let copy = copy.cast::<PyBytes>().map_err(PyErr::from)?;
            Ok(Some(Self::Bytes(arena.collect(copy.as_bytes().iter().copied()).leak())))
        } else {
            Ok(None)
        }
    }

    pub(crate) fn text_length(self) -> usize {
        match self {
            Self::Text(text) => text.len(),
            Self::Bytes(bytes) => bytes.len(),
            Self::Tree(_) => 0,
        }
    }

    pub(crate) fn parse(self, arena: &'a Arena, similar: Node<'a>) -> Result<Node<'a>> {
        match self {
            Self::Text(text) => json::parse_like(arena, text, similar),
            Self::Bytes(bytes) => json::parse_bytes_like(arena, bytes, similar),
            Self::Tree(node) => Ok(node),
        }
    }
}

/// The items of an argument that holds several documents. `None` when it is one document.
pub(crate) fn items_of<'py>(argument: &Any<'py>) -> PyResult<Option<Vec<Any<'py>>>> {
    if argument.is_instance_of::<PyDict>() || argument.is_instance_of::<PyString>() {
        return Ok(None);
    }
    if argument.is_instance_of::<PyList>() || package::is_collection(argument)? {
        return argument.try_iter()?.collect::<PyResult<_>>().map(Some);
    }
    Ok(None)
}

/// Runs `work` on the trees of `documents`, and returns its answer in the form of the first.
pub(crate) fn call<'py, 'options>(
    py: Python<'py>,
    roles: Documents,
    documents: &[&Any<'py>],
    work: impl for<'a> FnOnce(Trees<'a, 'options>) -> Result<Answer<'a>> + Send,
) -> Outcome<Any<'py>> {
    let (arena, mut held) = (Arena::new(), Held::default());
    let mut reader = Reader::new(py, &arena, &mut held);
    let Read { inputs, form, definition, bytes } = read(&arena, &mut reader, roles, documents)?;
    let as_text = matches!(form, Form::Text | Form::Bytes);
    let mut spare = None;
    let answer = run(py, bytes, &arena, &mut spare, |arena| {
        let nodes = parse(arena, roles, inputs)?;
        let mut answer = work(Trees { arena, nodes, definition, options: PhantomData })?;
        if as_text {
            answer.write_json();
        }
        Ok(answer)
    })?;
    Ok(Writer { py, form }.answer(answer)?)
}

fn parse<'a>(arena: &'a Arena, roles: Documents, inputs: &[Input<'a>]) -> Result<&'a [Node<'a>]> {
    // A three-way diff compares the middle document with both of the others.
    let base_index = usize::from(roles == Documents::Versions && inputs.len() == 3);
    let Some(base) = inputs.get(base_index) else { return Ok(&[]) };
    let base = base.parse(arena, Node::Null)?;
    let nodes = inputs.iter().enumerate().map(|(index, input)| {
        if index == base_index { Ok(base) } else { input.parse(arena, roles.similar(Some(base))) }
    });
    Ok(arena.try_collect(nodes)?.leak())
}

/// Runs `work`, which reads about `bytes` of JSON, and lets other threads run if that is a lot.
///
/// An arena in use cannot be shared with code that runs without the GIL, which gets `spare`.
pub(crate) fn run<'a, T: Send>(
    py: Python<'_>,
    bytes: usize,
    arena: &'a Arena,
    spare: &'a mut Option<Arena>,
    work: impl FnOnce(&'a Arena) -> Result<T> + Send,
) -> Result<T> {
    if bytes < RELEASE_GIL_BYTES {
        arena.reserve_for_text(bytes);
        work(arena)
    } else {
        py.detach(move || work(spare.insert(Arena::for_text(bytes))))
    }
}

impl Documents {
    /// What a later document is likely to repeat.
    fn similar(self, first: Option<Node<'_>>) -> Node<'_> {
        first.filter(|_| matches!(self, Self::Versions | Self::Objects)).unwrap_or(Node::Null)
    }

    /// Whether the model at `index` gets the `apiVersion` and `kind` of its class.
    fn identifies(self, index: usize, inputs: &[Input<'_>]) -> bool {
        match self {
            Self::Objects => true,
            Self::LiveAndPatch => index == 0,
            Self::ObjectAndPatch | Self::Patches => false,
            // The versions must agree, or the patch would add or delete the two fields.
            Self::Versions => inputs.iter().any(|input| match input {
                Input::Tree(node) => is_identified(*node),
                Input::Text(_) | Input::Bytes(_) => true,
            }),
        }
    }
}

struct Read<'a, 'py> {
    inputs: &'a [Input<'a>],
    form: Form<'a, 'py>,
    definition: Option<&'a str>,
    /// About how much JSON the documents are.
    bytes: usize,
}

fn read<'a, 'py>(
    arena: &'a Arena,
    reader: &mut Reader<'a, 'py>,
    roles: Documents,
    documents: &[&'a Any<'py>],
) -> Outcome<Read<'a, 'py>> {
    let mut inputs = arena.vec(documents.len());
    let (mut form, mut first_tree, mut models, mut bytes) = (None, None, Vec::new(), 0);
    for &document in documents {
        let (input, its_form) = match Input::text(arena, document)? {
            Some(input @ Input::Text(_)) => (input, Some(Form::Text)),
            Some(input) => (input, Some(Form::Bytes)),
            None if document.is_none() => (Input::Tree(Node::Null), None),
            None => {
                let node = reader.read(document, roles.similar(first_tree))?;
                first_tree.get_or_insert(node);
                let class = model_class(document)?;
                let its_form = if class.is_some() { Form::Model(document) } else { Form::Plain };
                models.extend(class.map(|class| (inputs.len(), class, node)));
                (Input::Tree(node), Some(its_form))
            }
        };
        form = form.or(its_form);
        bytes += input.text_length();
        if roles == Documents::Patches {
            check_text_length(bytes)?;
        } else {
            bytes += reader.restart_limits();
        }
        inputs.push(input);
    }
    let mut definition = None;
    for (index, class, mut node) in models {
        if roles.identifies(index, &inputs) {
            node = class.identify(arena, node);
            inputs[index] = Input::Tree(node);
        }
        if index == 0 && !is_identified(node) {
            definition = class.definition().map(|name| arena.str(&name));
        }
    }
    let (inputs, bytes) = (inputs.leak(), bytes + reader.restart_limits());
    Ok(Read { inputs, form: form.unwrap_or(Form::Plain), definition, bytes })
}

fn model_class(document: &Any<'_>) -> PyResult<Option<ModelClass>> {
    if document.is_exact_instance_of::<PyDict>() || document.is_exact_instance_of::<PyList>() {
        return Ok(None);
    }
    ModelClass::of(document)
}
