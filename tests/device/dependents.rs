//! Functions and loops of another crate.

use stencil_library::offloaded::{self, Leak, spread};

use crate::support::{assert_same, on_each_device, quarters};

#[test]
fn a_loop_calls_the_functions_methods_and_constructors_of_a_library() {
    on_each_device(|device| {
        assert_same! { device, [u = quarters(9), next = [0.0_f32; 9]], for i in 1..8 {
            next[i] = spread(&Leak(0.125), [u[i - 1], u[i], u[i + 1]]) + offloaded::Leak(u[i]).kept();
        } }
        Ok(())
    });
}

#[test]
fn a_library_hides_communication_on_its_callers_device() {
    on_each_device(|device| {
        let smoothed = offloaded::smooth(device, &[16.0_f32, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0], 3.0, 3)?;
        assert_eq!(smoothed, [18.0, 12.0, 3.0, 0.0, 0.0, 3.0, 12.0]);
        Ok(())
    });
}
