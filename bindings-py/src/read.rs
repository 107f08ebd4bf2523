//! Python objects in.
//!
//! The walk reads borrowed references and borrows each string's UTF-8, which needs `unsafe`. With
//! counted references and copied strings, a diff of two Deployments takes 41 µs instead of 26.
#![allow(unsafe_code)]

use std::rc::Rc;

use foldhash::HashMap;
use kubepatch::internal::value::integer_out_of_range;
use kubepatch::internal::{Arena, List, Map, Member, Node, json, same_name};
use kubepatch::limits::MAX_TEXT_BYTES;
use kubepatch::{Error, ErrorKind, Result};
use pyo3::prelude::*;
use pyo3::types::{PyBool, PyDict, PyFloat, PyInt, PyList, PyString};
use pyo3::{Borrowed, PyTypeInfo, ffi, intern};

use crate::ancestors::Ancestors;
use crate::error::{Failure, Outcome, invalid_value, is_patch_error};
use crate::held::Held;
use crate::members::{Members, MembersLike};
use crate::model::{ModelClass, SeenClasses, StoredFields};
use crate::package;
use crate::times::usual_time;

/// The values in one document. One that is referred to twice counts twice, as it would in JSON.
const MAX_VALUES: usize = 2_000_000;

/// Most of a model's fields are `None`.
const USUAL_SET_FIELDS: usize = 8;

pub(crate) struct Reader<'a, 'py> {
    py: Python<'py>,
    arena: &'a Arena,
    held: &'a mut Held<'py>,
    ancestors: Ancestors<'a>,
    /// By the address of the value.
    converted: HashMap<usize, Converted<'py>>,
    /// Fetched for the first value that is not plain data.
    classes: Option<Rc<SeenClasses>>,
    /// Counts the times that Python code had a say, after which a dict's keys may come twice.
    detours: usize,
    values: usize,
    string_bytes: usize,
    /// For schemas, whose bounds may be any `uint64` and never reach a result.
    pub(crate) rounds_integers: bool,
    /// An exception of the user's own code, which goes out unchanged.
    exception: Option<PyErr>,
}

/// What `_plain.plain` answered for a value, which is kept so that no other gets its address.
struct Converted<'py> {
    _value: Bound<'py, PyAny>,
    plain: Bound<'py, PyAny>,
}

impl<'a, 'py> Reader<'a, 'py> {
    pub(crate) fn new(py: Python<'py>, arena: &'a Arena, held: &'a mut Held<'py>) -> Self {
        Self {
            py,
            arena,
            held,
            ancestors: Ancestors::new(arena),
            converted: HashMap::default(),
            classes: None,
            detours: 0,
            values: 0,
            string_bytes: 0,
            rounds_integers: false,
            exception: None,
        }
    }

