//! Descriptions and `Plain` impls that no macro would write. Safe code can, so none may lose a check of bounds.
//!
//! They run on the interpreter, which reports such a loss where a GPU would write out of bounds.

use std::any::Any;
use std::cell::Cell;

use batch::__private::device::prelude::*;
use batch::__private::device::{
    Argument, Axis, Body, Capture, Directive, Expr, Getter, Grid, Lent, Part, Pattern, Site, Slot, Type,
    constant, interpreter, launch, scalar_in, type_in,
};
use batch::ErrorKind::{Limit, Unsupported};
use batch::device::{Array, Device, Plain};

use crate::support::{Outcome, assert_fails};

/// The counter is local 0.
fn run_twice(device: &Device, arguments: &[Argument], expr: Expr) -> Outcome {
    let (site, counter) =
        (Site { location: "a test", names: &["y", "x"], constants: &[] }, Slot::<usize>::NEW);
    let body = Body { counters: vec![(bind(0), scalar_in(counter))], expr };
    launch(device, &site, arguments, Grid::Nest(&[Axis::of(counter, 0..2, false)]), || body).map(drop)
}

fn bind(local: usize) -> Pattern {
    Pattern::Bind { local, mutable: false }
}

fn value<T: Plain>(value: T) -> Expr {
    constant(Slot::NEW, value)
}

fn element(array: Expr, index: Expr) -> Expr {
    Expr::Index(array.into(), index.into(), "an element")
}

/// `array[index as usize] = 1`
fn set(array: Expr, index: Expr) -> Expr {
    let index = Expr::Cast(index.into(), scalar_in(Slot::<usize>::NEW));
    Expr::Assign(None, element(array, index).into(), value(1_u32).into())
}

/// Says that it is a `u8`, and holds more.
#[derive(Clone, Copy)]
struct Swollen<const HAS_BYTES: bool>;

impl<const HAS_BYTES: bool> Capture for Swollen<HAS_BYTES> {
    fn placeholder() -> Self {
        Self
    }

    fn argument(&self) -> Argument<'_> {
        Argument::value(self)
    }
}

impl<const HAS_BYTES: bool> Plain for Swollen<HAS_BYTES> {
    fn device_type() -> Type {
        u8::device_type()
    }

    fn give_scalars(&self, sink: &mut impl FnMut(u64)) {
        sink(1000);
    }

    fn take_scalars(_: &mut impl FnMut() -> u64) -> Self {
        Self
    }

    fn device_bytes(_: &[Self]) -> Option<&[u8]> {
        HAS_BYTES.then_some(&const { 1000_u32.to_le_bytes() })
    }
}

#[test]
fn a_short_integer_holds_no_more_than_its_type() -> Outcome {
    fn uploaded<T: Plain>(device: &Device, y: &Array<u32, 1>, index: T) -> Outcome {
        let (x, first) = (device.upload(&[index])?, element(Expr::Capture(1), value(0_usize)));
        run_twice(device, &[y.argument(), x.argument()], set(Expr::Capture(0), first))
    }
    let (device, index) = (interpreter(), Swollen::<false>);
    let y = device.zeros::<u32, 1>([256])?;
    assert_fails(uploaded(&device, &y, index), Limit, "holds 1000");
    assert_fails(uploaded(&device, &y, Swollen::<true>), Limit, "holds 1000");
    assert_fails(
        run_twice(&device, &[y.argument()], set(Expr::Capture(0), value(index))),
        Limit,
        "holds 1000",
    );
    Ok(())
}

#[test]
fn a_value_has_the_types_of_its_parts() -> Outcome {
    let device = interpreter();
    let y = device.zeros::<u32, 1>([256])?;
    let mixed = || Expr::Array(vec![value(0_u8), value(1000_u32)]);
    let rest = Expr::If(value(true).into(), value((1000_u32,)).into(), value((1000_u32,)).into());
    let recast = Expr::Struct(type_in(Slot::<(u8,)>::NEW), "", Vec::new(), Some(rest.into()));
    for index in [element(mixed(), Expr::Local(0)), Expr::Field(recast.into(), "0", None)] {
        assert_fails(run_twice(&device, &[y.argument()], set(Expr::Capture(0), index)), Unsupported, "types");
    }
    Ok(())
}

#[test]
fn a_condition_is_a_bool() -> Outcome {
    let device = interpreter();
    let (y, x) = (device.zeros::<u32, 1>([2])?, device.upload(&[1000_usize; 2])?);
    let index = Expr::Let(bind(1), Some(element(Expr::Capture(1), Expr::Local(0)).into()));
    let guarded =
        Expr::If(Expr::Local(1).into(), set(Expr::Capture(0), Expr::Local(1)).into(), value(()).into());
    let outcome = run_twice(&device, &[y.argument(), x.argument()], Expr::Block(vec![index, guarded]));
    assert_fails(outcome, Unsupported, "types");
    Ok(())
}

#[test]
fn an_option_cannot_excuse_an_earlier_write() -> Outcome {
    let device = interpreter();
    let y = device.zeros::<u32, 1>([1])?;
    let body = vec![set(Expr::Capture(0), value(0_usize)), Expr::Directive(Directive::Accumulate(0))];
    assert_fails(run_twice(&device, &[y.argument()], Expr::Block(body)), Unsupported, "before");
    Ok(())
}

#[test]
#[should_panic = "`y.cells` changed its type"]
fn a_field_on_the_host_keeps_its_type() {
    struct Fickle(Array<u32, 1>, Array<u32, 2>, Cell<bool>);
    fn get(host: &dyn Any) -> Option<Part<'_>> {
        let Fickle(flat, empty, was_asked) = host.downcast_ref()?;
        Some(Part::borrowed(if was_asked.replace(true) { empty.argument() } else { flat.argument() }))
    }
    let device = interpreter();
    let host = Fickle(device.zeros([2]).unwrap(), device.zeros([2, 0]).unwrap(), Cell::new(false));
    let cells = Expr::Part(1, Getter { path: ".cells", get }, value(()).into());
    let body = vec![Expr::Let(bind(1), Some(Expr::Capture(0).into())), set(cells, Expr::Local(0))];
    run_twice(&device, &[Lent::<_, true>(&host).lend(Slot::NEW)], Expr::Block(body)).unwrap();
}
