//! The steps of every call: read the documents, run the engine, and build the result.

use std::sync::{Arc, LazyLock};

use kubepatch::internal::call::options::{KIND, TYPE};
use kubepatch::internal::call::{Call, Inputs, OperationSpec, operations};
use kubepatch::internal::json::Skim;
use kubepatch::internal::{Arena, KeptArena, Node, json, yaml};
use kubepatch::limits::check_text_length;
use kubepatch::{Result, Schema, Snapshot};
use pyo3::prelude::*;
use pyo3::types::{PyByteArray, PyBytes, PyDict, PyList, PyMemoryView, PyString, PyTuple};

use crate::answer::{Form, Writer, with_json_texts};
use crate::error::{Failure, Outcome, invalid_value};
use crate::held::Held;
use crate::model::{ModelClass, is_identified};
use crate::read::{Reader, lone_surrogate};
use crate::schema::{SchemaArgument, engine_schema};
use crate::snapshot::PySnapshot;
use crate::{options, package};

pub(crate) type Any<'py> = Bound<'py, PyAny>;

/// Below this much JSON the work takes less time than getting the GIL back from a busy thread.
const RELEASE_GIL_BYTES: usize = 64 << 10;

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
        self.skim(arena, similar, Skim::Never)
    }

    fn skim(self, arena: &'a Arena, similar: Node<'a>, skim: Skim) -> Result<Node<'a>> {
        match self {
            Self::Text(text) => json::skim_like(arena, text, similar, skim),
            Self::Bytes(bytes) => json::skim_bytes_like(arena, bytes, similar, skim),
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

/// Runs an operation of the call layer. `arguments` are its documents, and then its options.
#[pyfunction]
#[pyo3(name = "_call", signature = (operation, schema, /, *arguments, snapshot=None))]
pub(crate) fn call<'py>(
    operation: &str,
    schema: SchemaArgument<'_, 'py>,
    arguments: &Bound<'py, PyTuple>,
    snapshot: Option<&Bound<'py, PySnapshot>>,
) -> Outcome<Any<'py>> {
    let (py, operation) = (arguments.py(), operations::find(operation)?);
    let arguments = Vec::from_iter(arguments);
    let (documents, options) = arguments.split_at(operation.documents.len().min(arguments.len()));
    let options = &Vec::from_iter(options.iter().map(Some));
    let snapshot = snapshot.map(|snapshot| &snapshot.get().0);
    Arguments { py, schema, snapshot, documents, options }.run(operation)
}

pub(crate) struct Arguments<'a, 'py> {
    pub(crate) py: Python<'py>,
    pub(crate) schema: SchemaArgument<'a, 'py>,
    pub(crate) snapshot: Option<&'a Snapshot>,
    pub(crate) documents: &'a [Any<'py>],
    /// In the order of the operation's own.
    pub(crate) options: &'a [Option<&'a Any<'py>>],
}

impl<'py> Arguments<'_, 'py> {
    pub(crate) fn run(self, operation: &'static OperationSpec) -> Outcome<Any<'py>> {
        run_operation(operation, self).map_err(|failure| match failure {
            Failure::Refused(error) => operation.refuse(error).into(),
            exception => exception,
        })
    }
}

/// A document of any form as new dicts and lists.
#[pyfunction]
#[pyo3(name = "_plain_copy")]
pub(crate) fn plain_copy<'py>(document: &Any<'py>) -> Outcome<Any<'py>> {
    let (py, arena, mut held) = (document.py(), Arena::new(), Held::default());
    let mut reader = Reader::new(py, &arena, &mut held);
    let inputs = read(&arena, &mut reader, Inputs::Objects, std::slice::from_ref(document))?.inputs;
    Ok(Writer::plain(py).node(inputs[0].parse(&arena, Node::Null)?)?)
}

