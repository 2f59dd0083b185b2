//! Instantiates the generic loops of a library without depending on `batch-loops`.

#[cfg(test)]
mod tests {
    use stencil_library::offloaded;
    use stencil_library::physics::ring::{Heat, smooth};

    fn check<T: Heat + PartialEq + std::fmt::Debug>() {
        let [spike, spread] = [
            [16.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0],
            [18.0, 12.0, 3.0, 0.0, 0.0, 0.0, 0.0, 3.0, 12.0],
        ]
        .map(|values| values.map(T::from).to_vec());
        for ranks in [1, 2, 3, 4, 8] {
            assert_eq!(smooth(&spike, T::from(3.0), ranks).as_ref(), Ok(&spread), "{ranks} ranks");
        }
    }

    #[test]
    fn the_library_runs_on_a_device_that_its_caller_picks() {
        let smoothed = offloaded::smooth(&offloaded::Device::cpu(), &[16.0_f64, 0.0, 0.0, 0.0], 1.0, 2);
        assert_eq!(smoothed, Ok(vec![6.0, 4.0, 2.0, 4.0]));
    }

    #[test]
    fn the_library_works_for_each_type_that_its_caller_picks() {
        check::<f32>();
        check::<f64>();
    }
}
