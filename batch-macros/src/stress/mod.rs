//! The macros under arbitrary input: the seeded tests here, and the targets of cargo-fuzz, share these checks.

mod damage;
mod grammar;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

use crate::front::{self, attribute, device};
use crate::syntax::each_ident;
use grammar::Choices;

type Expander = fn(TokenStream) -> TokenStream;

/// Each way into the crate, and the rule of the grammar that makes input for it.
const FRONT_ENDS: &[(&str, Expander)] = &[
    ("$call", |input| front::batch(quote!(::batch; #input))),
    ("$halo", |input| front::batch(quote!(::batch; #input))),
    ("$call", |input| front::explain(quote!(::batch; #input))),
    ("$halo", |input| front::explain(quote!(::batch; #input))),
    ("$broadcast", |input| front::broadcast(quote!(::batch; #input))),
    ("device = &device, $call", |input| front::batch(quote!(::batch; #input))),
    ("device = &device, $halo", |input| front::batch(quote!(::batch; #input))),
    ("device = &device, $broadcast", |input| front::broadcast(quote!(::batch; #input))),
    ("$item", |input| device::function(TokenStream::new(), input)),
    ("$item", device::derive_plain),
    ("$marked", |input| attribute::expand(TokenStream::new(), input)),
];

/// Expands a program that the bytes spell out, perhaps with some tokens damaged.
/// Returns its front end's number, and whether it was accepted.
pub fn check_generated(bytes: &[u8]) -> (usize, bool) {
    let mut choices = Choices::new(bytes);
    let (front_end, damages) = (choices.below(FRONT_ENDS.len()), choices.below(8).saturating_sub(4));
    let (rule, expander) = FRONT_ENDS[front_end];
    let program = grammar::program(rule, &mut choices).parse().expect("the grammar makes whole tokens");
    let input = (0..damages).fold(program, |tokens, _| damage::damage(tokens, &mut choices));
    (front_end, check(expander, input))
}

/// Gives a source file, and the arguments of each macro call in it, to every front end.
#[cfg(fuzzing)]
pub fn check_text(text: &str) {
    let Ok(file) = text.parse::<TokenStream>() else { return };
    let (mut pending, mut inputs) = (vec![file.clone()], vec![file]);
    while let Some(tokens) = pending.pop() {
        let mut is_call = false;
        for token in tokens {
            match &token {
                TokenTree::Group(group) if is_call => inputs.push(group.stream()),
                TokenTree::Group(group) => pending.push(group.stream()),
                _ => {}
            }
            is_call = matches!(token, TokenTree::Punct(punct) if punct.as_char() == '!');
        }
    }
    for input in inputs {
        FRONT_ENDS.iter().for_each(|&(_, expander)| _ = check(expander, input.clone()));
    }
}

fn check(expander: Expander, input: TokenStream) -> bool {
    struct ShowOnPanic<'a>(&'a TokenStream);

    impl Drop for ShowOnPanic<'_> {
        fn drop(&mut self) {
            if std::thread::panicking() {
                eprintln!("input: {}", self.0);
            }
        }
    }

    let _show = ShowOnPanic(&input);
    if std::env::var_os("BATCH_SHOW_INPUT").is_some() {
        eprintln!("input: {input}");
    }
    let output = expander(input.clone());
    let adds = |is_it: fn(&Ident) -> bool| has(&output, is_it) && !has(&input, is_it);
    assert!(!adds(|name| name == "unsafe"), "the expansion holds `unsafe`");
    assert!(!adds(|name| name.to_string().starts_with("__batch_mark_")), "a mark is left in {output}");
    let (before, after) = (size(input.clone()), size(output.clone()));
    assert!(after <= 2000 + 400 * before, "{before} tokens expand to {after}");
    !has(&output, |name| name == "compile_error")
}

fn has(tokens: &TokenStream, is_it: fn(&Ident) -> bool) -> bool {
    let mut found = false;
    each_ident(tokens.clone(), &mut |name| found |= is_it(name));
    found
}

fn size(tokens: TokenStream) -> usize {
    let size_of = |token| if let TokenTree::Group(group) = token { 1 + size(group.stream()) } else { 1 };
    tokens.into_iter().map(size_of).sum()
}

/// `BATCH_FUZZ_CASES` asks for more cases. A hang shows as a test that does not end.
#[test]
fn seeded_programs_are_expanded_or_refused() {
    let cases: u64 = std::env::var("BATCH_FUZZ_CASES").map_or(500, |cases| cases.parse().unwrap());
    let run = move || {
        let mut outcomes = std::collections::BTreeMap::new();
        for mut state in 0..cases {
            let mut byte = || {
                state = state.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
                ((state ^ (state >> 29)).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 56) as u8
            };
            let bytes: Vec<u8> = (0..8 + byte() / 2).map(|_| byte()).collect();
            *outcomes.entry(check_generated(&bytes)).or_insert(0) += 1;
        }
        outcomes
    };
    // As much stack as the compiler gives a macro.
    let outcomes = std::thread::Builder::new().stack_size(8 << 20).spawn(run).unwrap().join().unwrap();
    println!("cases by (front end, accepted): {outcomes:?}");
    assert_eq!(outcomes.len(), 2 * FRONT_ENDS.len(), "each front end must accept some cases and refuse some");
}
