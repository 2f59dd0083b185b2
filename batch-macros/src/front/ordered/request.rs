//! A call with `ordered`: its variables, what else its body writes, and the body with its exits named.

use proc_macro2::{Ident, TokenStream};
use syn::{Block, Expr, ExprIf, Stmt, parse_quote};

use super::effects::Effects;
use super::tree::Tree;
use crate::front::mentions::{EXIT, Mentions};
use crate::front::{device, halo};
use crate::nest::places::writes;
use crate::parse::header::{Header, Node};
use crate::parse::options::Usage;
use crate::parse::{Arguments, Call};
use crate::scan::{Body, Exit, ExitKind, KnownLocals, Mark, MarkId, scan};
use crate::syntax::methods::Role;
use crate::syntax::path::Path;
use crate::syntax::{bare, code, idents, invented, lone_ident, on_behalf_of, refuse, spelling};

pub struct Request {
    pub call: Call,
    pub header: Header,
    /// The body as it was written.
    pub plain: Block,
    pub body: Body,
    /// The body with a call of [`EXIT`] for each exit, so that a statement means the same wherever it stands.
    pub movable: Block,
    /// The places in the option.
    pub named: Vec<Path>,
    /// The other places that the body changes: as a whole or at any index, and at an index that it may own.
    pub scalars: Vec<Path>,
    pub arrays: Vec<Path>,
    /// Those that it seems to change through `&`, apart from the named ones.
    pub signalled: Vec<Path>,
    /// The statements that evaluate the values of options once, which each turn would otherwise do again.
    pub prologue: TokenStream,
}

fn option(arguments: &Arguments) -> Option<&Ident> {
    let names = arguments.options.iter().filter_map(|option| match bare(option) {
        Expr::Call(call) => lone_ident(&call.func),
        _ => None,
    });
    names.into_iter().find(|name| *name == "ordered")
}

pub fn is_asked(arguments: &Arguments) -> bool {
    option(arguments).is_some()
}

impl Request {
    pub fn new(arguments: &Arguments, known: &KnownLocals) -> syn::Result<Self> {
        if device::is_asked(arguments) || halo::is_asked(arguments) {
            let other = if halo::is_asked(arguments) { "hide_communication" } else { "device" };
            let message = format!(
                "`ordered` does not go with `{other}`, under which iterations have no order; \
                 store what the ordered statements need in an array, and run them in a loop of their own"
            );
            return refuse(option(arguments), message);
        }
        let mut call = Call::new(arguments)?;
        // A macro that names the variable by itself would miss its clone, so the variable is ordered.
        if Effects::of_block(&call.for_loop.body).may_name {
            let clones = call.options.locals.extract_if(.., |local| local.is_clone);
            call.options.ordered.extend(clones.map(|local| local.value));
        }
        let mut request = Self::of(call, known)?;
        if request.changes_its_bounds() {
            request.call.options.collapse = None;
            request = Self::of(request.call, known)?;
        }
        request.hoist_options();
        Ok(request)
    }

    fn of(call: Call, known: &KnownLocals) -> syn::Result<Self> {
        let path = |place: &Expr| match Path::of(place) {
            Some(path) => Ok(path),
            None => refuse(place, "expected a variable or a field, such as `y` or `self.y`"),
        };
        let named = call.options.ordered.iter().map(path).collect::<syn::Result<Vec<_>>>()?;
        let (header, plain) = Header::new(&call)?;
        let body = scan(&header, &call.options, plain.clone(), known)?;
        let mut movable: Block = syn::parse2(body.resolve(&body.block, &|id| named_exit(&body, id)))?;
        movable.stmts =
            movable.stmts.into_iter().flat_map(|statement| test_apart(statement, &named)).collect();

        let (mut scalars, mut arrays) = (Vec::new(), Vec::new());
        for (_, place) in body.uses().filter(|(_, place)| writes(&body, place, 0)) {
            let is_indexed = place.is_indexed();
            if is_indexed { &mut arrays } else { &mut scalars }.push(place.path(..));
        }
        for declared in &call.options.declared {
            let list = if let Usage::Mutate = declared.usage { &mut arrays } else { &mut scalars };
            list.extend(Path::all_in(&declared.place).into_iter().next());
        }
        let mut signalled = Effects::of_block(&plain).signalled;
        signalled.retain(|path| !named.iter().any(|named| named.overlaps(path)));
        Ok(Self {
            call,
            header,
            plain,
            body,
            movable,
            named,
            scalars,
            arrays,
            signalled,
            prologue: TokenStream::new(),
        })
    }

