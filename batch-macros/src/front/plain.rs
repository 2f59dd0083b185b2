//! The body as the user wrote it, in code that never runs.

use proc_macro2::TokenStream;
use syn::ExprForLoop;

use crate::emit::header::supply;
use crate::emit::imports;
use crate::parse::header::Header;
use crate::parse::{Arguments, Call, Facade, Options};
use crate::syntax::{code, idents};

/// Statements that bind the names which the options give the body.
pub fn scratch(options: &Options) -> TokenStream {
    let locals = options.locals.iter().filter(|local| !local.is_clone).map(|local| {
        let (name, value) = (&local.name, &local.value);
        code!(let mut #name = #value;)
    });
    let states = options.states.iter().map(|state| {
        let (name, value) = (&state.name, &state.value);
        code!(let mut #name = &mut (#value)[0];)
    });
    locals.chain(states).collect()
}

/// A copy for clippy, which passes over any expression with a token of ours in it, as most of the kernel's have.
pub fn for_clippy(facade: &Facade, arguments: &Arguments) -> Option<TokenStream> {
    let Call { options, for_loop } = Call::new(arguments).ok()?;
    // A second `impl` would conflict, a second closure that is kept would have another type, and copies would multiply.
    let is_repeatable =
        |word: &syn::Ident| !["impl", "move", "async", "batch"].iter().any(|other| word == other);
    if !options.states.is_empty() || !idents(&for_loop).iter().all(is_repeatable) {
        return None;
    }
    let (imports, scratch) = (imports(facade), scratch(&options));
    let call = Call { options: Options::default(), for_loop };
    // No `for`, since a header need not be an iterator, and clippy would advise against its counter.
    let (items, ExprForLoop { label, pat, body, .. }) =
        (supply(&Header::new(&call).ok()?.0.node), &call.for_loop);
    Some(code! {
        #[cfg(clippy)]
        #[allow(unused, unreachable_code)]
        if false {
            #imports
            __batch::diverge();
            #scratch
            match #items {
                mut __items => #label while let __batch::Some(#pat) = __batch::next_item(&mut __items) #body
            }
        }
    })
}
