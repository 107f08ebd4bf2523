//! The field numbers of the messages that the table lacks, as their JSON is no plain object.

/// `runtime.Unknown`, around every body.
pub(super) mod envelope {
    pub(crate) const TYPE_META: u32 = 1;
    pub(crate) const RAW: u32 = 2;
}

pub(super) mod type_meta {
    pub(crate) const API_VERSION: u32 = 1;
    pub(crate) const KIND: u32 = 2;
}

pub(super) mod map_entry {
    pub(crate) const KEY: u32 = 1;
    pub(crate) const VALUE: u32 = 2;
}

pub(super) mod int_or_string {
    /// It is 0 for an integer, and 1 for a string.
    pub(crate) const TYPE: u32 = 1;
    pub(crate) const INTEGER: u32 = 2;
    pub(crate) const STRING: u32 = 3;
}

pub(super) mod time {
    pub(crate) const SECONDS: u32 = 1;
    pub(crate) const NANOS: u32 = 2;
}

pub(super) mod schema_or_bool {
    pub(crate) const ALLOWS: u32 = 1;
    pub(crate) const SCHEMA: u32 = 2;
}

/// A schema, or else a list of schemas or of strings.
pub(super) mod schema_or_list {
    pub(crate) const SCHEMA: u32 = 1;
    pub(crate) const LIST: u32 = 2;
}

/// The only field of a quantity, of embedded JSON, and of a list of strings.
pub(super) const CONTENT: u32 = 1;
