//! A variable and its fields, which is how places are told apart.

use std::cell::Cell;
use std::hash::{Hash, Hasher};

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Expr, Lit, LitStr, Member, UnOp};

use super::visit::{self, Visit};
use super::{Name, bare, lone_ident};

/// `a.b.c`, without dereferences. Two are equal if their variables are, hygiene included.
#[derive(Clone)]
pub struct Path {
    root: Ident,
    pub name: Name,
    pub fields: Vec<Member>,
}

/// A field's name or number, without any `r#`.
pub fn member_name(member: &Member) -> String {
    match member {
        Member::Named(name) => name.unraw().to_string(),
        Member::Unnamed(position) => position.index.to_string(),
    }
}

pub fn same_member(a: &Member, b: &Member) -> bool {
    member_name(a) == member_name(b)
}

impl Path {
    pub fn new(root: &Ident, name: Name, fields: impl IntoIterator<Item = Member>) -> Self {
        Self { root: root.clone(), name, fields: fields.into_iter().collect() }
    }

    /// The path that an expression consists of.
    pub fn of(expr: &Expr) -> Option<Self> {
        Self::through(expr, &|inner| match inner {
            Expr::Unary(unary) if matches!(unary.op, UnOp::Deref(_)) => Some(&unary.expr),
            _ => None,
        })
    }

    /// The same, where `skip` gives what is inside each other kind of expression that may stand between the fields.
    pub fn through(expr: &Expr, skip: &impl Fn(&Expr) -> Option<&Expr>) -> Option<Self> {
        match (bare(expr), skip(bare(expr))) {
            (_, Some(inner)) => Self::through(inner, skip),
            (Expr::Field(field), _) => Self::through(&field.base, skip).map(|mut path| {
                path.fields.push(field.member.clone());
                path
            }),
            (other, _) => lone_ident(other).map(|root| Self::new(root, Name::of(root), [])),
        }
    }

    /// Each name in raw tokens that could be a variable, with the fields that follow it.
    pub fn all_in(tokens: impl ToTokens) -> Vec<Self> {
        let mut paths = Vec::new();
        collect(tokens.into_token_stream(), &mut paths);
        paths
    }

    pub fn root(&self) -> &Ident {
        &self.root
    }

    /// Its variable, and then each longer part of it.
    pub fn prefixes(&self) -> impl Iterator<Item = Self> {
        (0..=self.fields.len())
            .map(|len| Self::new(&self.root, self.name.clone(), self.fields[..len].to_vec()))
    }

    /// Whether one may be the other, or a part of it. Hygiene is left out: a macro's `u` and its caller's are one
    /// variable if the macro is defined after it.
    pub fn overlaps(&self, other: &Self) -> bool {
        self.name.text == other.name.text
            && self.fields.iter().zip(&other.fields).all(|(ours, theirs)| same_member(ours, theirs))
    }

    /// Whether it may be the other, or a part of it.
    pub fn may_be_within(&self, other: &Self) -> bool {
        self.overlaps(other) && self.fields.len() >= other.fields.len()
    }

    /// Whether it may be the other.
    pub fn may_be(&self, other: &Self) -> bool {
        self.overlaps(other) && self.fields.len() == other.fields.len()
    }

    /// How many levels an expression goes into it: one for `a[0].len()`, or for `a.first()`.
    pub fn deepest_index_in(&self, expr: &Expr) -> usize {
        struct Deepest<'a>(&'a Path, usize);

        impl Visit<'_> for Deepest<'_> {
            fn visit_expr(&mut self, expr: &Expr) {
                let depth = Cell::new(0);
                let path = Path::through(expr, &|inner| match inner {
                    Expr::Unary(unary) => Some(&unary.expr),
                    Expr::Index(index) => {
                        depth.set(depth.get() + 1);
                        Some(&index.expr)
                    }
                    Expr::MethodCall(call) => {
                        let picks = super::methods::Role::Picks.has(&call.method);
                        depth.set(depth.get() + usize::from(picks));
                        Some(&call.receiver)
                    }
                    _ => None,
                });
                if path.is_some_and(|path| path.may_be_within(self.0)) {
                    self.1 = self.1.max(depth.get());
                }
                visit::visit_expr(self, expr);
            }
        }

        let mut deepest = Deepest(self, 0);
        deepest.visit_expr(expr);
        deepest.1
    }

    /// Whether some tokens may name it, or a part of it.
    pub fn is_named_in(&self, tokens: impl ToTokens) -> bool {
        Self::all_in(tokens).iter().any(|named| named.may_be_within(self))
    }
}

impl PartialEq for Path {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.may_be(other)
    }
}

impl Eq for Path {}

impl Hash for Path {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.name.hash(state);
        self.fields.iter().for_each(|field| member_name(field).hash(state));
    }
}

impl ToTokens for Path {
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { root, fields, .. } = self;
        tokens.extend(quote!(#root #(.#fields)*));
    }
}

fn collect(tokens: TokenStream, paths: &mut Vec<Path>) {
    let tokens: Vec<TokenTree> = tokens.into_iter().collect();
    let is = |at: usize, characters: &str| matches!(tokens.get(at), Some(TokenTree::Punct(punct)) if characters.contains(punct.as_char()));
    for (at, token) in tokens.iter().enumerate() {
        let before = at.wrapping_sub(1);
        let is_member = is(before, "$'") || (is(before, ".") && !is(before.wrapping_sub(1), "."));
        match token {
            TokenTree::Group(group) => collect(group.stream(), paths),
            TokenTree::Literal(literal) => {
                if let Lit::Str(format) = Lit::new(literal.clone()) {
                    paths.extend(
                        captured_by_format(&format).iter().map(|name| Path::new(name, Name::of(name), [])),
                    );
                }
            }
            TokenTree::Ident(root) if !is_member && !is(at + 1, ":") => {
                let fields = (at + 1..).step_by(2).map_while(|dot| match tokens.get(dot + 1) {
                    Some(field @ (TokenTree::Ident(_) | TokenTree::Literal(_))) if is(dot, ".") => {
                        syn::parse2(field.to_token_stream()).ok()
                    }
                    _ => None,
                });
                paths.push(Path::new(root, Name::of(root), fields));
            }
            _ => {}
        }
    }
}

/// The variables that a format string captures, as `{name}` or `{:name$}`.
pub fn captured_by_format(format: &LitStr) -> Vec<Ident> {
    let (text, mut names) = (format.value().replace("{{", ""), Vec::new());
    for placeholder in text.split('{').skip(1).filter_map(|rest| Some(rest.split_once('}')?.0)) {
        let (argument, specification) = placeholder.split_once(':').unwrap_or((placeholder, ""));
        let is_word = |c: char| c.is_alphanumeric() || c == '_';
        let widths =
            specification.rsplit('$').skip(1).filter_map(|before| before.rsplit(|c| !is_word(c)).next());
        for word in widths.map(|word| word.trim_start_matches('0')).chain([argument.trim()]) {
            if word.chars().all(is_word)
                && let Ok(mut name) = syn::parse_str::<Ident>(word)
            {
                name.set_span(format.span());
                if !names.contains(&name) {
                    names.push(name);
                }
            }
        }
    }
    names
}
