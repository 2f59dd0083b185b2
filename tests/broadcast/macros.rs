//! Operands inside other macros.

use batch::broadcast;

#[test]
fn an_operand_is_an_element_in_a_guard_and_whole_in_braces() {
    let (kind, name) = (vec![Some(1), Some(2), None], vec!["", "ab", ""]);
    assert_eq!(broadcast!(matches!(kind, Some(1..) if name.is_empty())), [true, false, false]);
    assert_eq!(broadcast!(format!("{name}:{}", { name.len() })), [":3", "ab:3", ":3"]);
}
