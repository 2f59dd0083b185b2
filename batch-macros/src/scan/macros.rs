//! Macro calls in a body. Their arguments are marked where they parse as expressions, and otherwise only noted.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Lit, Macro, Pat, Token, parse_quote};

use super::scope::Lookup;
use super::walk::Walker;
use super::{Bail, Definition, ExitKind, Mark, Mode};
use crate::parse::{Arguments, Call};
use crate::syntax::methods::Role;
use crate::syntax::path::{Path, captured_by_format};
use crate::syntax::visit_mut::VisitMut;
use crate::syntax::{Name, ShowGroups, bare, each_ident, lone_ident, spelling};

enum Kind {
    /// It does not evaluate its arguments.
    Quoting,
    /// It evaluates them, and binds nothing. A format string may stand at this position.
    Standard(Option<usize>),
    Matches,
    Batch,
    Unknown,
}

fn kind_of(name: &str) -> Kind {
    match name {
        "stringify" | "concat" | "cfg" | "env" | "option_env" | "include_str" | "include_bytes" | "line"
        | "column" | "file" | "module_path" | "compile_error" | "offset_of" => Kind::Quoting,
        "print" | "println" | "eprint" | "eprintln" | "format" | "format_args" | "panic" | "unreachable"
        | "todo" | "unimplemented" => Kind::Standard(Some(0)),
        "write" | "writeln" | "assert" | "debug_assert" => Kind::Standard(Some(1)),
        "assert_eq" | "assert_ne" | "debug_assert_eq" | "debug_assert_ne" => Kind::Standard(Some(2)),
        "vec" | "dbg" => Kind::Standard(None),
        "matches" => Kind::Matches,
        "batch" => Kind::Batch,
        _ => Kind::Unknown,
    }
}

/// Whether a macro, as a statement, may bind the names that it is given.
pub fn may_bind_names(mac: &Macro) -> bool {
    matches!(kind_of(&name_of(mac)), Kind::Unknown)
}

/// Whether it has the name of a standard macro that evaluates its arguments.
pub fn is_standard_macro(mac: &Macro) -> bool {
    matches!(kind_of(&name_of(mac)), Kind::Standard(_) | Kind::Matches)
}

fn name_of(mac: &Macro) -> String {
    mac.path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

/// Whether `name = value` is a field of a record or an argument of a format string. The tests are the rows of the
/// manual's table, in its order.
fn has_keys(mac: &Macro, list: &[(Expr, Option<TokenTree>)]) -> bool {
    let arguments = || list.iter().map(|(argument, _)| bare(argument));
    let assignments = || {
        arguments()
            .filter_map(|argument| if let Expr::Assign(assign) = argument { Some(assign) } else { None })
    };
    let is_log = Role::TakesKeys.has(name_of(mac));
    let is_message = |argument: &Expr| matches!(argument, Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) if is_log || text.value().contains('{'));
    if arguments().any(is_message) {
        return true;
    }
    if assignments().all(is_update) {
        return false;
    }
    if is_log {
        return true;
    }
    // Taken for a key, an assignment to a `static mut` would compile, and race.
    if assignments().any(|assign| spelling(&assign.left).starts_with(char::is_uppercase)) {
        return false;
    }
    matches!(list.last(), Some((Expr::Lit(_), _))) || ends_in_fields(list)
}

/// `sum = sum + x`, and not `sum = sum`.
fn is_update(assign: &syn::ExprAssign) -> bool {
    matches!(bare(&assign.right), Expr::Binary(_) | Expr::Call(_) | Expr::MethodCall(_))
        && Path::through(&assign.left, &|_| None).is_some_and(|target| target.is_named_in(&assign.right))
}

/// Whether all arguments from the first assignment on are `name = value`, with a comma after one of them.
fn ends_in_fields(list: &[(Expr, Option<TokenTree>)]) -> bool {
    let mut rest = list.iter().skip_while(|(argument, _)| !matches!(bare(argument), Expr::Assign(_)));
    rest.clone().any(|(_, after)| matches!(after, Some(TokenTree::Punct(after)) if after.as_char() == ','))
        && rest.all(|(argument, _)| matches!(bare(argument), Expr::Assign(assign) if is_key(&assign.left)))
}

fn is_key(left: &Expr) -> bool {
    Path::through(left, &|_| None).is_some()
}