fn run_operation<'py>(
    operation: &'static OperationSpec,
    Arguments { py, schema, snapshot, documents, options }: Arguments<'_, 'py>,
) -> Outcome<Any<'py>> {
    static BUILTIN: LazyLock<Schema> = LazyLock::new(Schema::builtin);
    let schema = engine_schema(schema).unwrap_or_else(|| &BUILTIN);
    let several = match (operation.inputs, documents) {
        (Inputs::Patches, [patches]) => Some(
            items_of(patches)?.ok_or_else(|| invalid_value("combine takes a list of patches"))?,
        ),
        (Inputs::Stream, [documents]) => items_of(documents)?,
        _ => None,
    };
    let documents = several.as_deref().unwrap_or(documents);

    let arena = KeptArena::for_text(0);
    let (mut held, mut spare) = (Held::default(), None);
    let mut options = options::read(&arena, operation, options)?;
    let mut reader = Reader::new(py, &arena, &mut held);
    let Read { inputs, form, definition, bytes } =
        read(&arena, &mut reader, operation.inputs, documents)?;
    // Only strategic patches cannot do without a type, so only they take it from a model's class.
    if let Some(definition) = definition.filter(|_| options.get(KIND.name).is_none())
        && options.get_str(TYPE.name).is_none_or(|name| name == "strategic")
    {
        options = options.with(&arena, KIND.name, definition);
    }
    let as_text = matches!(form, Form::Text | Form::Bytes);
    let answer = run(py, bytes, &arena, &mut spare, |arena| {
        let documents = operation.inputs.read(arena, inputs.len(), |position, similar| {
            match (operation.inputs, inputs[position]) {
                (Inputs::Text, Input::Text(text)) => Ok(text.into()),
                (Inputs::Text, Input::Bytes(bytes)) => {
                    yaml::decode_text(arena, bytes).map(Node::Str)
                }
                (_, input) if as_text => input.skim(arena, similar, operation.skim_at(position)),
                (_, input) => input.parse(arena, similar),
            }
        })?;
        let answer = operation.run(Call { arena, schema, snapshot, documents, options })?;
        Ok(with_json_texts(answer, operation.returns, as_text))
    })?;
    Ok(Writer { py, form, strings: reader.held().strings(&arena) }
        .answer(answer, operation.returns)?)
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

/// Whether the model at `index` gets the `apiVersion` and `kind` of its class.
fn identifies(roles: Inputs, index: usize, inputs: &[Input<'_>]) -> bool {
    match roles {
        Inputs::Objects | Inputs::Stream => true,
        Inputs::LiveAndPatch => index == 0,
        Inputs::ObjectAndPatch | Inputs::Patches | Inputs::Text => false,
        // The versions must agree, or the patch would add or delete the two fields.
        Inputs::Versions => inputs.iter().any(|input| match input {
            Input::Tree(node) => is_identified(*node),
            Input::Text(_) | Input::Bytes(_) => true,
        }),
    }
}

pub(crate) struct Read<'a, 'py> {
    pub(crate) inputs: &'a [Input<'a>],
    form: Form<'a, 'py>,
    definition: Option<&'a str>,
    /// About how much JSON the documents are.
    pub(crate) bytes: usize,
}

pub(crate) fn read<'a, 'py>(
    arena: &'a Arena,
    reader: &mut Reader<'a, 'py>,
    roles: Inputs,
    documents: &'a [Any<'py>],
) -> Outcome<Read<'a, 'py>> {
    let mut inputs = arena.vec(documents.len());
    let (mut form, mut first_tree, mut models, mut bytes) = (None, None, Vec::new(), 0);
    for document in documents {
        let (input, its_form) = match Input::text(arena, document)? {
            Some(input) if roles == Inputs::Text => (input, Some(Form::Yaml)),
            None if roles == Inputs::Text => {
                return Err(
                    invalid_value("load_yaml takes a str or bytes; read the file first").into()
                );
            }
            Some(input @ Input::Text(_)) => (input, Some(Form::Text)),
            Some(input) => (input, Some(Form::Bytes)),
            None if document.is_none() => (Input::Tree(Node::Null), None),
            None => {
                let node = reader.read(
                    document,
                    first_tree.filter(|_| roles.are_similar()).unwrap_or(Node::Null),
                )?;
                first_tree.get_or_insert(node);
                let class = model_class(document)?;
                let its_form = if class.is_some() { Form::Model(document) } else { Form::Plain };
                models.extend(class.map(|class| (inputs.len(), class, node)));
                (Input::Tree(node), Some(its_form))
            }
        };
        form = form.or(its_form);
        bytes += input.text_length();
        if roles.are_many() {
            check_text_length(bytes)?;
        } else {
            bytes += reader.restart_limits();
        }
        inputs.push(input);
    }
    let mut definition = None;
    for (index, class, mut node) in models {
        if identifies(roles, index, &inputs) {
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

fn model_class(document: &Any<'_>) -> PyResult<Option<Arc<ModelClass>>> {
    if document.is_exact_instance_of::<PyDict>() || document.is_exact_instance_of::<PyList>() {
        return Ok(None);
    }
    ModelClass::of(document)
}
