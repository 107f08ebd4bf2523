//! Protobuf's wire format.

use super::{Fault, Result};

// The wire types, which are the low three bits of a record's tag.
const VARINT: u64 = 0;
const FIXED_64: u64 = 1;
const DELIMITED: u64 = 2;
const FIXED_32: u64 = 5;

/// One occurrence of a field.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    number: u32,
    value: Value<'a>,
}

#[derive(Clone, Copy)]
enum Value<'a> {
    Varint(u64),
    Fixed64(u64),
    Fixed32,
    Delimited(&'a [u8]),
}

/// The occurrences of one field, in the order of the wire. With none, it has its zero value.
#[derive(Clone, Copy)]
pub(super) struct Occurrences<'r, 'a>(&'r [Record<'a>]);

/// The records of a message, by field number.
pub(super) struct Records<'a>(Vec<Record<'a>>);

impl<'a> Records<'a> {
    pub(super) fn read(bytes: &'a [u8]) -> Result<Self> {
        Self::merged([Ok(bytes)].into_iter())
    }

    fn merged(parts: impl Iterator<Item = Result<&'a [u8]>>) -> Result<Self> {
        let mut records = Vec::new();
        for part in parts {
            let mut rest = part?;
            while !rest.is_empty() {
                records.push(record(&mut rest)?);
            }
        }
        records.sort_by_key(|record| record.number);
        Ok(Self(records))
    }

    pub(super) fn field(&self, number: u32) -> Occurrences<'_, 'a> {
        let rest = &self.0[self.0.partition_point(|record| record.number < number)..];
        Occurrences(&rest[..rest.partition_point(|record| record.number == number)])
    }
}

impl<'r, 'a> Occurrences<'r, 'a> {
    pub(super) fn is_empty(self) -> bool {
        self.0.is_empty()
    }

    /// The items of a repeated field.
    pub(super) fn each(self) -> impl Iterator<Item = Self> {
        self.0.chunks(1).map(Occurrences)
    }

    /// A message that occurs twice is merged.
    pub(super) fn message(self) -> Result<Records<'a>> {
        Records::merged(self.each().map(Self::bytes))
    }

    pub(super) fn bytes(self) -> Result<&'a [u8]> {
        self.last(|value| if let Value::Delimited(bytes) = value { Some(bytes) } else { None })
    }

    pub(super) fn integer(self) -> Result<i64> {
        self.last(|value| if let Value::Varint(bits) = value { Some(bits as i64) } else { None })
    }

    pub(super) fn float(self) -> Result<f64> {
        self.last(|value| if let Value::Fixed64(bits) = value { Some(bits) } else { None })
            .map(f64::from_bits)
    }

    /// The items of a repeated integer or boolean, packed or not.
    pub(super) fn integers(self) -> Result<Vec<i64>> {
        let mut integers = Vec::new();
        for item in self.each() {
            let Value::Delimited(mut packed) = item.0[0].value else {
                integers.push(item.integer()?);
                continue;
            };
            while !packed.is_empty() {
                integers.push(varint(&mut packed)? as i64);
            }
        }
        Ok(integers)
    }

    /// Of a scalar that occurs twice the last counts, but each must be of the right wire type.
    fn last<T: Default>(self, read: impl Fn(Value<'a>) -> Option<T>) -> Result<T> {
        let mut last = T::default();
        for record in self.0 {
            last = read(record.value).ok_or_else(|| Fault::new("wrong wire type"))?;
        }
        Ok(last)
    }
}

fn record<'a>(rest: &mut &'a [u8]) -> Result<Record<'a>> {
    let tag = varint(rest)?;
    let number = u32::try_from(tag >> 3).ok().filter(|&number| number > 0);
    let number = number.ok_or_else(|| Fault::new("illegal field number"))?;
    let value = match tag & 7 {
        VARINT => Value::Varint(varint(rest)?),
        FIXED_64 => {
            let mut bytes = [0; 8];
            bytes.copy_from_slice(take(rest, 8)?);
            Value::Fixed64(u64::from_le_bytes(bytes))
        }
        DELIMITED => {
            let length = varint(rest)?;
            Value::Delimited(take(rest, length)?)
        }
        FIXED_32 => take(rest, 4).map(|_| Value::Fixed32)?,
        _ => return Err(Fault::new("illegal wire type")),
    };
    Ok(Record { number, value })
}

fn varint(rest: &mut &[u8]) -> Result<u64> {
    let mut bits = 0;
    for shift in (0..64).step_by(7) {
        let byte = take(rest, 1)?[0];
        bits |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Ok(bits);
        }
    }
    Err(Fault::new("integer overflow"))
}

fn take<'a>(rest: &mut &'a [u8], length: u64) -> Result<&'a [u8]> {
    let taken = usize::try_from(length).ok().and_then(|length| rest.split_off(..length));
    taken.ok_or_else(|| Fault::new("unexpected end of the message"))
}
