//! Writes a message as Go writes the struct that it decodes from it.

use std::collections::BTreeMap;
use std::fmt::{Display, Write};
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use kubepatch::internal::server::Time;
use kubepatch::internal::{Arena, Node, json};
use kubepatch::limits::MAX_DEPTH;

use super::numbers::{CONTENT, int_or_string, map_entry, schema_or_bool, schema_or_list, time};
use super::table::{Field, Message, Releases, TABLE, Type, Wrapper};
use super::wire::{Occurrences, Records};
use super::{Fault, MAX_JSON_BYTES, Result, TypeMeta};

/// Go's zero time, the start of the year 1, in Unix seconds.
const ZERO_TIME: i64 = -62_135_596_800;
const FOUR_DIGIT_YEARS: Range<i64> = -62_167_219_200..253_402_300_800;

pub(super) struct Writer {
    out: String,
    releases: Releases,
    depth: usize,
}

impl Writer {
    pub(super) fn object(
        releases: Releases,
        TypeMeta { api_version, kind }: TypeMeta<'_>,
        message: Message,
        records: &Records<'_>,
    ) -> Result<String> {
        let mut writer = Self { out: String::new(), releases, depth: 0 };
        writer.nested('{', '}', |writer| {
            for (key, text) in [("kind", kind), ("apiVersion", api_version)] {
                writer.key(key);
                writer.string(text);
            }
            writer.members(message, records)
        })?;
        Ok(writer.out)
    }

    fn members(&mut self, message: Message, records: &Records<'_>) -> Result<()> {
        for field in self.releases.fields(message) {
            let found = records.field(field.number);
            match (field.name, field.ty) {
                (Some(name), _) => self.member(name, field, found).map_err(|it| it.within(name))?,
                (None, Type::Message(index)) => {
                    self.members(TABLE.message(index), &found.message()?)?;
                }
                (None, _) => {}
            }
        }
        Ok(())
    }

    fn member(&mut self, name: &str, field: &Field, found: Occurrences<'_, '_>) -> Result<()> {
        // In Go, these are pointers, slices and maps.
        let is_nil =
            found.is_empty() && (field.wrapper != Wrapper::None || field.ty == Type::Bytes);
        if is_nil && field.omit_empty {
            return Ok(());
        }
        let before = self.out.len();
        self.key(name);
        let start = self.out.len();
        match field.wrapper {
            _ if is_nil => self.print("null"),
            Wrapper::None | Wrapper::Pointer => self.value(field.ty, found)?,
            Wrapper::List => self.list(field.ty, found)?,
            Wrapper::Map => self.map(field.ty, found)?,
        }
        // Go sends every field that is no pointer, so an unset one arrives as its zero value.
        if is_omitted(field, &self.out[start..]) {
            self.out.truncate(before);
        }
        Ok(())
    }

    fn list(&mut self, ty: Type, items: Occurrences<'_, '_>) -> Result<()> {
        self.nested('[', ']', |writer| {
            if matches!(ty, Type::Bool | Type::Int32 | Type::Int64) {
                for integer in items.integers()? {
                    writer.separate();
                    writer.integer(ty, integer);
                }
                return Ok(());
            }
            items.each().enumerate().try_for_each(|(index, item)| {
                writer.separate();
                writer.value(ty, item).map_err(|fault| fault.at(index))
            })
        })
    }

    fn map(&mut self, ty: Type, entries: Occurrences<'_, '_>) -> Result<()> {
        let mut by_key = BTreeMap::new();
        for entry in entries.each() {
            by_key.insert(text(entry.message()?.field(map_entry::KEY).bytes()?), entry);
        }
        self.nested('{', '}', |writer| {
            by_key.iter().try_for_each(|(key, entry)| {
                writer.key(key);
                writer
                    .value(ty, entry.message()?.field(map_entry::VALUE))
                    .map_err(|fault| fault.at(key))
            })
        })
    }

    fn value(&mut self, ty: Type, found: Occurrences<'_, '_>) -> Result<()> {
        // Unoptimised, each `?` takes room in the frame, and this one stands at every level.
        let written = match ty {
            Type::Message(index) => self.message(TABLE.message(index), found),
            Type::Strings => self.strings(found),
            Type::SchemaOrBool => self.schema_or_bool(found),
            Type::SchemaOrArray => self.schema_or_list(schema_type(), found),
            Type::SchemaOrStrings => self.schema_or_list(Type::String, found),
            _ => self.scalar(ty, found),
        };
        written.and_then(|()| self.check_size())
    }

    fn strings(&mut self, found: Occurrences<'_, '_>) -> Result<()> {
        self.list(Type::String, found.message()?.field(CONTENT))
    }

    fn message(&mut self, message: Message, found: Occurrences<'_, '_>) -> Result<()> {
        self.nested('{', '}', |writer| writer.members(message, &found.message()?))
    }

    fn schema_or_bool(&mut self, found: Occurrences<'_, '_>) -> Result<()> {
        let union = found.message()?;
        let schema = union.field(schema_or_bool::SCHEMA);
        if schema.is_empty() {
            return self.scalar(Type::Bool, union.field(schema_or_bool::ALLOWS));
        }
        self.value(schema_type(), schema)
    }

