//! Go's errors have only a message. This says which of our kinds each one is.

use kubepatch::ErrorKind::{self, InvalidPatch, InvalidValue, MissingMergeKey, UnknownField};

/// The first phrase that the message holds decides.
const KINDS: &[(&str, &[ErrorKind])] = &[
    ("does not contain declared merge key", &[MissingMergeKey]),
    ("cannot find merge key", &[MissingMergeKey]),
    ("cannot merge lists without merge key", &[MissingMergeKey]),
    ("unable to find api field", &[UnknownField]),
    ("data type is not struct", &[UnknownField]),
    ("expected slice or array type", &[UnknownField, InvalidValue]),
    ("unexpected slice of slice", &[UnknownField, InvalidValue]),
    ("invalid value for special key", &[InvalidValue]),
    ("list element types are not identical", &[InvalidValue]),
    ("lists of lists are not supported", &[InvalidValue]),
    ("invalid element type in merging list", &[InvalidValue]),
    ("is not a map", &[InvalidValue]),
    ("expected a map[string]interface {}", &[InvalidValue]),
    ("expected a []interface {}", &[InvalidPatch]),
    ("are not deep equal", &[InvalidPatch]),
    ("The order in patch list", &[InvalidPatch]),
    ("invalid patch format", &[InvalidPatch]),
    ("patch content doesn't match retainKeys", &[InvalidPatch]),
    ("fail to find unknown prefix", &[InvalidPatch]),
    ("merging lists cannot yet be specified", &[InvalidPatch]),
    ("no elements in any of the given slices", &[InvalidPatch, InvalidValue]),
    ("unknown patch type", &[InvalidPatch]),
];

/// A message that is not listed has no kind, so it agrees with no error of ours.
pub(crate) fn of(is_json_patch: bool, message: &str) -> Vec<ErrorKind> {
    if is_json_patch {
        return vec![InvalidPatch];
    }
    let listed = KINDS.iter().find(|(phrase, _)| message.contains(phrase));
    listed.map_or_else(Vec::new, |(_, kinds)| kinds.to_vec())
}
