use batch::batch;

fn write_behind_a_flag(y: &mut [f64], relax: fn(&mut f64) -> bool, mut changed: bool) -> bool {
    batch!(for i in 0..8 { changed = changed || relax(&mut y[i]); });
    changed
}

fn main() {}