    /// The tree of `document`, which shares the parts that are equal in `similar`.
    pub(crate) fn read(
        &mut self,
        document: &Bound<'py, PyAny>,
        similar: Node<'a>,
    ) -> Outcome<Node<'a>> {
        self.held.reserve();
        self.value(document.as_borrowed(), similar)
            .and_then(refuse_snake_case)
            .map_err(|error| self.exception.take().map_or(Failure::Refused(error), Failure::from))
    }

    /// The strings of all that was read.
    pub(crate) fn held(&self) -> &Held<'py> {
        self.held
    }

    /// Gives the next document limits of its own. Returns about how long the last ones are as JSON.
    pub(crate) fn restart_limits(&mut self) -> usize {
        std::mem::take(&mut self.string_bytes) + 4 * std::mem::take(&mut self.values)
    }

    fn value(&mut self, value: Borrowed<'_, 'py, PyAny>, similar: Node<'a>) -> Result<Node<'a>> {
        let mut read = Node::Null;
        self.value_to(value, Some(&similar), |node, _| read = node).map(|()| read)
    }

    /// Gives `receive` the node, and whether that is `similar` itself. Returning it from every branch
    /// would send it through memory.
    ///
    /// `value` may be freed as soon as any Python code runs, so each branch that can run some takes
    /// a reference first.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn value_to(
        &mut self,
        value: Borrowed<'_, 'py, PyAny>,
        similar: Option<&Node<'a>>,
        receive: impl FnOnce(Node<'a>, bool),
    ) -> Result<()> {
        let address = value.as_ptr().addr();
        if value.is_exact_instance_of::<PyString>() {
            let text = self.text(value)?;
            match similar {
                Some(&Node::Str(known)) if same_name(known, text) => {
                    receive(Node::Str(known), true)
                }
                _ => receive(Node::Str(self.held.hold(value, text)), false),
            }
        } else if let Some(dict) = exactly::<PyDict>(value) {
            let similar = similar.and_then(|it| it.as_map());
            let map = match dict.len() {
                // Most of the values in `managedFields`.
                0 if self.ancestors.have_room() => Map::EMPTY,
                length => self.map(&dict.to_owned(), length, address, similar)?,
            };
            receive(map.into(), similar.is_some_and(|known| known.same(map)));
        } else if let Some(list) = exactly::<PyList>(value) {
            let similar = similar.and_then(|it| it.as_list());
            let list = self.list(&list.to_owned(), address, similar)?;
            receive(list.into(), similar.is_some_and(|known| known.same(list)));
        } else {
            let node = self.other(value, similar.copied().unwrap_or(Node::Null))?;
            receive(node, similar.is_some_and(|known| known.same(node)));
        }
        Ok(())
    }

    fn other(&mut self, value: Borrowed<'_, 'py, PyAny>, similar: Node<'a>) -> Result<Node<'a>> {
        // Asking a model whether it is a subclass of each scalar takes longer than this.
        let is_model = self.classes.as_ref().is_some_and(|it| it.of(value).flatten().is_some());
        let scalar = if is_model { None } else { self.scalar(value) };
        scalar.unwrap_or_else(|| self.foreign(&value.to_owned(), similar))
    }

    /// Subclasses count, such as enums and the scalars of YAML libraries.
    #[inline]
    fn scalar(&mut self, value: Borrowed<'_, 'py, PyAny>) -> Option<Result<Node<'a>>> {
        if let Some(flag) = exactly::<PyBool>(value) {
            Some(Ok(Node::Bool(flag.is_true())))
        } else if value.is_none() {
            Some(Ok(Node::Null))
        } else if value.is_exact_instance_of::<PyInt>() || value.is_instance_of::<PyInt>() {
            let value = value.to_owned();
            Some(value.extract().map(Node::Int).or_else(|_: PyErr| self.huge_integer(&value)))
        } else if let Ok(float) = value.cast::<PyFloat>() {
            let float = float.value();
            let not_finite = || invalid_value("JSON has no NaN or infinity; use a string or None");
            Some(if float.is_finite() { Ok(Node::Float(float)) } else { Err(not_finite()) })
        } else if value.is_instance_of::<PyString>() {
            Some(self.text(value).map(|text| Node::Str(self.held.hold(value, text))))
        } else {
            None
        }
    }

    /// Kubernetes holds a number past 64 bits as a float, and writes it with no exponent. Only an
    /// integer that it could have written so loses nothing by being read as that float.
    #[cold]
    fn huge_integer(&mut self, integer: &Bound<'py, PyAny>) -> Result<Node<'a>> {
        self.detours += 1;
        let integer = integer.extract::<i128>().map_err(|_| integer_out_of_range())?;
        let float = Node::Float(integer as f64);
        let is_exact = || json::write(float) == integer.to_string();
        if self.rounds_integers || is_exact() { Ok(float) } else { Err(integer_out_of_range()) }
    }

    /// `string` must be a `str`. The text may be kept only once the string is [held](Held::hold).
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn text(&mut self, string: Borrowed<'_, 'py, PyAny>) -> Result<&'a str> {
        let mut length = 0;
        // SAFETY: `string` is a live object, and this thread has the GIL.
        let start = unsafe { ffi::PyUnicode_AsUTF8AndSize(string.as_ptr(), &raw mut length) };
        if start.is_null() {
            drop(PyErr::take(self.py));
            return Err(lone_surrogate());
        }
        // SAFETY: the bytes are UTF-8 and last as long as the string. Each caller either drops them
        // before any Python code runs, or puts it in `held`, which is borrowed for 'a and never shrinks.
        let text: &'a str = unsafe {
            str::from_utf8_unchecked(std::slice::from_raw_parts(start.cast(), length as usize))
        };
        self.string_bytes += text.len();
        if self.string_bytes > MAX_TEXT_BYTES {
            return Err(too_large());
        }
        Ok(text)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn map(
        &mut self,
        dict: &Bound<'py, PyDict>,
        length: usize,
        address: usize,
        similar: Option<Map<'a>>,
    ) -> Result<Map<'a>> {
        match similar {
            None => self.members(dict, length, address, |arena| arena.vec(length)),
            Some(it) => {
                self.members(dict, length, address, |arena| MembersLike::new(arena, length, it))
            }
        }
    }

    #[inline(never)]
    fn members<M: Members<'a>>(
        &mut self,
        dict: &Bound<'py, PyDict>,
        length: usize,
        address: usize,
        start: impl FnOnce(&'a Arena) -> M,
    ) -> Result<Map<'a>> {
        self.enter(address, length)?;
        let mut members = start(self.arena);
        let (mut position, detours) = (0, self.detours);
        for _ in 0..length {
            // SAFETY: reading the key runs no Python code unless it fails, which ends the loop, and
            // `self.value_to` takes a reference before it runs any.
            let Some((key, value)) = (unsafe { next_member(dict, &mut position) }) else { break };
            if !key.is_exact_instance_of::<PyString>() {
                self.check_key(key)?;
            }
            let text = self.text(key)?;
            let twin = members.twin(text);
            let key = twin.map_or_else(|| self.held.hold(key, text), |twin| twin.key);
            self.member(&mut members, key, twin, value)?;
        }
        self.ancestors.leave();
        Ok(members.finish(self.arena, detours != self.detours))
    }

    /// An official model from its `__dict__`. Its `None` means absent, where a dict's deletes.
    fn model(
        &mut self,
        fields: &StoredFields,
        dict: &Bound<'py, PyDict>,
        address: usize,
        mut members: impl Members<'a>,
    ) -> Result<Map<'a>> {
        self.enter(address, 0)?;
        let length = dict.len();
        let (mut position, detours) = (0, self.detours);
        for _ in 0..length {
            // SAFETY: finding the key runs no Python code, and `self.value_to` takes a reference before
            // it runs any.
            let Some((name, value)) = (unsafe { next_member(dict, &mut position) }) else { break };
            if !value.is_none()
                && let Some(key) = fields.key(name)
            {
                let twin = members.twin(key);
                self.member(&mut members, key, twin, value)?;
            }
        }
        self.ancestors.leave();
        let map = members.finish(self.arena, detours != self.detours);
        self.count_values(map.len()).map(|()| map)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn member(
        &mut self,
        members: &mut impl Members<'a>,
        key: &'a str,
        twin: Option<&Member<'a>>,
        value: Borrowed<'_, 'py, PyAny>,
    ) -> Result<()> {
        self.value_to(
            value,
            twin.map(|twin| &twin.value),
            #[cfg_attr(not(debug_assertions), inline(always))]
            |value, is_similar| members.push(Member { key, value }, is_similar),
        )
        .map_err(|error| error.within(key))
    }

    #[cold]
    fn check_key(&mut self, key: Borrowed<'_, 'py, PyAny>) -> Result<()> {
        self.detours += 1;
        if key.is_instance_of::<PyString>() {
            return Ok(());
        }
        let name = key.get_type().name().map(|name| name.to_string()).unwrap_or_default();
        Err(invalid_value(format!(
            "a key has the type {name}; JSON keys are strings, so quote it or convert it with str()"
        )))
    }

    fn list(
        &mut self,
        list: &Bound<'py, PyList>,
        address: usize,
        similar: Option<List<'a>>,
    ) -> Result<List<'a>> {
        let length = list.len();
        self.enter(address, length)?;
        let known = similar.unwrap_or(List::EMPTY).items();
        let mut items = self.arena.vec(length);
        let mut same = 0;
        for index in 0..length {
            // SAFETY: `self.value_to` takes a reference before it runs any Python code.
            let Some(item) = (unsafe { item_at(list, index) }) else { break };
            self.value_to(
                item,
                known.get(index),
                #[cfg_attr(not(debug_assertions), inline(always))]
                |item, is_similar| {
                    same += usize::from(is_similar);
                    items.push(item);
                },
            )
            .map_err(|error| error.within(index))?;
        }
        self.ancestors.leave();
        Ok(match similar {
            Some(similar) if same == length && same == known.len() => similar,
            _ => self.arena.finish_list(items),
        })
    }

    /// Reads a model, a mapping, a time or the like.
    #[inline(never)]
    fn foreign(&mut self, value: &Bound<'py, PyAny>, similar: Node<'a>) -> Result<Node<'a>> {
        let address = value.as_ptr().addr();
        let classes = Rc::clone(self.classes.get_or_insert_with(|| Rc::new(SeenClasses::now())));
        let described;
        let class = match classes.of(value.as_borrowed()) {
            Some(class) => class,
            None => {
                self.detours += 1;
                described = ModelClass::of(value).map_err(|error| self.raised(error))?;
                self.classes = None;
                described.as_ref()
            }
        };
        if let Some(fields) = class.and_then(|class| class.stored_fields.as_ref())
            && let Ok(dict) = value.getattr(intern!(self.py, "__dict__"))
            && let Ok(dict) = dict.cast_exact()
        {
            let (arena, room) = (self.arena, USUAL_SET_FIELDS);
            let map = match similar.as_map() {
                None => self.model(fields, dict, address, arena.vec(room)),
                Some(it) => self.model(fields, dict, address, MembersLike::new(arena, room, it)),
            };
            return map.map(Node::Map);
        }
        self.detours += 1;
        if let Some(time) = usual_time(self.arena, value).map_err(|error| self.raised(error))? {
            self.string_bytes += time.len();
            return Ok(time.into());
        }
        let plain = match self.converted.get(&address) {
            Some(converted) => converted.plain.clone(),
            None => self.convert(value)?,
        };
        if let Ok(dict) = plain.cast_exact::<PyDict>() {
            self.map(dict, dict.len(), address, similar.as_map()).map(Node::Map)
        } else if let Ok(list) = plain.cast_exact() {
            self.list(list, address, similar.as_list()).map(Node::List)
        } else {
            let not_json = || Err(invalid_value("the value has no JSON form"));
            self.scalar(plain.as_borrowed()).unwrap_or_else(not_json)
        }
    }

    fn convert(&mut self, value: &Bound<'py, PyAny>) -> Result<Bound<'py, PyAny>> {
        let plain = package::plain(value).map_err(|error| self.raised(error))?;
        self.converted.insert(
            value.as_ptr().addr(),
            Converted { _value: value.clone(), plain: plain.clone() },
        );
        Ok(plain)
    }

    #[cold]
    fn raised(&mut self, error: PyErr) -> Error {
        if is_patch_error(self.py, &error) {
            return invalid_value(error.value(self.py).to_string());
        }
        self.exception = Some(error);
        invalid_value("reading the value raised an exception")
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn enter(&mut self, address: usize, length: usize) -> Result<()> {
        self.ancestors.enter(address)?;
        self.count_values(length)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn count_values(&mut self, count: usize) -> Result<()> {
        self.values += count;
        if self.values > MAX_VALUES { Err(too_large()) } else { Ok(()) }
    }
}

/// A cast that fails makes an error, which takes and drops a reference to the type.
#[cfg_attr(not(debug_assertions), inline(always))]
fn exactly<'v, 'py, T: PyTypeInfo>(
    value: Borrowed<'v, 'py, PyAny>,
) -> Option<Borrowed<'v, 'py, T>> {
    value.is_exact_instance_of::<T>().then(|| value.cast_exact().ok())?
}

/// The key and value after `position`.
///
/// # Safety
/// Only the dict keeps them alive, whatever their lifetime says. Python code may change the dict,
/// so the caller must take a reference of its own to use either of them after any has run.
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn next_member<'d, 'py>(
    dict: &'d Bound<'py, PyDict>,
    position: &mut ffi::Py_ssize_t,
) -> Option<(Borrowed<'d, 'py, PyAny>, Borrowed<'d, 'py, PyAny>)> {
    let (mut key, mut value) = (std::ptr::null_mut(), std::ptr::null_mut());
    // SAFETY: this thread has the GIL. `PyDict_Next` checks `position` against the dict as it is
    // now, so a dict that has changed is still safe, and on success both pointers are live objects.
    unsafe {
        (ffi::PyDict_Next(dict.as_ptr(), position, &raw mut key, &raw mut value) != 0)
            .then(|| (Borrowed::from_ptr(dict.py(), key), Borrowed::from_ptr(dict.py(), value)))
    }
}

/// The item at `index`, unless Python code has shortened the list meanwhile.
///
/// # Safety
/// As for [`next_member`].
#[cfg_attr(not(debug_assertions), inline(always))]
unsafe fn item_at<'l, 'py>(
    list: &'l Bound<'py, PyList>,
    index: usize,
) -> Option<Borrowed<'l, 'py, PyAny>> {
    // SAFETY: this thread has the GIL. `PyList_GetItem` checks `index`, and gives a live object or null.
    let item = unsafe {
        Borrowed::from_ptr_or_err(list.py(), ffi::PyList_GetItem(list.as_ptr(), index as isize))
    };
    item.ok()
}

/// Such a dict has lost its real field names, and no case rule brings them back (`hostIPC`).
fn refuse_snake_case(document: Node<'_>) -> Result<Node<'_>> {
    if document.get("api_version").is_none() || document.get("apiVersion").is_some() {
        return Ok(document);
    }
    let message = "the keys are snake_case, as a client model's to_dict() gives them, and \
        Kubernetes needs camelCase; pass the model itself, or \
        ApiClient().sanitize_for_serialization(model)";
    Err(invalid_value(message).within("api_version"))
}

#[cold]
pub(crate) fn lone_surrogate() -> Error {
    invalid_value("a string holds a lone surrogate, which UTF-8 cannot encode; decode it correctly")
}

#[cold]
fn too_large() -> Error {
    let message = format!(
        "the document is past the limit of {MAX_VALUES} values or {} MiB of strings, where what \
        is referred to twice counts twice; split it",
        MAX_TEXT_BYTES >> 20
    );
    Error::new(ErrorKind::Limit, message)
}