/// Expressions, each with the comma or semicolon after it.
fn parse_list(input: ParseStream<'_>) -> syn::Result<Vec<(Expr, Option<TokenTree>)>> {
    let mut list = Vec::new();
    while !input.is_empty() {
        let mut expr = input.parse()?;
        ShowGroups.visit_expr_mut(&mut expr);
        if !(input.is_empty() || input.peek(Token![,]) || input.peek(Token![;])) {
            return Err(input.error("not a list"));
        }
        list.push((expr, input.parse()?));
    }
    Ok(list)
}

/// The arguments of a macro, as far as they are expressions.
pub enum MacroArguments {
    List(Vec<(Expr, Option<TokenTree>)>),
    /// A value, a pattern and its guard.
    Matches(Box<Expr>, Box<Pat>, Option<Box<Expr>>),
}

/// Those of a macro that evaluates them, if they parse.
pub fn evaluated_arguments(mac: &Macro) -> Option<MacroArguments> {
    let matches = |input: ParseStream<'_>| {
        let (mut value, _): (Box<Expr>, Token![,]) = (input.parse()?, input.parse()?);
        let pattern = Pat::parse_multi_with_leading_vert(input)?;
        let mut guard =
            input.parse::<Option<Token![if]>>()?.map(|_| input.parse::<Box<Expr>>()).transpose()?;
        [&mut value].into_iter().chain(&mut guard).for_each(|expr| ShowGroups.visit_expr_mut(expr));
        input.parse::<Option<Token![,]>>().map(|_| MacroArguments::Matches(value, pattern.into(), guard))
    };
    match kind_of(&name_of(mac)) {
        Kind::Matches => mac.parse_body_with(matches).ok(),
        Kind::Standard(_) | Kind::Unknown => mac.parse_body_with(parse_list).ok().map(MacroArguments::List),
        Kind::Quoting | Kind::Batch => None,
    }
}

