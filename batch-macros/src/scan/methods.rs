//! What a method's name says about it. A wrong guess gives a compile error, never a wrong result.

use quote::ToTokens;

use super::Call;
use crate::syntax::each_ident;

/// Methods of the standard library and of ndarray that take `&mut self`.
const MUTATING: &[&str] = &[
    "add_assign",
    "append",
    "assign",
    "clear",
    "clone_from",
    "clone_from_slice",
    "copy_from_slice",
    "copy_within",
    "dedup",
    "div_assign",
    "drain",
    "extend",
    "extend_from_slice",
    "fill",
    "fill_with",
    "get_or_insert",
    "get_or_insert_with",
    "make_ascii_lowercase",
    "make_ascii_uppercase",
    "mul_assign",
    "pop",
    "pop_back",
    "pop_front",
    "push",
    "push_back",
    "push_front",
    "push_str",
    "reserve",
    "resize",
    "resize_with",
    "retain",
    "scaled_add",
    "sub_assign",
    "swap_remove",
    "swap_with_slice",
    "truncate",
    "entry",
];
/// Names that mean `&mut self` where the result is thrown away: an integer's `rotate_left` returns one.
const MUTATING_AS_STATEMENT: &[&str] =
    &["insert", "remove", "replace", "reverse", "rotate_left", "rotate_right", "swap", "take"];
const APPENDING: &[&str] = &["push", "push_back", "push_str", "extend", "extend_from_slice", "append"];
const SHAPE_QUERIES: &[&str] = &[
    "len",
    "is_empty",
    "nrows",
    "ncols",
    "ndim",
    "dim",
    "raw_dim",
    "shape",
    "len_of",
    "width",
    "height",
    "dimensions",
];

impl Call {
    pub fn name(&self) -> String {
        self.call.method.to_string()
    }

    /// Whether the method is known to change its receiver.
    pub fn mutates(&self) -> bool {
        let name = self.name();
        let mut is_atomic = false;
        if let Some(last) = self.call.args.last().filter(|_| name == "swap") {
            each_ident(last.to_token_stream(), &mut |word| is_atomic |= word == "Ordering");
        }
        MUTATING.contains(&name.as_str())
            || name.ends_with("_mut")
            || name.ends_with("_inplace")
            || name.starts_with("sort")
            || name.starts_with("select_nth")
            || (self.is_statement && !is_atomic && MUTATING_AS_STATEMENT.contains(&name.as_str()))
    }

    /// Whether it may, so that a failure to borrow deserves an explanation.
    pub fn may_mutate(&self) -> bool {
        let name = self.name();
        self.is_statement
            || self.mutates()
            || ["next", "gen", "r#gen", "random", "sample"].iter().any(|start| name.starts_with(start))
    }

    pub fn appends(&self) -> bool {
        APPENDING.contains(&self.name().as_str())
    }

    /// Whether it asks for a size, which writing elements cannot change.
    pub fn asks_shape(&self) -> bool {
        is_shape_query(&self.name())
    }
}

pub fn is_shape_query(method: &str) -> bool {
    SHAPE_QUERIES.contains(&method)
}
