//! syn's visitors, narrowed to the nodes that ours look at.
//!
//! rustc copies syn's walk, some 350 functions, for each type that implements syn's traits, and every user would wait for
//! that. Here one trait object implements them for all. Each method has a function, which visits what is inside its node.

macro_rules! visitor {
    ($visitor:ident$(<$tree:lifetime>)? of $module:ident: $($method:ident($node:ty);)*) => {
        pub trait $visitor<$($tree)?>: Erased<$($tree)?> {
            $(fn $method(&mut self, node: $node) { $method(self.erased(), node) })*
        }

        pub trait Erased<$($tree)?> {
            fn erased(&mut self) -> &mut dyn $visitor<$($tree)?>;
        }

        impl<$($tree,)? V: $visitor<$($tree)?>> Erased<$($tree)?> for V {
            fn erased(&mut self) -> &mut dyn $visitor<$($tree)?> {
                self
            }
        }

        impl<$($tree)?> syn::$module::$visitor<$($tree)?> for dyn $visitor<$($tree)?> + '_ {
            $(fn $method(&mut self, node: $node) { $visitor::$method(self, node) })*
        }
    };
}

pub mod visit {
    macro_rules! methods {
        ($($method:ident($node:ident);)*) => {
            visitor!(Visit<'tree> of visit: $($method(&'tree syn::$node);)*);
            $(pub fn $method<'tree>(visitor: &mut dyn Visit<'tree>, node: &'tree syn::$node) {
                syn::visit::$method(visitor, node)
            })*
        };
    }

    methods! {
        visit_attribute(Attribute);
        visit_block(Block);
        visit_expr(Expr);
        visit_expr_for_loop(ExprForLoop);
        visit_expr_let(ExprLet);
        visit_expr_method_call(ExprMethodCall);
        visit_fn_arg(FnArg);
        visit_generic_argument(GenericArgument);
        visit_item(Item);
        visit_item_fn(ItemFn);
        visit_local(Local);
        visit_macro(Macro);
        visit_pat(Pat);
        visit_pat_ident(PatIdent);
        visit_pat_reference(PatReference);
        visit_pat_type(PatType);
        visit_path(Path);
        visit_signature(Signature);
        visit_stmt(Stmt);
        visit_type(Type);
        visit_type_impl_trait(TypeImplTrait);
    }
}

pub mod visit_mut {
    macro_rules! methods {
        ($($method:ident($node:ident);)*) => {
            visitor!(VisitMut of visit_mut: $($method(&mut syn::$node);)* visit_attributes_mut(&mut Vec<syn::Attribute>););
            $(pub fn $method(visitor: &mut dyn VisitMut, node: &mut syn::$node) {
                syn::visit_mut::$method(visitor, node)
            })*
        };
    }

    methods! {
        visit_arm_mut(Arm);
        visit_attribute_mut(Attribute);
        visit_block_mut(Block);
        visit_expr_mut(Expr);
        visit_field_pat_mut(FieldPat);
        visit_field_value_mut(FieldValue);
        visit_generic_argument_mut(GenericArgument);
        visit_item_fn_mut(ItemFn);
        visit_item_mut(Item);
        visit_local_init_mut(LocalInit);
        visit_local_mut(Local);
        visit_macro_mut(Macro);
        visit_pat_ident_mut(PatIdent);
        visit_pat_mut(Pat);
        visit_pat_struct_mut(PatStruct);
        visit_path_mut(Path);
        visit_receiver_mut(Receiver);
        visit_signature_mut(Signature);
        visit_stmt_macro_mut(StmtMacro);
        visit_stmt_mut(Stmt);
        visit_type_mut(Type);
        visit_type_reference_mut(TypeReference);
    }

    fn visit_attributes_mut(visitor: &mut dyn VisitMut, attributes: &mut [syn::Attribute]) {
        attributes.iter_mut().for_each(|attribute| visitor.visit_attribute_mut(attribute));
    }
}
