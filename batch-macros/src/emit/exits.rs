//! Leaving the body: each exit carries its value to the caller, who takes it again.
//!
//! ```text
//! return Err(e.into())      in the kernel:   break '__iteration Flow::Exit(Exit::Here(e))
//!                           after the loop:  Exit::Here(__carried) => return Err(__carried.into())
//! ```

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::Expr;

use super::{Emitter, tree};
use crate::scan::{Exit, ExitKind, Mark};
use crate::syntax::{bare, code, invented, lone_ident, on_behalf_of, parenthesised};

/// A returned value, split into what is computed in the kernel and what the caller wraps around it. The whole
/// may not be `Send` where the part is.
pub struct Peeled {
    pub carried: TokenStream,
    /// The whole, made from `__carried`.
    pub rebuilt: TokenStream,
    /// Whether the type of the whole settles the type of the part.
    pub is_determined: bool,
}

pub fn peel(value: &Expr) -> Peeled {
    let is_variant = |callee: &Expr| {
        lone_ident(callee).is_some_and(|name| name == "Ok" || name == "Err" || name == "Some")
    };
    match bare(value) {
        Expr::Call(call) if call.args.len() == 1 && is_variant(&call.func) => {
            let Peeled { carried, rebuilt, is_determined } = peel(&call.args[0]);
            let variant = &call.func;
            Peeled { carried, rebuilt: code!(#variant(#rebuilt)), is_determined }
        }
        Expr::MethodCall(call) if call.method == "into" && call.args.is_empty() => {
            let method = &call.method;
            Peeled {
                carried: bare(&call.receiver).to_token_stream(),
                rebuilt: code!(__carried.#method()),
                is_determined: false,
            }
        }
        other => Peeled { carried: other.to_token_stream(), rebuilt: code!(__carried), is_determined: true },
    }
}

impl Emitter<'_> {
    pub(super) fn exits(&mut self) {
        for (id, mark) in self.body.marks.iter().enumerate() {
            let Mark::Exit(exit @ Exit { is_in_macro: false, hidden: None, .. }) = mark else { continue };
            let span = on_behalf_of(exit.span);
            let rewritten = match &exit.kind {
                ExitKind::Continue => quote_spanned!(span=> break '__iteration __batch::Flow::Next),
                ExitKind::Break => self.leave(code!(()), code!(), span),
                ExitKind::Jump { keyword, label, value: None } => {
                    self.leave(code!(()), quote!(#keyword #label), span)
                }
                ExitKind::Jump { keyword, label, value: Some(value) } => {
                    self.leave(bare(value), code!(#keyword #label __carried), span)
                }
                ExitKind::Return(None) => self.leave(code!(()), quote_spanned!(span=> return), span),
                ExitKind::Return(Some(value)) => {
                    let Peeled { carried, rebuilt, is_determined } = peel(value);
                    let (slot, action) =
                        (slot(self.kernel.exits.len()), quote_spanned!(span=> return #rebuilt));
                    let rewritten = self.leave(carried, action.clone(), span);
                    self.kernel.borrows.extend(
                        is_determined.then(|| code!(if false { let __carried = #slot.conjure(); #action; })),
                    );
                    rewritten
                }
                ExitKind::Question(value) => {
                    let leave =
                        self.leave(code!(__failure), quote_spanned!(span=> match __carried? {}), span);
                    let value = bare(value);
                    let asked = quote_spanned!(span=> match __batch::ask(#value) {
                        __batch::Ok(__value) => __value,
                        __batch::Err(__failure) => #leave,
                    });
                    parenthesised(asked, span)
                }
            };
            self.kernel.rewrites.insert(id, rewritten);
        }
    }

    /// A `break` or `continue` that is passed to a macro may mean the macro's own loop, so it stays as it is. If there
    /// is one, the body goes in a loop of one turn, and this returns what follows that loop.
    pub(super) fn after_macro_jumps(&mut self) -> Option<TokenStream> {
        let jumps = self.body.marks.iter().filter_map(|mark| match mark {
            Mark::Exit(exit) if exit.is_in_macro => Some(exit),
            _ => None,
        });
        let jump = jumps.max_by_key(|exit| matches!(exit.kind, ExitKind::Break))?;
        Some(match jump.kind {
            ExitKind::Break => self.leave(code!(()), code!(), on_behalf_of(jump.span)),
            // The loop's value is `()` only after a `break`, which then does not compile.
            _ => code!(let _: __batch::bool = __after),
        })
    }

    /// Adds an exit, after which the caller does `action`. Returns the expression that takes it.
    pub(super) fn leave(&mut self, carried: impl ToTokens, action: TokenStream, span: Span) -> TokenStream {
        let (slot, earlier) = (slot(self.kernel.exits.len()), self.kernel.exits.len());
        self.kernel.borrows.extend(code!(let #slot = __batch::Last::new();));
        self.kernel.exits.push((slot, action));
        let exit =
            tree::way_to(earlier).rfold(carried.into_token_stream(), |exit, is_later| match is_later {
                true => code!(__batch::Exit::Later(#exit)),
                false => code!(__batch::Exit::Here(#exit)),
            });
        quote_spanned!(span=> break '__iteration __batch::Flow::Exit(#exit))
    }
}

fn slot(number: usize) -> proc_macro2::Ident {
    invented(format!("__exit{number}"))
}

/// A body in a loop of one turn. See [`Emitter::after_macro_jumps`].
pub(super) fn in_one_turn(bind: &TokenStream, block: &TokenStream, after: &TokenStream) -> TokenStream {
    code!({
        let mut __next = __batch::Some(__item);
        #[allow(unreachable_code)]
        {
            let __after = loop {
                let __batch::Some(__item) = __next.take() else { break '__iteration __batch::Flow::Next };
                #bind
                if true #block
            };
            #after;
        }
    })
}