    fn hoist_options(&mut self) {
        let changed = [&self.named[..], &self.scalars, &self.arrays].concat();
        let options = &mut self.call.options;
        for (number, local) in options.locals.iter_mut().enumerate().filter(|(_, local)| !local.is_clone) {
            let mentions = Mentions::of_expression(&local.value).variables;
            if mentions.iter().any(|mention| changed.iter().any(|path| path.overlaps(&mention.path))) {
                let (model, value) = (invented(format!("__first_local{number}")), &local.value);
                self.prologue.extend(code!(let #model = #value;));
                let clone = code!(__batch::Clone::clone(&#model));
                local.value = parse_quote!(#clone);
            }
        }
        for (number, state) in options.states.iter_mut().enumerate() {
            let (elements, value) = (invented(format!("__elements{number}")), &state.value);
            self.prologue.extend(code!(let #elements: &mut [_] = #value;));
            state.value = parse_quote!(&mut *#elements);
        }
    }

    /// The headers of collapsed inner loops, which are evaluated once and not for each outer iteration.
    pub fn inner_axes(&self) -> &[Expr] {
        if let Node::Collapsed(axes) = &self.header.node { &axes[1..] } else { &[] }
    }

    fn changes_its_bounds(&self) -> bool {
        self.inner_axes().iter().any(|axis| {
            let asks_shape = idents(axis).iter().any(|word| Role::AsksShape.has(word));
            let arrays = self.arrays.iter().filter(|array| !asks_shape || array.deepest_index_in(axis) > 0);
            let mut changed = self.named.iter().chain(&self.scalars).chain(&self.signalled).chain(arrays);
            let mentions = Mentions::of_expression(axis);
            changed.any(|path| mentions.variables.iter().any(|mention| mention.path.overlaps(path)))
        })
    }

    /// Whether a macro may use a variable that no stage is seen to use.
    pub fn hides_a_use(&self, tree: &Tree) -> bool {
        let changed = self.named.iter().chain(&self.scalars).chain(&self.arrays).map(Path::root);
        let names = changed.chain(tree.variables.iter().map(|variable| &variable.name));
        Effects::of_block(&self.plain).keys.iter().any(|key| names.clone().any(|name| name == key))
    }

    /// Whether its header may read what the body changes through `&`, as that of a work list does.
    pub fn feeds_its_header(&self) -> bool {
        let is_unsettled = |may_lend: bool| !is_settled(&self.header.node, may_lend);
        (self.header_mentions(&self.named) && is_unsettled(false))
            || (self.header_mentions(&self.signalled) && is_unsettled(true))
    }

    /// The same, if the header turns out to be an iterator: that may have borrowed anything before the loop.
    pub fn may_feed_an_iterator(&self) -> bool {
        let is_named = |path: &Path| self.named.iter().any(|named| named.overlaps(path));
        self.header_mentions(&self.signalled) || Effects::of_block(&self.plain).locked.iter().any(is_named)
    }

    fn header_mentions(&self, places: &[Path]) -> bool {
        let mentions = Mentions::of_expression(&self.call.for_loop.expr);
        mentions.variables.iter().any(|mention| places.iter().any(|place| place.overlaps(&mention.path)))
    }

    pub fn exit(&self, id: MarkId) -> Option<&Exit> {
        if let Some(Mark::Exit(exit)) = self.body.marks.get(id) { Some(exit) } else { None }
    }

    pub fn exits(&self) -> impl Iterator<Item = &Exit> {
        (0..self.body.marks.len()).filter_map(|id| self.exit(id))
    }

    pub fn is_continue(&self, id: MarkId) -> bool {
        self.exit(id).is_some_and(|exit| matches!(exit.kind, ExitKind::Continue))
    }

    /// The first `break`, or jump to a loop around this one.
    pub fn first_break(&self) -> Option<&Exit> {
        self.exits().find(|exit| matches!(exit.kind, ExitKind::Break | ExitKind::Jump { .. }))
    }

    pub fn check_use(&self, tree: &Tree) -> syn::Result<()> {
        let is_used = |path: &Path| {
            let mut uses = tree.statements.iter().map(|statement| &statement.uses);
            uses.any(|uses| uses.overlaps(path) || uses.mentions.has_opaque_macro)
        };
        if let Some(unused) = self.named.iter().find(|path| !is_used(path)) {
            let message = format!(
                "the loop's body does not use a `{}` from outside the loop; remove it from the options",
                spelling(unused)
            );
            return refuse(unused, message);
        }
        if let (Some(exit), Some(state)) = (self.first_break(), self.call.options.states.first()) {
            let message = format!(
                "this jump is refused in a loop that writes `{}`, since later iterations may already have written it; \
                 find the index to stop at first, and loop up to it",
                state.name
            );
            return Err(syn::Error::new(exit.span, message));
        }
        Ok(())
    }
}

/// Whether a header's items are settled when it begins: those of a range or, if it `may_lend` them, a container's elements.
fn is_settled(node: &Node, may_lend: bool) -> bool {
    match node {
        Node::Value { expr, .. } => match bare(expr) {
            Expr::Reference(_) => may_lend,
            other => matches!(other, Expr::Range(_)),
        },
        Node::Adapted { inner, method, .. } => is_settled(inner, may_lend && method != "cloned"),
        Node::Zip(left, _, right) => is_settled(left, may_lend) && is_settled(right, may_lend),
        Node::Numbered(_) | Node::Made(_) => false,
        Node::StandIn { .. } | Node::Chunks(_) => may_lend,
        Node::Collapsed(_) => true,
    }
}

/// What holds the result of an ordered test.
pub const TEST: &str = "__ordered_test";

/// `if rng.hits() { slow(); }` as `let test = rng.hits(); if test { slow(); }`, so that the test alone can run first.
fn test_apart(mut statement: Stmt, named: &[Path]) -> Vec<Stmt> {
    let Stmt::Expr(Expr::If(branch), _) = &mut statement else { return vec![statement] };
    let is_ordered = |mentions: Mentions| {
        mentions.variables.iter().any(|mention| named.iter().any(|path| path.overlaps(&mention.path)))
    };
    let test = invented(TEST);
    let rest = Expr::If(ExprIf { cond: parse_quote!(#test), ..branch.clone() });
    let (binds, of_rest) =
        (idents(&branch.cond).iter().any(|word| word == "let"), Mentions::of_expression(&rest));
    if binds
        || of_rest.calls + of_rest.loops == 0
        || is_ordered(of_rest)
        || !is_ordered(Mentions::of_expression(&branch.cond))
    {
        return vec![statement];
    }
    let condition = std::mem::replace(&mut *branch.cond, parse_quote!(#test));
    let binding = code!(let #test = #condition;);
    vec![parse_quote!(#binding), statement]
}

fn named_exit(body: &Body, id: MarkId) -> Option<TokenStream> {
    let Mark::Exit(exit) = &body.marks[id] else { return None };
    let value = match &exit.kind {
        ExitKind::Continue | ExitKind::Break => None,
        ExitKind::Jump { value, .. } | ExitKind::Return(value) => value.as_ref(),
        ExitKind::Question(value) => Some(value),
    };
    let name = Ident::new(&format!("{EXIT}{id}"), on_behalf_of(exit.span));
    Some(code!(#name(#value)))
}
