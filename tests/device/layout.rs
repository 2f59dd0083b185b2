use batch::batch;
use batch::device::{Array, Device, Plain};

use crate::support::{Outcome, assert_same, on_each_device, on_each_with_f64};

#[derive(Clone, Copy, Debug, Default, PartialEq, Plain)]
struct Marker;

#[derive(Clone, Copy, Debug, Default, PartialEq, Plain)]
struct Inner {
    wide: f64,
    flag: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Plain)]
struct Outer {
    odd: [f32; 3],
    inner: [Inner; 2],
    marker: Marker,
    r#type: (i32, f64, usize),
    density: isize,
}

fn outer(k: usize) -> Outer {
    let (x, inner) =
        (k as f32, |j: usize| Inner { wide: 0.1 * (k + j) as f64, flag: (k + j).is_multiple_of(2) });
    Outer {
        odd: [x, -x, 0.5],
        inner: [inner(0), inner(1)],
        marker: Marker,
        r#type: (-7, 1e300, k),
        density: -(k as isize),
    }
}

#[test]
fn mixed_structs_keep_their_fields_as_elements_and_as_parameters() {
    on_each_with_f64(|device| {
        let params = outer(41);
        assert_same!(
            device,
            [x = (0..9).map(outer).collect::<Vec<_>>(), y = [Outer::default(); 9]],
            for i in 0..9 {
                y[i] = if i == 4 { params } else { x[8 - i] };
                y[i].inner[i % 2].flag ^= params.inner[i % 2].flag;
                y[i].odd[2] += params.odd[i % 3];
                y[i].r#type.2 += x[i].r#type.2;
                y[i].density -= params.density;
                y[i].marker = Marker;
            }
        );
        Ok(())
    });
}

#[test]
fn only_the_places_that_a_loop_names_go_to_the_device() {
    struct Model {
        name: String,
        rate: Box<f32>,
        state: Array<f32, 1>,
        total: f32,
    }
    impl Model {
        fn step(&mut self, device: &Device) -> Outcome {
            batch!(
                device = device,
                for i in 0..self.name.len() {
                    self.state[i] *= *self.rate;
                    self.total += self.state[i];
                }
            )
        }
    }
    on_each_device(|device| {
        let state = device.upload(&[1.0, 2.0, 3.0])?;
        let mut model = Model { name: "ab".to_owned(), rate: Box::new(3.0), state, total: 0.5 };
        model.step(device)?;
        assert_eq!((model.state.download()?, model.total), (vec![3.0, 6.0, 3.0], 9.5));
        Ok(())
    });
}

#[test]
fn transfers_of_several_chunks_and_of_nothing() {
    let host: Vec<[u32; 3]> = (0..1_500_000).map(|k| [k, !k, k ^ 5]).collect();
    on_each_device(|device| {
        for host in [&host[..], &[]] {
            let mut copy = device.zeros([host.len()])?;
            copy.copy_from(&device.upload(host)?)?;
            assert!(copy.download()? == host);
        }
        Ok(())
    });
}
