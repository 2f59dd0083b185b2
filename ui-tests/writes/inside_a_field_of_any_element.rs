use batch::batch;

struct Series {
    values: Vec<f64>,
}

fn inside_a_field_of_any_element(series: &mut [Series]) {
    batch!(for i in 0..8 { for s in 0..4 { series[s].values[i] = 0.0; } });
}

fn main() {}
