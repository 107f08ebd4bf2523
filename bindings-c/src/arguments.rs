//! The caller's pointers, as slices.

use std::ffi::{CStr, c_char};
use std::{ptr, slice};

use kubepatch::internal::call::framing::Failure;
use kubepatch::{Error, ErrorKind};

/// `KubepatchText`.
#[repr(C)]
pub struct Text {
    data: *const u8,
    length: usize,
}

pub(crate) struct Arguments<'a> {
    pub operation: &'a str,
    pub texts: Vec<&'a [u8]>,
    pub options: &'a [u8],
}

impl Arguments<'_> {
    /// # Safety
    /// Each pointer is null, or stays readable and unchanged while the result lives: the strings up
    /// to a zero byte, `documents` for `count` items, and each of those for its length.
    pub unsafe fn read(
        operation: *const c_char,
        documents: *const Text,
        count: usize,
        options: *const c_char,
    ) -> Result<Self, Failure> {
        // SAFETY: for all three, this function's contract.
        let (operation, options, documents) = unsafe {
            (string(operation), read_options(options), items(documents, count, "the documents"))
        };
        let operation = operation.ok_or_else(|| null_pointer("the operation"))?;
        let operation = str::from_utf8(operation)
            .map_err(|_| Error::new(ErrorKind::InvalidValue, "the operation is not UTF-8"))?;
        let documents = if count == 0 { &[] } else { documents? };
        let texts = documents.iter().enumerate().map(|(position, text)| {
            // SAFETY: this function's contract.
            unsafe { items(text.data, text.length, "the text of a document") }
                .map_err(|error| Failure { error, document: Some(position) })
        });
        let texts = texts.collect::<Result<_, _>>()?;
        Ok(Self { operation, texts, options })
    }
}

pub(crate) fn null_pointer(what: &str) -> Error {
    Error::new(ErrorKind::InvalidValue, format!("{what} must not be a null pointer"))
}

/// # Safety
/// `start` is null, or readable up to a zero byte for `'a`.
unsafe fn string<'a>(start: *const c_char) -> Option<&'a [u8]> {
    // SAFETY: this function's contract.
    (!start.is_null()).then(|| unsafe { CStr::from_ptr(start) }.to_bytes())
}

/// # Safety
/// `start` is null, or readable for `count` items for `'a`.
unsafe fn items<'a, T>(start: *const T, count: usize, what: &str) -> Result<&'a [T], Error> {
    if start.is_null() {
        return Err(null_pointer(what));
    }
    // No memory is this long, but a failed `ftell` or `read` gives such a length.
    if count > isize::MAX.cast_unsigned() / size_of::<T>() {
        return Err(Error::new(ErrorKind::Limit, format!("{what} cannot have the length {count}")));
    }
    // SAFETY: this function's contract.
    Ok(unsafe { slice::from_raw_parts(start, count) })
}

/// Stores what `make` gives in `*made`, which is null after an error, and returns the answer.
///
/// # Safety
/// `made` is null, or can be written.
pub(crate) unsafe fn hand_over<T>(
    made: *mut *mut T,
    what: &str,
    make: impl FnOnce() -> Result<(T, String), Failure>,
) -> Result<String, Failure> {
    if made.is_null() {
        return Err(null_pointer(&format!("the place for the new {what}")).into());
    }
    // SAFETY: `made` is not null, so this function's contract.
    let store = |pointer| unsafe { made.write(pointer) };
    store(ptr::null_mut());
    let (value, answer) = make()?;
    store(Box::into_raw(Box::new(value)));
    Ok(answer)
}

/// # Safety
/// `json` is null, or readable up to a zero byte for `'a`.
pub(crate) unsafe fn read_options<'a>(json: *const c_char) -> &'a [u8] {
    // SAFETY: this function's contract.
    unsafe { string(json) }.unwrap_or(b"null")
}
