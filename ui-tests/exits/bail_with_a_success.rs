use batch::batch;

macro_rules! bail { () => { return Ok(0) }; }

fn bail_with_a_success(x: &[f64]) -> Result<usize, String> {
    batch!(for v in x { if *v < 0.0 { bail!(); } });
    Ok(1)
}

fn main() {}
