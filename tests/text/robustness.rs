//! No text makes the reader panic or overflow a driver's stack.

use crate::{TOUR, padded, read, reprint};
use amdgcn::ErrorKind;
use amdgcn::text::print;

#[test]
fn deep_nesting_is_refused_on_a_small_stack() {
    const DEPTH: usize = 5000;
    let chain = |link: fn(usize) -> String| (0..DEPTH).map(link).collect::<String>();
    let texts = [
        format!("@a = global {}i8{} undef", "[1 x ".repeat(DEPTH), "]".repeat(DEPTH)),
        format!("@a = global {}i8{} undef", "{".repeat(DEPTH), "}".repeat(DEPTH)),
        format!("@a = global ptr {}null{}", "getelementptr (i8, ptr ".repeat(DEPTH), ")".repeat(DEPTH)),
        format!("@a = global i8 {}1{}", "add (i8 1, i8 ".repeat(DEPTH), ")".repeat(DEPTH)),
        chain(|n| format!("%t{n} = type {{ %t{} }}\n", n + 1)) + "@a = global %t0 undef",
        format!(
            "%t0 = type {{}}\n{}",
            chain(|n| format!("%t{} = type {{ %t{n} }}\n@g{n} = global %t{n} undef\n", n + 1))
        ),
    ];
    let work = move || texts.iter().for_each(|text| assert_eq!(read(text).unwrap_err().kind(), ErrorKind::Limit));
    std::thread::Builder::new().stack_size(128 << 10).spawn(work).unwrap().join().unwrap();
}

#[test]
fn every_truncation_is_read_or_refused() {
    for length in 0..TOUR.len() {
        if let Err(error) = read(&TOUR.as_bytes()[..length]) {
            assert!(error.origin().is_some_and(|origin| origin as usize <= length), "{length}: {error}");
        }
    }
}

/// Whatever is accepted prints as text that is accepted too.
#[test]
fn damaged_text_is_read_or_refused() {
    let mut dice = fastrand::Rng::with_seed(1);
    let sources = [TOUR.to_owned(), padded(&reprint(TOUR)), padded(include_str!("legacy.ll"))];
    let mut accepted = 0;
    for round in 0..30_000 {
        let mut words: Vec<_> =
            sources[round % 3].as_bytes().split_inclusive(|byte| b" ,()\n".contains(byte)).collect();
        let stray = [dice.u8(..)];
        for _ in 0..dice.u32(1..3) {
            let (at, other) = (dice.usize(..words.len()), dice.usize(..words.len()));
            match dice.u32(..4) {
                0 => drop(words.remove(at)),
                1 => words.insert(at, &stray),
                _ => words[at] = words[other],
            }
        }
        if let Ok(module) = read(words.concat()) {
            let printed = print(&module);
            read(&printed).unwrap_or_else(|error| panic!("{error} at {:?} in\n{printed}", error.origin()));
            accepted += 1;
        }
    }
    assert!(accepted > 500);
}
