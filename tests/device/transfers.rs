//! Copies to, from and within a device.

use std::fmt::Debug;

use batch::batch;
use batch::device::{Device, Plain};

use crate::support::{Outcome, on_each_device, on_each_with_f64};

fn round_trip<T: Plain + Debug + PartialEq>(
    device: &Device,
    len: usize,
    value: impl Fn(u32) -> T,
) -> Outcome {
    let host: Vec<T> = (0..len as u32).map(value).collect();
    assert!(device.upload(&host)?.download()? == host, "{len} of {}", std::any::type_name::<T>());
    Ok(())
}

#[test]
fn numbers_travel_as_they_are_and_others_are_converted() {
    on_each_with_f64(|device| {
        for len in [0, 1, 1000] {
            round_trip(device, len, |k| f64::from(k) / 3.0)?;
            round_trip(device, len, |k| [[k as i32, -1, 7]; 2])?;
            round_trip(device, len, |k| [k % 3 == 0; 4])?;
            round_trip(device, len, |k| [-(k as isize); 2])?;
        }
        // More than one chunk, whose end falls inside an element.
        round_trip(device, 5_600, |k| std::array::from_fn::<_, 751, _>(|j| k * 1000 + j as u32))
    });
}

#[test]
fn a_clone_is_a_copy_of_its_own() {
    on_each_device(|device| {
        let mut first = device.upload_shaped(&[1, 2, 3, 4], [2, 2])?;
        batch! { device = device, for i in 0..2 { first[[i, 0]] *= 10; } }?;
        let mut second = first.clone();
        batch! { device = device, for i in 0..2 { second[[i, 1]] += first[[i, 0]]; } }?;
        assert_eq!((first.download()?, second.download()?), (vec![10, 2, 30, 4], vec![10, 12, 30, 34]));
        assert_eq!(device.zeros::<f32, 2>([3, 0])?.try_clone()?.shape(), [3, 0]);
        Ok(())
    });
}

#[test]
#[cfg(feature = "ndarray")]
fn ndarray_keeps_its_indices_in_any_layout() {
    use ndarray::{Array3, s};
    let host = Array3::from_shape_fn((3, 4, 5), |(i, j, k)| (100 * i + 10 * j + k) as i32);
    on_each_device(|device| {
        assert_eq!(device.upload_ndarray(&host)?.download_ndarray()?, host);
        for view in [host.t(), host.slice(s![..;-1, 1.., ..;2]), host.slice(s![.., ..0, ..])] {
            let (mut array, (rows, columns, _)) = (device.upload_ndarray(&view)?, view.dim());
            batch! { device = device, for i in 0..rows { for j in 0..columns { array[[i, j, 1]] = -1; } } }?;
            let mut expected = view.to_owned();
            expected.slice_mut(s![.., .., 1]).fill(-1);
            assert_eq!(array.download_ndarray()?, expected);
        }
        Ok(())
    });
}
