//! Flat loops of one maths function.

use crate::data::values;
use crate::report::Nests;
use crate::twin::twin;

pub fn time(table: &mut Nests) {
    macro_rules! function {
        ($name:literal, $method:ident) => {
            twin!(table, $name, "{n}", for n in [4000],
            (y: &mut [f64] = vec![0.0; n], x: &[f64] = &values(n)) {
                batch!(for i in 0..y.len() {
                    y[i] = (10.0 * x[i] + 0.1).$method();
                });
            });
        };
    }

    function!("`exp`", exp);
    function!("`ln`", ln);
    function!("`sin`", sin);
}
