//! The names that some code binds, as a walk passes through their scopes.

use std::collections::HashMap;

use proc_macro2::Ident;
use syn::{Expr, Item, Pat, UseTree};

use super::BindingId;
use crate::syntax::Name;
use crate::syntax::visit::Visit;

#[derive(Clone)]
enum Entry {
    Variable(Name, BindingId),
    /// An item, or a name that a macro may have bound. Items have no hygiene.
    Unknown,
}

pub(super) enum Lookup {
    Bound(BindingId),
    /// Not a variable that we can follow, so it is left as it is.
    Item,
    Captured {
        is_certain: bool,
    },
}

#[derive(Default)]
pub struct Scopes {
    entries: HashMap<String, Vec<Entry>>,
    /// The names in the order that they were bound, to undo at the end of a scope.
    log: Vec<String>,
}

/// The key under which a glob import is noted.
const ANY_NAME: &str = "*";

impl Scopes {
    pub fn open(&self) -> usize {
        self.log.len()
    }

    /// Returns the variables that go out of scope.
    pub fn close(&mut self, opened: usize) -> Vec<BindingId> {
        let entries = self.log.drain(opened..).filter_map(|text| self.entries.get_mut(&text)?.pop());
        entries
            .filter_map(|entry| if let Entry::Variable(_, binding) = entry { Some(binding) } else { None })
            .collect()
    }

    fn push(&mut self, text: String, entry: Entry) {
        self.entries.entry(text.clone()).or_default().push(entry);
        self.log.push(text);
    }

    pub fn bind(&mut self, ident: &Ident, binding: BindingId) {
        let name = Name::of(ident);
        self.push(name.text.clone(), Entry::Variable(name, binding));
    }

    /// Notes that a macro, which is given this name, may bind it.
    pub(super) fn doubt(&mut self, ident: &Ident) {
        self.push(format!("?{}", Name::of(ident).text), Entry::Unknown);
    }

    pub(super) fn declare(&mut self, item: &Item) {
        let ident = match item {
            Item::Const(item) => &item.ident,
            Item::Static(item) => &item.ident,
            Item::Fn(item) => &item.sig.ident,
            Item::Struct(item) => &item.ident,
            Item::Use(item) => return self.import(&item.tree),
            _ => return,
        };
        self.push(Name::of(ident).text, Entry::Unknown);
    }

    fn import(&mut self, tree: &UseTree) {
        match tree {
            UseTree::Path(path) => self.import(&path.tree),
            UseTree::Name(name) => self.push(Name::of(&name.ident).text, Entry::Unknown),
            UseTree::Rename(rename) => self.push(Name::of(&rename.rename).text, Entry::Unknown),
            UseTree::Glob(_) => self.push(ANY_NAME.to_owned(), Entry::Unknown),
            UseTree::Group(group) => group.items.iter().for_each(|tree| self.import(tree)),
        }
    }

    /// The variable that a name certainly means, if one is bound.
    pub fn variable(&self, name: &Ident) -> Option<BindingId> {
        if let Lookup::Bound(binding) = self.lookup(&Name::of(name)) { Some(binding) } else { None }
    }

    pub(super) fn lookup(&self, name: &Name) -> Lookup {
        let entries = |key: &str| self.entries.get(key).map_or(&[][..], Vec::as_slice);
        for entry in entries(&name.text).iter().rev() {
            match entry {
                Entry::Variable(bound, binding) if bound == name => return Lookup::Bound(*binding),
                Entry::Variable(..) => {}
                Entry::Unknown => return Lookup::Item,
            }
        }
        // A procedural macro's hygiene can differ from ours and still see the same variable.
        let doubts = [name.text.as_str(), &format!("?{}", name.text), ANY_NAME];
        Lookup::Captured { is_certain: doubts.iter().all(|key| entries(key).is_empty()) }
    }
}

/// The names that a macro in a pattern is given, and so may bind.
pub(super) fn maybe_bound_by(pattern: &Pat) -> Vec<Ident> {
    struct Names(Vec<Ident>);

    impl Visit<'_> for Names {
        fn visit_macro(&mut self, mac: &syn::Macro) {
            crate::syntax::each_ident(mac.tokens.clone(), &mut |name| self.0.push(name.clone()));
        }

        fn visit_expr(&mut self, _: &Expr) {}
    }

    let mut names = Names(Vec::new());
    names.visit_pat(pattern);
    names.0
}
