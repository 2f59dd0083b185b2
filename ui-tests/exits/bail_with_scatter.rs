use batch::batch;

macro_rules! bail { () => { return Err(String::new()) }; }

fn bail_with_scatter(y: &mut [usize], to: &[usize]) -> Result<(), String> {
    batch!(scatter(y), for i in 0..8 { if to[i] > 8 { bail!(); } y[to[i]] = i; });
    Ok(())
}

fn main() {}
