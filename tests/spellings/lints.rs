//! What clippy finds in a body. Under `cargo clippy`, an expectation that it does not meet is a warning.

use test_support::floats;

#[test]
#[expect(clippy::assign_op_pattern, clippy::identity_op, clippy::len_zero, clippy::unnecessary_cast)]
#[expect(clippy::clone_on_copy, clippy::float_cmp, clippy::manual_range_contains, clippy::collapsible_if)]
fn clippy_sees_expressions_on_captured_variables() {
    let (x, mut y, shift, mut count) = (floats(40), [1.0; 40], 0usize, 0);
    batch::batch!(for i in 0..40 {
        y[i] = y[i] + x[i].clone() * 0.0;
        if x.len() > 0 {
            if shift >= 1 && shift < 5 || y[i] == x[shift as usize * 1] + 1e9 {
                continue;
            }
        }
        count += 1;
    });
    assert_eq!(count, 40);
}
