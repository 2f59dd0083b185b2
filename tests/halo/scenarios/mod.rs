//! Tests that hold on any transport and any number of ranks.

pub mod allocations;
pub mod blocks;
pub mod exchange;
pub mod failures;
pub mod hiding;

use std::array::from_fn;

use batch::halo::{Domain, Layout, Transport};

pub const RANK_COUNTS: [usize; 5] = [1, 2, 3, 4, 8];

/// What one rank does with a fresh transport.
pub type Rank<'a> = &'a (dyn Fn(Box<dyn Transport>) + Sync);

/// A number of ranks, and a way to run something on each.
pub struct World<'a> {
    pub size: usize,
    pub launch: &'a dyn Fn(Rank<'_>),
}

impl World<'_> {
    fn with_domain<const N: usize>(&self, layout: Layout<N>, rank: impl Fn(&mut Domain<N>) + Sync) {
        (self.launch)(&|transport| rank(&mut Domain::new(transport, layout).unwrap()));
    }
}

/// Every index of an array of this shape, in row-major order.
fn cells<const N: usize>(shape: [usize; N]) -> impl Iterator<Item = [usize; N]> {
    (0..shape.iter().product()).map(move |flat: usize| {
        from_fn(|axis| flat / shape[axis + 1..].iter().product::<usize>() % shape[axis])
    })
}

/// Calls a macro with the list of scenarios.
macro_rules! for_all {
    ($each:ident) => {
        $each! {
            exchange::halos_are_filled_on_one_axis,
            exchange::halos_are_filled_on_two_axes,
            exchange::halos_are_filled_on_three_axes,
            exchange::several_arrays_share_an_exchange,
            exchange::large_messages_arrive,
            exchange::messages_grow_and_shrink,
            exchange::a_local_layout_grows_with_the_ranks,
            exchange::all_reduce_keeps_the_order_of_ranks,
            failures::a_wide_halo_fails_everywhere,
            failures::different_layouts_fail_everywhere,
            failures::an_array_that_does_not_fit_fails_everywhere,
            failures::different_arrays_fail_everywhere,
            failures::different_depths_fail_everywhere,
            failures::a_late_mismatch_reaches_every_rank,
            failures::different_calls_fail_everywhere,
            failures::a_rank_that_leaves_is_missed,
            failures::a_caught_panic_fails_the_others,
            failures::impossible_staggering_is_refused,
            hiding::a_wide_stencil_on_one_axis,
            hiding::a_stencil_that_reads_corners,
            hiding::a_block_of_staggered_nests,
            hiding::headers_and_indices_of_every_kind,
            hiding::random_grids_and_ranges,
            hiding::nests_that_share_an_array_keep_their_order,
            hiding::indices_are_followed_through_scopes_and_helpers,
            hiding::cells_with_parts_and_scratch,
            hiding::marked_nests_give_or_propagate_their_result,
            hiding::an_index_that_cannot_be_reordered_fails_everywhere,
            hiding::a_panic_in_the_body_fails_the_others,
            blocks::walls_follow_a_stencil,
            blocks::walls_on_three_axes,
            blocks::nests_form_a_chain,
            blocks::random_dependences,
            blocks::unknown_dependences,
            blocks::columns_and_tracers,
            allocations::a_step_allocates_nothing,
        }
        #[cfg(feature = "ndarray")]
        $each! {
            exchange::ndarray_arrays_of_any_layout_work,
            hiding::ndarray_fields_of_a_struct,
            blocks::ndarray_columns_with_walls,
        }
    };
}

pub(crate) use for_all;
