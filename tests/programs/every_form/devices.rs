//! Device loops, broadcasts, functions and structs, on the device that every machine has.

use ::std::{assert_eq, result};

use crate::facade::device::{Device, Plain, Real, function};
use crate::facade::{Error, batch, broadcast};

decoys!();

#[derive(::std::clone::Clone, ::std::marker::Copy, Plain)]
#[cfg_attr(any(feature = "renamed", feature = "reexported"), plain(crate = crate::facade))]
struct Line<T> {
    slope: T,
    offset: Offset,
}

#[derive(::std::clone::Clone, ::std::marker::Copy, Plain)]
#[cfg_attr(any(feature = "renamed", feature = "reexported"), plain(crate = crate::facade))]
struct Offset(u32);

#[cfg_attr(not(any(feature = "renamed", feature = "reexported")), function)]
#[cfg_attr(any(feature = "renamed", feature = "reexported"), function(crate = crate::facade))]
impl<T: Real> Line<T> {
    fn rise(&self, run: T) -> T {
        self.slope * run
    }
}

#[cfg_attr(not(any(feature = "renamed", feature = "reexported")), function)]
#[cfg_attr(any(feature = "renamed", feature = "reexported"), function(crate = crate::facade))]
fn triangle(side: u32) -> u32 {
    let (mut sum, mut row) = (0, 0);
    while row < side {
        row += 1;
        sum += row;
    }
    if sum == 0 {
        return 100;
    } else if sum < 3 {
        sum += 10;
    }
    sum
}

fn launches() -> result::Result<(), Error> {
    let (device, line) = (Device::cpu(), Line { slope: 2.0_f32, offset: Offset(1) });
    let (sides, mut cells) = (device.upload(&[0_u32, 1, 3][..])?, device.zeros::<u32, 1>([3])?);
    let (mut sum, mut rise) = (0, 0.0_f32);
    batch!(
        device = &device,
        for i in 0..3 {
            cells[i] = triangle(sides[i]) + line.offset.0;
            if i == 0 {
                continue;
            }
            sum += cells[i];
            rise += line.rise(1.5);
        }
    )?;
    broadcast!(device = &device, cells += triangle(sides))?;
    assert_eq!((&cells.download()?[..], sum, rise.to_bits()), (&[201, 23, 13][..], 19, 6.0_f32.to_bits()));
    result::Result::Ok(())
}

pub(crate) fn check() {
    launches().unwrap();
}
