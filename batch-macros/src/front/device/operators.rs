//! Operators of the user's own types: asking rustc which one is meant, and `#[function]` on their `impl`s.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{
    BinOp, Expr, ExprBinary, GenericArgument, Ident, ImplItem, ItemImpl, PathArguments, Result, parse_quote,
};

use super::describe::{is_literal, last_name};
use super::describer::Describer;
use super::function::Companion;
use crate::syntax::{bare, lone_ident, on_behalf_of, refuse};

/// The traits of the binary operators. Each has one more, for its compound assignment.
pub const BINARY: [&str; 10] = ["Add", "Sub", "Mul", "Div", "Rem", "BitAnd", "BitOr", "BitXor", "Shl", "Shr"];

/// The operation's name, and whether it also assigns.
pub fn operator(op: &BinOp) -> (&'static str, bool) {
    const OPERATORS: [(&str, &str); 18] = [
        ("==", "Eq"),
        ("!=", "Ne"),
        ("<=", "Le"),
        (">=", "Ge"),
        ("<", "Lt"),
        (">", "Gt"),
        ("&&", "And"),
        ("||", "Or"),
        ("+", "Add"),
        ("-", "Sub"),
        ("*", "Mul"),
        ("/", "Div"),
        ("%", "Rem"),
        ("&", "BitAnd"),
        ("|", "BitOr"),
        ("^", "BitXor"),
        ("<<", "Shl"),
        (">>", "Shr"),
    ];
    let symbol = op.to_token_stream().to_string();
    let named = |symbol: &str| OPERATORS.iter().find(|(known, _)| *known == symbol).map(|(_, name)| *name);
    match named(&symbol) {
        Some(name) => (name, false),
        None => (named(symbol.trim_end_matches('=')).unwrap_or("Unknown"), true),
    }
}

impl Describer {
    /// By its spelling alone. Most index arithmetic is, which spares rustc the question.
    fn is_primitive(&self, expr: &Expr) -> bool {
        match bare(expr) {
            Expr::Cast(_) => true,
            Expr::Binary(binary) => self.is_primitive(&binary.left) && self.is_primitive(&binary.right),
            other => {
                is_literal(other)
                    || lone_ident(other)
                        .and_then(|name| self.local(name))
                        .is_some_and(|local| self.counters.contains(&local))
            }
        }
    }

    fn overloaded(
        &self,
        symbol: &str,
        [left, right]: [&Ident; 2],
        at: Span,
        operation: TokenStream,
    ) -> TokenStream {
        let (runtime, symbol) = (&self.runtime, Ident::new(symbol, Span::call_site()));
        let callee = quote_spanned!(on_behalf_of(at)=> (&&&&&#runtime::operands(#runtime::symbols::#symbol, #left, #right)).overload());
        quote!(#runtime::overloaded(#callee, #operation))
    }

    pub fn unary(&mut self, name: &str, operand: &mut Expr) -> Result<TokenStream> {
        let (is_primitive, at) = (self.is_primitive(operand), operand.span());
        let operation = self.around(name, operand, quote!())?;
        if is_primitive {
            return Ok(operation);
        }
        let slot = self.observe(operand);
        Ok(self.overloaded(name, [&slot, &slot], at, operation))
    }

    pub fn binary(&mut self, binary: &mut ExprBinary) -> Result<TokenStream> {
        let is_primitive = self.is_primitive(&binary.left) && self.is_primitive(&binary.right);
        let ((op, assigns), operation) = (operator(&binary.op), self.primitive_binary(binary)?);
        let symbol = match op {
            _ if is_primitive => return Ok(operation),
            "And" | "Or" => return Ok(operation),
            "Eq" | "Ne" => "PartialEq".to_owned(),
            "Lt" | "Le" | "Gt" | "Ge" => "PartialOrd".to_owned(),
            _ if assigns => format!("{op}Assign"),
            _ => op.to_owned(),
        };
        let (left, place) = (self.slot(binary.left.span()), &binary.left);
        *binary.left = Expr::Verbatim(match assigns {
            true => quote_spanned!(left.span()=> (*#left.at(&(#place)))),
            false => quote_spanned!(left.span()=> #left.is(#place)),
        });
        let right = self.observe(&mut binary.right);
        Ok(self.overloaded(&symbol, [&left, &right], binary.op.span(), operation))
    }
}

/// The companion's name, if this implements an operator of `std`. Another path or other members show a trait of the user's.
fn form_of(item: &ItemImpl) -> Option<&'static str> {
    let path = &item.trait_.as_ref()?.0;
    let name = last_name(path);
    let (form, method, has_output) = match name.as_str() {
        "Neg" | "Not" => ("unary", name.to_lowercase(), true),
        "PartialEq" => ("comparing", "eq".to_owned(), false),
        name if BINARY.contains(&name) => ("binary", name.to_lowercase(), true),
        name => {
            let operator = name.strip_suffix("Assign").filter(|operator| BINARY.contains(operator))?;
            ("assigning", format!("{}_assign", operator.to_lowercase()), false)
        }
    };
    let mut modules = path.segments.iter().rev().skip(1);
    let members = || item.items.iter();
    (modules.all(|part| ["std", "core", "ops", "cmp"].iter().any(|known| part.ident == known))
        && members().any(|member| matches!(member, ImplItem::Fn(found) if found.sig.ident == method))
        && members().any(|member| matches!(member, ImplItem::Type(found) if found.ident == "Output"))
            == has_output)
        .then_some(form)
}

/// What stands beside an `impl` of an operator, since a trait of `std` has no room for a companion.
pub fn beside(runtime: &TokenStream, item: &ItemImpl) -> Option<Result<TokenStream>> {
    let (form, implemented) = (form_of(item)?, item.trait_.as_ref()?.0.segments.last()?);
    let methods: Vec<_> = item
        .items
        .iter()
        .filter_map(|member| if let ImplItem::Fn(method) = member { Some(method) } else { None })
        .collect();
    let [method] = methods[..] else {
        return Some(refuse(implemented, "on a device an operator has exactly one method; leave out `ne`"));
    };
    let output = item.items.iter().find_map(|member| {
        if let ImplItem::Type(output) = member { Some(output.ty.to_token_stream()) } else { None }
    });
    let output = output
        .unwrap_or_else(|| if form == "comparing" { quote!(::core::primitive::bool) } else { quote!(()) });
    let (owner, symbol, mut generics) = (&item.self_ty, &implemented.ident, item.generics.clone());
    let right = match &implemented.arguments {
        PathArguments::AngleBracketed(arguments) => {
            arguments.args.first().map(GenericArgument::to_token_stream)
        }
        _ => None,
    };
    let right = right.unwrap_or(quote!(Self));
    for param in item.generics.type_params().map(|param| &param.ident) {
        generics.make_where_clause().predicates.push(parse_quote!(#param: #runtime::Plain));
    }
    let (generics, _, bounds) = generics.split_for_impl();
    let companion = Companion {
        attrs: &method.attrs,
        vis: quote!(),
        name: format_ident!("{form}"),
        bounds: Vec::new(),
        free: false,
        rival: None,
    };
    Some(companion.of(runtime, &method.sig, Some(&method.block)).map(|companion| {
        quote! {
            #item
            impl #generics #runtime::Operator<#runtime::symbols::#symbol, #right> for #owner #bounds {
                type Output = #output;
                #companion
            }
        }
    }))
}
