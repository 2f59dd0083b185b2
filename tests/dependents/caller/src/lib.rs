//! Instantiates the generic loops of a library without depending on `batch-loops`.

#[cfg(test)]
mod tests {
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
    fn the_library_works_for_each_type_that_its_caller_picks() {
        check::<f32>();
        check::<f64>();
    }
}
