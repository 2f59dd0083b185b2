//! The errors for a variable that threads cannot share, or that a method would change.
//!
//! Each is an unmet bound whose message names the variable. rustc shows the names of the items too, so they are plain
//! words, in a block of their own where they cannot hide the user's.

use std::collections::HashMap;

use proc_macro2::{Ident, Span, TokenStream};
use quote::quote_spanned;

use super::Emitter;
use super::kernel::Kernel;
use crate::plan::remedy;
use crate::scan::{MarkId, Mode, Use};
use crate::syntax::methods::Role;
use crate::syntax::{code, on_behalf_of, spelling};

/// Text for `on_unimplemented`, which reads braces as placeholders.
pub fn escaped(text: &str) -> String {
    text.replace('{', "{{").replace('}', "}}")
}

impl Kernel {
    /// Binds a function like `Read::new`, whose error names the variable. `remedy` is one that holds for any type.
    pub fn sharer(&mut self, name: &str, remedy: Option<String>, span: Span) -> Ident {
        let function = self.name(&format!("share {name}"));
        let message = format!("`{}` is a `{{T}}`, which cannot be shared between threads", escaped(name));
        let remedy = remedy.map(|remedy| format!("{}; or ", escaped(&remedy))).unwrap_or_default();
        let note = format!(
            "{remedy}replace an `Rc` by `Arc` or a reference, a `Cell` or `RefCell` by an atomic or a `Mutex`, and a raw \
             pointer by a slice; a type parameter needs a bound, as in `T: Sync`"
        );
        // The bound is on a closure's type, since rustc would advise a generic function to repeat any other.
        let made = quote_spanned!(on_behalf_of(span)=> shared(|| ()));
        self.before_borrows.extend(code!(let #function = {
            #[diagnostic::on_unimplemented(message = #message, label = "used by every thread of the loop", note = #note)]
            trait Share<T: ?__batch::Sized> { fn share(value: &T) -> __batch::Read<'_, T>; }
            #[diagnostic::do_not_recommend]
            impl<T: ?__batch::Sized + __batch::Sync, Loop> Share<T> for Loop {
                #[inline(always)]
                fn share(value: &T) -> __batch::Read<'_, T> { __batch::Read::new(value) }
            }
            #[inline(always)]
            fn shared<T: ?__batch::Sized, Loop: Share<T>>(_: Loop) -> fn(&T) -> __batch::Read<'_, T> { Loop::share }
            #made
        };));
        function
    }
}

impl Emitter<'_> {
    /// The advice to order a variable, unless the loop's other options rule that out.
    pub(super) fn ordering(&self, place: &Use) -> Option<String> {
        remedy::can_order(self.plan.nest.options).then(|| remedy::ordered(&[spelling(place.path(..))]))
    }

    /// Wraps the shared receivers of methods that may take `&mut self`, so that the error has the remedy.
    pub(super) fn explain_mutating_methods(&mut self) {
        let (mut receivers, mut numbers) = (Vec::<Vec<(MarkId, MarkId)>>::new(), HashMap::new());
        for (id, place) in
            self.body.uses().filter(|(id, _)| !self.plan.nest.algebra.written.uses.contains(id))
        {
            if let Mode::Receiver(call) = place.mode
                && self.body.call(call).may_mutate()
            {
                let number = *numbers.entry((place.path(..), place.is_indexed())).or_insert(receivers.len());
                receivers.resize_with(receivers.len().max(number + 1), Vec::new);
                receivers[number].push((id, call));
            }
        }
        for calls in receivers {
            let (message, note) = self.mutation_message(&calls);
            let marker = marker(&mut self.kernel, &message, &note);
            // rustc reports the same error at the same place once.
            let span = on_behalf_of(self.body.place(calls[0].0).root.span());
            let marker = Ident::new(&marker.to_string(), span);
            for (id, _) in calls {
                let receiver = self.kernel.rewrites.remove(&id).unwrap_or_else(|| self.body.as_written(id));
                self.kernel
                    .rewrites
                    .insert(id, quote_spanned!(span=> __batch::unchanged(&#receiver, #marker)));
            }
        }
    }

    /// The fault and the remedy, for the calls on one variable.
    fn mutation_message(&self, calls: &[(MarkId, MarkId)]) -> (String, String) {
        let place = self.body.place(calls[0].0);
        let name = spelling(self.body.source(place.prefix(place.next_index(0))));
        let mut methods = Vec::new();
        for method in calls.iter().map(|&(_, call)| self.body.call(call).name()) {
            if !methods.contains(&method) {
                methods.push(method);
            }
        }
        let shown = methods.join("()` or `.");
        if place.is_indexed() {
            let message = format!(
                "`.{shown}()` changes an element of `{name}`, which `batch!` cannot see from its name"
            );
            return (message, format!("add the option `mutate({name})`"));
        }
        let variable = place.path(..);
        let is_scratch = Role::Overwrites.has(&methods[0])
            || methods.iter().any(|method| method == "clear")
            || remedy::is_named_scratch(&variable);
        let ordering = self.ordering(place).unwrap_or_else(|| remedy::PLAIN_LOOP.to_owned());
        let is_accessed = calls.iter().all(|&(_, call)| !self.body.call(call).call.args.is_empty())
            && methods.iter().any(|method| Role::WritesPart.has(method))
            && remedy::can_order(self.plan.nest.options)
            && !remedy::may_leave(self.body);
        let scattering = is_accessed.then(|| {
            format!(
                "if it is a slice, or an array of `image`, `nalgebra` or `ndarray` with that feature, and no two \
                 iterations use one element, `scatter({name})` is faster, and checks each access"
            )
        });
        let remedies = [ordering]
            .into_iter()
            .chain(remedy::local(&[&variable]).filter(|_| is_scratch))
            .chain(scattering);
        (
            format!("`.{shown}()` needs all of `{name}` mutably, and every thread of the loop shares it"),
            Vec::from_iter(remedies).join("; "),
        )
    }
}

/// Declares a marker for `unchanged`. Its type is settled after the body, once rustc has chosen the method.
pub(super) fn marker(kernel: &mut Kernel, message: &str, note: &str) -> Ident {
    let (marker, message, note) = (kernel.name("marker"), escaped(message), escaped(note));
    kernel.entry.extend(code!(let #marker = __batch::PhantomData;));
    let settled: TokenStream = code!({
        enum SharedVariable {}
        #[diagnostic::on_unimplemented(message = #message, label = "shared by every thread of the loop", note = #note)]
        trait Mutable { fn never() -> ! { __batch::diverge() } }
        // Without any, rustc would advise writing one.
        #[diagnostic::do_not_recommend]
        impl Mutable for () {}
        impl __batch::Changeable for SharedVariable where for<'a> &'a Self: Mutable {
            fn never() -> ! { <&Self as Mutable>::never() }
        }
        let _: __batch::PhantomData<SharedVariable> = #marker;
    };);
    kernel.leave.extend(settled);
    marker
}
