//! The places outside a loop that its body names. Each becomes an argument of the launch.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Expr, ExprRange, Ident, UnOp};

use super::describer::{Describer, Subject};
use crate::front::broadcast::escapes;
use crate::syntax::path::{Path, member_name};
use crate::syntax::{Name, bare, invented, lone_ident, spelling};

pub struct Capture {
    /// A variable with its fields, or in a broadcast an expression in braces.
    pub expr: Expr,
    pub name: String,
    /// `None` for braces.
    pub path: Option<Path>,
    pub slot: Ident,
    pub uses: usize,
    /// For each use that passes it to a function, whether that is under a `&`.
    pub passings: Vec<bool>,
    pub assigned: bool,
    /// It is assigned along with a best value.
    pub is_companion: bool,
    /// An element of it is assigned.
    pub is_written: bool,
    /// For a broadcast's `a.b.c`: the slot of the last field, and the name of how many fields are an element's.
    pub route: Option<(Ident, Ident)>,
}

pub struct Operand {
    pub capture: usize,
    pub range: Option<ExprRange>,
    pub assigned: bool,
}

pub fn is_named_like_a_constant(name: &str) -> bool {
    name.chars().any(char::is_uppercase) && !name.chars().any(char::is_lowercase)
}

impl Describer {
    pub fn local(&self, ident: &Ident) -> Option<usize> {
        self.scope.variable(ident)
    }

    fn outer_path(&self, expr: &Expr) -> Option<Path> {
        let path = Path::through(expr, &|_| None)
            .filter(|path| self.subject != Subject::Function && path.root() != "None")?;
        (self.local(path.root()).is_none() && self.escape(path.root()).is_none()).then_some(path)
    }

    fn escape(&self, name: &Ident) -> Option<&Expr> {
        escapes::number_of(&self.escapes, &Name::of(name)).map(|number| &self.escapes[number].value)
    }

    /// The capture that an assignment to this replaces as a whole.
    pub fn assigned_capture(&self, target: &Expr) -> Option<Path> {
        match bare(target) {
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => self.assigned_capture(&unary.expr),
            target => self.outer_path(target),
        }
    }

    /// The place outside that this argument of a call is or borrows, and whether it borrows.
    pub fn passed_path(&self, argument: &Expr) -> Option<(Path, bool)> {
        match bare(argument) {
            Expr::Reference(reference) => Some((self.outer_path(&reference.expr)?, true)),
            other => Some((self.outer_path(other)?, false)),
        }
    }

    pub fn note_passing(&mut self, (path, borrows): (Path, bool)) {
        if let Some(&capture) = self.capture_numbers.get(&path) {
            self.captures[capture].passings.push(borrows);
        }
    }

    pub fn note_element_written(&mut self, target: &Expr) {
        let base = match bare(target) {
            Expr::Index(index) => &index.expr,
            Expr::Field(field) => return self.note_element_written(&field.base),
            _ => return,
        };
        match self.outer_path(base).and_then(|path| self.capture_numbers.get(&path)) {
            Some(&capture) => self.captures[capture].is_written = self.subject == Subject::Loop,
            None => self.note_element_written(base),
        }
    }

    /// Marks what an assignment replaces, and gives the captures among that.
    pub fn note_assignment(&mut self, target: &Expr, first_operand: usize) -> Vec<usize> {
        if let Expr::Tuple(targets) = bare(target) {
            return targets
                .elems
                .iter()
                .flat_map(|target| self.note_assignment(target, first_operand))
                .collect();
        }
        self.operands[first_operand..].iter_mut().for_each(|operand| operand.assigned = true);
        let path = self.assigned_capture(target);
        let capture = path.and_then(|path| self.capture_numbers.get(&path).copied());
        capture.inspect(|&capture| self.captures[capture].assigned = true).into_iter().collect()
    }

    /// The number of the argument for a place outside, or for what stood in braces.
    fn capture(&mut self, expr: &Expr) -> Option<usize> {
        let (path, escape) = (self.outer_path(expr), lone_ident(expr).and_then(|name| self.escape(name)));
        let expr = bare(escape.or(path.as_ref().map(|_| expr))?).clone();
        let known = path.as_ref().and_then(|path| self.capture_numbers.get(path).copied());
        let position = known.unwrap_or_else(|| {
            let slot = self.slot(expr.span());
            self.capture_numbers.extend(path.clone().map(|path| (path, self.captures.len())));
            self.captures.push(Capture {
                name: spelling(&expr),
                expr,
                path,
                slot,
                uses: 0,
                passings: Vec::new(),
                assigned: false,
                is_companion: false,
                is_written: false,
                route: None,
            });
            self.captures.len() - 1
        });
        self.captures[position].uses += 1;
        Some(position)
    }

