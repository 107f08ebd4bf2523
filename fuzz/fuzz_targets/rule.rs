#![no_main]

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    kubepatch_conformance::properties::rule(input).unwrap();
});
