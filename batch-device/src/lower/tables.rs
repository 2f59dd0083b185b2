//! Captured values and constants. A small one is passed as its scalars, of which a kernel receives those that it
//! uses. A large one is a table, which goes into a buffer if an index into it is computed.

use std::rc::Rc;

use super::{Lowering, Result, Term};
use crate::ir::{self, Extra, ExtraContent, Id, Op, Place, Projection, Root};
use crate::types::Type;

/// With more scalars than this, a look-up among parameters costs more than one in memory.
const LARGEST_VALUE: usize = 64;

#[derive(Clone)]
pub enum Origin {
    Argument(usize),
    Constant(Rc<[u64]>),
}

/// The scalars of its origin from `first` on.
#[derive(Clone)]
pub struct Table {
    origin: Origin,
    first: usize,
    pub ty: Type,
}

impl Lowering<'_> {
    pub(super) fn host_value(&mut self, origin: Origin, first: usize, ty: Type) -> Result<Term> {
        let table = Table { origin, first, ty };
        if table.ty.scalar_count() > LARGEST_VALUE {
            Ok(Term::Table(table))
        } else {
            self.copy_of(&table).map(Term::Value)
        }
    }

    pub(super) fn copy_of(&mut self, table: &Table) -> Result<Id> {
        let (mut positions, mut error) = (table.first.., None);
        let id = self.assemble(&table.ty, &mut |this, scalar| {
            let position = positions.next().unwrap_or_default();
            let bits = match &table.origin {
                &Origin::Argument(argument) => {
                    return this.param(ir::Origin::Scalar { argument, position }, scalar);
                }
                Origin::Constant(scalars) => scalars.get(position).copied().unwrap_or_default(),
            };
            if !scalar.fits(bits) {
                error = Some(scalar.too_wide("a constant", bits));
            }
            this.scalar_op(Op::Constant(bits), scalar)
        });
        error.map_or(Ok(id), Err)
    }

    /// An index has been checked. `part` is the type of the result.
    pub(super) fn look_up(&mut self, table: Table, step: Projection, part: &Type) -> Result<Term> {
        let skipped = match step {
            Projection::Member(member) => table.ty.scalars_before(member),
            Projection::Index(index) => match self.constant_bits(index) {
                Some(index) => index as usize * part.scalar_count(),
                None => return Ok(self.in_buffer(&table, index, part)),
            },
        };
        self.host_value(table.origin, table.first + skipped, part.clone())
    }

    fn in_buffer(&mut self, table: &Table, index: Id, item: &Type) -> Term {
        let positions = table.first..table.first + table.ty.scalar_count();
        let content = match &table.origin {
            &Origin::Argument(argument) => ExtraContent::Captured { argument, positions },
            Origin::Constant(scalars) => ExtraContent::Constant(scalars[positions].to_vec()),
        };
        let array = self.extra(item, content);
        Term::Place(Place::from(Root::Element { array, index: vec![index], offset: index }))
    }

    /// Such a place stands for a copy, so nothing may be written to it.
    pub(super) fn is_in_a_table(&self, term: &Term) -> bool {
        matches!(term, Term::Place(Place { root: Root::Element { array, .. }, .. }) if *array >= self.arguments.len())
    }

    /// The number of the array that a launch fills so.
    pub(super) fn extra(&mut self, element: &Type, content: ExtraContent) -> usize {
        let extras = &mut self.program.extras;
        let known = extras.iter().position(|known| known.content == content && known.element == *element);
        self.arguments.len()
            + known.unwrap_or_else(|| {
                extras.push(Extra { element: element.clone(), content });
                extras.len() - 1
            })
    }
}