    /// Describes this if it is a capture or an operand.
    pub fn outer_name(&mut self, expr: &mut Expr) -> Option<TokenStream> {
        if let Some(description) = self.operand(expr) {
            return Some(description);
        }
        if self.subject == Subject::Broadcast && matches!(expr, Expr::Field(_)) {
            return None;
        }
        let capture = self.capture(expr)?;
        let slot = &self.captures[capture].slot;
        *expr = Expr::Verbatim(quote_spanned!(expr.span()=> (*#slot.place())));
        Some(self.node("Capture", quote!(#capture)))
    }

    /// `x`, `*x` or `x[a..b]` in a broadcast, where an array stands for its element.
    fn operand(&mut self, expr: &mut Expr) -> Option<TokenStream> {
        let (place, range, getter) = match &*expr {
            Expr::Index(index) => match bare(&index.index) {
                Expr::Range(range) => (&*index.expr, Some(range.clone()), quote!()),
                _ => return None,
            },
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => {
                (&*unary.expr, None, quote!(dereferenced))
            }
            place => (place, None, quote!(element)),
        };
        let path = self.outer_path(place).filter(|_| self.subject == Subject::Broadcast)?;
        // A field of the destination's element must not become a second name for that array.
        let is_destination =
            |prefix: Path| self.capture_numbers.get(&prefix).is_some_and(|&k| self.captures[k].assigned);
        if path.prefixes().take(path.fields.len()).any(is_destination) {
            return None;
        }
        let capture = self.capture(place)?;
        let (operand, mut slot) = (self.operands.len(), self.captures[capture].slot.clone());
        let mut description = self.node("Operand", quote!(#operand));
        if !path.fields.is_empty() {
            let route = self.captures[capture].route.clone();
            let (last, count) =
                route.unwrap_or_else(|| (self.slot(slot.span()), invented(format!("count{capture}"))));
            let (runtime, names) = (&self.runtime, path.fields.iter().map(member_name));
            description = quote!(#runtime::last_fields(#description, &[#(#names),*], #count));
            self.captures[capture].route = Some((last.clone(), count));
            slot = last;
        }
        let (runtime, slot) = (&self.runtime, &slot);
        let element = match range {
            Some(_) => self.ask("element_of", slot, quote!()),
            None => quote!(#runtime::Probe(#slot).#getter()),
        };
        *expr = Expr::Verbatim(quote_spanned!(expr.span()=> (*&mut #element)));
        self.operands.push(Operand { capture, range, assigned: false });
        Some(description)
    }
}

impl Capture {
    /// Declares the argument, through a trait of its own whose error names the place.
    ///
    /// The second `impl` never applies. It makes rustc leave the slot's type unknown when the first does not
    /// either, which silences the errors that would follow.
    pub fn declare(&self, argument: &Ident, runtime: &TokenStream) -> TokenStream {
        let Self { expr, slot, .. } = self;
        let name = self.name.replace('{', "{{").replace('}', "}}");
        let message = format!("`{name}` is a `{{Self}}`, which cannot go to a device");
        let note = "a device takes numbers of up to 64 bits, `bool`, a `batch::device::Array`, and arrays, tuples, \
                    `Option`s and `#[derive(Plain)]` types";
        let value = Ident::new("value", Span::mixed_site().located_at(expr.span()));
        let send = quote_spanned!(value.span()=> __BatchSent::send(#value, #slot));
        if self.passings.len() == self.uses && self.route.is_none() {
            let is_borrowed = !self.passings.contains(&false);
            return quote_spanned!(value.span()=> let #value = &(#expr); let #argument = (&&&&&#runtime::Lent::<_, #is_borrowed>(#value)).lend(#slot););
        }
        let borrow = match (&self.path, &self.route) {
            (Some(path), Some((last, count))) => {
                let (root, fields) = (path.root(), &path.fields);
                quote!(let (#value, #count) = #runtime::Route(&#root)#(.field(|#value| &#value.#fields))*.end(#last);)
            }
            _ => quote!(let #value = &(#expr);),
        };
        quote! {
            #borrow
            let #argument = {
                #[diagnostic::on_unimplemented(message = #message, label = "used in a device loop", note = #note)]
                trait __BatchSent<Case, Same> {
                    fn send(&self, _: #runtime::Slot<Same>) -> #runtime::Argument<'_> {
                        #runtime::unreachable()
                    }
                }
                #[diagnostic::do_not_recommend]
                impl<T: #runtime::Capture> __BatchSent<[(); 0], T> for T {
                    fn send(&self, _: #runtime::Slot<T>) -> #runtime::Argument<'_> {
                        #runtime::Capture::argument(self)
                    }
                }
                #[diagnostic::do_not_recommend]
                impl<T: #runtime::Impossible> __BatchSent<[(); 1], T> for T {}
                #send
            };
        }
    }
}
