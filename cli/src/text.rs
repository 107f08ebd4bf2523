//! From a file's bytes to its documents, on all cores.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Result, ensure};
use kubepatch::internal::check::Source;
use kubepatch::internal::{Arena, yaml};
use rayon::prelude::*;

use crate::input::Document;

/// The limit for a cluster's dump, which no user can split: 1 GiB.
pub const MAX_DUMP_BYTES: usize = 1 << 30;

/// What is read is needed until the command ends. An arena serves one thread, so each has its own.
pub fn lasting_arena<'a>() -> &'a Arena {
    Box::leak(Box::default())
}

pub fn is_standard_input(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn bytes_of(path: &Path, limit: usize) -> Result<Vec<u8>> {
    static HAS_READ_STANDARD_INPUT: AtomicBool = AtomicBool::new(false);
    if is_standard_input(path) {
        ensure!(!HAS_READ_STANDARD_INPUT.swap(true, Ordering::Relaxed), "only one file can be `-`");
        return read_all(io::stdin(), 0, limit);
    }
    let file = File::open(path)?;
    let length = file.metadata()?.len();
    read_all(file, length, limit)
}

/// `length` is what is known of it beforehand.
pub fn read_all(reader: impl Read, length: u64, limit: usize) -> Result<Vec<u8>> {
    let too_long = || format!("the file is past the limit of {} MiB; split it", limit >> 20);
    ensure!(length <= limit as u64, too_long());
    let mut bytes = Vec::with_capacity(length as usize);
    reader.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    ensure!(bytes.len() <= limit, too_long());
    Ok(bytes)
}

pub fn decode(bytes: &[u8]) -> kubepatch::Result<&str> {
    yaml::decode_file(lasting_arena(), bytes)
}

pub fn documents<'a>(source: Source<'a>, text: &'a str) -> kubepatch::Result<Vec<Document<'a>>> {
    let arena = lasting_arena();
    let (documents, lines) = yaml::load_in_pieces(arena, text, |pieces| {
        pieces.par_iter().map_init(lasting_arena, |arena, piece| piece.load(arena)).collect()
    })?;
    Ok(source.with_origins(arena, documents, lines))
}