impl ToTokens for MacroArguments {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        match self {
            Self::List(list) => {
                tokens.extend(list.iter().map(|(argument, separator)| quote!(#argument #separator)))
            }
            Self::Matches(value, pattern, None) => tokens.extend(quote!(#value, #pattern)),
            Self::Matches(value, pattern, Some(guard)) => tokens.extend(quote!(#value, #pattern if #guard)),
        }
    }
}

impl Walker<'_> {
    /// A macro that stands as a statement may bind any name that it is given.
    pub(super) fn macro_statement(&mut self, mac: &mut Macro) -> Option<Expr> {
        let given = may_bind_names(mac).then(|| mac.tokens.clone());
        let mark = self.macro_call(mac);
        self.context.is_transparent &= given.is_none();
        each_ident(given.unwrap_or_default(), &mut |name| self.scopes.doubt(name));
        mark
    }

    /// Marks a macro's arguments. Returns a mark for the whole call, if it needs one.
    pub(super) fn macro_call(&mut self, mac: &mut Macro) -> Option<Expr> {
        let is_transparent = std::mem::take(&mut self.context.is_transparent);
        let bail = self.bail(mac);
        let mark = self.macro_arguments(mac);
        self.context.is_transparent = is_transparent;
        let Some(bail) = bail else { return mark };
        let (span, call) =
            (mac.path.segments.last()?.ident.span(), syn::ExprMacro { attrs: Vec::new(), mac: mac.clone() });
        let mark = self.exit(ExitKind::Question(Expr::Macro(call)), span);
        if let Some(Mark::Exit(exit)) = self.body.marks.last_mut() {
            exit.hidden = Some(bail);
        }
        Some(mark)
    }

    /// A call whose name suggests that it may return from the function.
    fn bail(&self, mac: &Macro) -> Option<Bail> {
        let name = name_of(mac);
        // The mark of a statement in braces would need a semicolon, and could not be its block's value.
        let has_braces = matches!(mac.delimiter, syn::MacroDelimiter::Brace(_));
        (self.follows_bails && !has_braces && !self.context.in_closure && Role::Bails.has(&name)).then(|| {
            Bail {
                written: mac.to_token_stream(),
                may_quote: name.contains("ensure")
                    && mac.parse_body_with(parse_list).is_ok_and(|list| list.len() == 1),
            }
        })
    }

    fn macro_arguments(&mut self, mac: &mut Macro) -> Option<Expr> {
        let name = name_of(mac);
        let marked = match kind_of(&name) {
            Kind::Quoting => return None,
            Kind::Standard(format_at) => self.standard(&name, mac, format_at),
            Kind::Matches => self.matches(mac),
            Kind::Batch => match self.nested_batch(mac) {
                Some(mark) => return Some(mark),
                None => None,
            },
            Kind::Unknown => self.unknown(mac),
        };
        match marked {
            Some(tokens) => mac.tokens = tokens,
            None => self.hidden(&mac.tokens),
        }
        None
    }

    fn standard(&mut self, name: &str, mac: &Macro, format_at: Option<usize>) -> Option<TokenStream> {
        let mut list = parse_list.parse2(mac.tokens.clone()).ok()?;
        if matches!(name, "assert" | "debug_assert") && list.len() == 1 {
            // The default message would quote the rewritten condition.
            let text = format!("assertion failed: {}", spelling(&list[0].0));
            list.extend([(parse_quote!("{}"), None), (parse_quote!(#text), None)]);
        }
        let format = format_at.and_then(|at| match bare(&list.get(at)?.0) {
            Expr::Lit(syn::ExprLit { lit: Lit::Str(format), .. }) => Some(format.clone()),
            _ => None,
        });
        let mut implicit = format.as_ref().map(captured_by_format).unwrap_or_default();
        for (at, (argument, _)) in list.iter_mut().enumerate() {
            match argument {
                Expr::Assign(named) if format_at.is_some_and(|format_at| at > format_at) => {
                    implicit.retain(|name| Some(name) != lone_ident(&named.left));
                    self.visit_expr_mut(&mut named.right);
                }
                Expr::Reference(target)
                    if at == 0 && name.starts_with("write") && target.mutability.is_some() =>
                {
                    self.place(&mut target.expr, Mode::Formatted);
                }
                _ if at == 0 && name.starts_with("write") => drop(self.place(argument, Mode::Formatted)),
                _ => self.visit_expr_mut(argument),
            }
        }
        // `{name}` becomes `name = name`, so that it can be rewritten like any other use.
        for name in implicit {
            match self.scopes.lookup(&Name::of(&name)) {
                Lookup::Captured { .. } => {
                    let mut value = parse_quote!(#name);
                    self.visit_expr_mut(&mut value);
                    list.push((Expr::Verbatim(quote!(#name = #value)), None));
                }
                Lookup::Bound(_) => self.body.flow.formats_variables = true,
                Lookup::Item => {}
            }
        }
        let last = list.len().saturating_sub(1);
        let separated = list.iter().enumerate().map(|(at, (argument, separator))| match separator {
            None if at < last => quote!(#argument,),
            _ => quote!(#argument #separator),
        });
        Some(separated.collect())
    }

    fn matches(&mut self, mac: &Macro) -> Option<TokenStream> {
        let MacroArguments::Matches(mut value, pattern, mut guard) = evaluated_arguments(mac)? else {
            return None;
        };
        self.visit_expr_mut(&mut value);
        self.scoped(|this| {
            this.guard_by(&value);
            this.bind_pattern(&pattern, || Definition::Opaque);
            guard.iter_mut().for_each(|guard| this.visit_expr_mut(guard));
        });
        Some(MacroArguments::Matches(value, pattern, guard).into_token_stream())
    }

    fn unknown(&mut self, mac: &Macro) -> Option<TokenStream> {
        let mut list = parse_list.parse2(mac.tokens.clone()).ok()?;
        let first = self.body.marks.len();
        let has_keys = has_keys(mac, &list);
        self.scoped(|this| {
            this.context.in_unknown_macro = true;
            for (argument, _) in &mut list {
                if let Expr::Lit(_) = argument {
                    this.hidden(&argument.to_token_stream());
                }
                let value = match argument {
                    // `row = i` names a field of a log's record, or an argument of a format string.
                    Expr::Assign(named) if has_keys && is_key(&named.left) => &mut *named.right,
                    other => other,
                };
                this.place(value, Mode::MacroArgument);
            }
        });
        let marked = MacroArguments::List(list).into_token_stream();
        Some(if self.body.marks.len() == first { mac.tokens.clone() } else { marked })
    }

    fn nested_batch(&mut self, mac: &Macro) -> Option<Expr> {
        let arguments: Arguments = syn::parse2(mac.tokens.clone()).ok()?;
        let Call { options, mut for_loop } = Call::new(&arguments).ok()?;
        let (first, written) = (self.body.marks.len(), &arguments.options);
        self.scoped(|this| {
            options
                .locals
                .iter()
                .chain(&options.states)
                .for_each(|bound| this.bind(&bound.name, Definition::Opaque));
            this.inner_loop(&mut for_loop);
        });
        let call = Macro { tokens: quote!(#(#written,)* #for_loop), ..mac.clone() }.into_token_stream();
        let plain = options.only_schedule().then(|| for_loop.to_token_stream());
        Some(self.mark(Mark::Nested { marks: first..self.body.marks.len(), call, plain }))
    }
}
