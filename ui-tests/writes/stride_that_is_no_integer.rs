use batch::batch;

#[derive(Clone, Copy)]
struct Width(usize);

impl std::ops::Mul<usize> for Width {
    type Output = usize;
    fn mul(self, row: usize) -> usize { self.0 * row }
}

fn stride_that_is_no_integer(y: &mut [f64], width: Width) {
    batch!(for i in 0..8 { y[width * i] = 0.0; });
}

fn main() {}