    fn schema_or_list(&mut self, item_type: Type, found: Occurrences<'_, '_>) -> Result<()> {
        let union = found.message()?;
        let schema = union.field(schema_or_list::SCHEMA);
        let list = union.field(schema_or_list::LIST);
        if !list.is_empty() {
            self.list(item_type, list)
        } else if !schema.is_empty() {
            self.value(schema_type(), schema)
        } else {
            self.print("null");
            Ok(())
        }
    }

    fn scalar(&mut self, ty: Type, found: Occurrences<'_, '_>) -> Result<()> {
        match ty {
            Type::Bool | Type::Int32 | Type::Int64 => self.integer(ty, found.integer()?),
            Type::Float64 => self.float(found.float()?)?,
            Type::Bytes => self.string(&STANDARD.encode(found.bytes()?)),
            Type::Time | Type::MicroTime => self.time(ty, found.bytes()?)?,
            Type::Json => self.embedded(found.message()?.field(CONTENT).bytes()?)?,
            Type::Quantity => match found.message()?.field(CONTENT) {
                amount if amount.is_empty() => self.string("0"),
                amount => self.scalar(Type::String, amount)?,
            },
            Type::IntOrString => {
                let union = found.message()?;
                match union.field(int_or_string::TYPE).integer()? {
                    0 => self.scalar(Type::Int32, union.field(int_or_string::INTEGER))?,
                    1 => self.scalar(Type::String, union.field(int_or_string::STRING))?,
                    _ => return Err(Fault::new("neither an integer nor a string")),
                }
            }
            _ => self.string(&text(found.bytes()?)),
        }
        Ok(())
    }

    fn integer(&mut self, ty: Type, integer: i64) {
        match ty {
            Type::Bool => self.print(integer != 0),
            Type::Int32 => self.print(integer as i32),
            _ => self.print(integer),
        }
    }

    /// Go writes an exponent only for the very small and the very large.
    fn float(&mut self, float: f64) -> Result<()> {
        match float.abs() {
            0.0 | 1e-6..1e21 => self.print(float),
            ..f64::INFINITY => self.print(format_args!("{float:e}")),
            _ => return Err(Fault::new("not a finite number")),
        }
        Ok(())
    }

    fn time(&mut self, ty: Type, bytes: &[u8]) -> Result<()> {
        let parts = Records::read(bytes)?;
        let nanos = parts.field(time::NANOS).integer()? as i32;
        // A `Time` drops its fraction. That of a `MicroTime` may be negative, or over a second.
        let micros = if ty == Type::MicroTime { i64::from(nanos / 1000) } else { 0 };
        let carried = micros.div_euclid(1_000_000);
        let micros = micros.rem_euclid(1_000_000);
        let seconds = parts.field(time::SECONDS).integer()?.saturating_add(carried);
        if bytes.is_empty() || (seconds == ZERO_TIME && micros == 0) {
            self.print("null");
            return Ok(());
        }
        if !FOUR_DIGIT_YEARS.contains(&seconds) {
            return Err(Fault::new("the year is outside 0 to 9999"));
        }
        let mut text = Time::from_unix(seconds).to_string();
        if ty == Type::MicroTime {
            text = text.replace('Z', &format!(".{micros:06}Z"));
        }
        self.string(&text);
        Ok(())
    }

    /// It is parsed, so that it cannot add members to the object around it.
    fn embedded(&mut self, bytes: &[u8]) -> Result<()> {
        let arena = Arena::new();
        let text = if bytes.is_empty() { "null".into() } else { text(bytes) };
        let node = json::parse(&arena, &text).map_err(|error| Fault::new(error.to_string()))?;
        json::write_into(&mut self.out, node);
        Ok(())
    }

    fn nested(
        &mut self,
        open: char,
        close: char,
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        if self.depth == MAX_DEPTH {
            return Err(Fault::new(kubepatch::limits::too_deep().to_string()));
        }
        self.depth += 1;
        self.out.push(open);
        write(self)?;
        self.out.push(close);
        self.depth -= 1;
        self.check_size()
    }

    fn check_size(&self) -> Result<()> {
        if self.out.len() > MAX_JSON_BYTES { Err(Fault::TooLarge) } else { Ok(()) }
    }

    fn separate(&mut self) {
        if !self.out.ends_with(['{', '[']) {
            self.out.push(',');
        }
    }

    fn key(&mut self, key: &str) {
        self.separate();
        self.string(key);
        self.out.push(':');
    }

    fn string(&mut self, text: &str) {
        json::write_into(&mut self.out, Node::Str(text));
    }

    fn print(&mut self, value: impl Display) {
        let _ = write!(self.out, "{value}");
    }
}

/// `JSONSchemaProps`, which a CustomResourceDefinition's unions hold.
fn schema_type() -> Type {
    let index = TABLE.index_of("apiextensions.k8s.io/v1", "JSONSchemaProps");
    Type::Message(index.expect("every release has CustomResourceDefinitions"))
}

fn is_omitted(field: &Field, written: &str) -> bool {
    match (field.wrapper, field.ty) {
        (Wrapper::None, Type::Time) => field.omit_zero && written == "null",
        (Wrapper::None, Type::String | Type::Bytes | Type::Bool | Type::Int32 | Type::Int64) => {
            field.omit_empty && matches!(written, r#""""# | "false" | "0")
        }
        (Wrapper::List, _) => field.omit_empty && written == "[]",
        _ => false,
    }
}

/// Go's JSON replaces each byte that is not UTF-8.
pub(super) fn text(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        text.extend(chunk.invalid().iter().map(|_| char::REPLACEMENT_CHARACTER));
    }
    text
}
