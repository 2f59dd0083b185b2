use batch::batch;

fn nested_too_deeply(y: &mut [bool]) {
    macro_rules! doubled {
        ([] $($not:tt)*) => { batch!(for i in 0..8 { y[i] = $($not)* true; }) };
        ([x $($more:tt)*] $($not:tt)*) => { doubled!([$($more)*] $($not)* $($not)*) };
    }
    y[0] = true;
    doubled!([x x x x x x x x x x x] !);
}

fn main() {}
