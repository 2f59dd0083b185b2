//! Every compile error, each in a file of its own under `ui-tests/`.

#[test]
fn each_mistake_gives_its_error() {
    trybuild::TestCases::new().compile_fail("ui-tests/*/*.rs");
}
