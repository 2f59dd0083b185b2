use batch::batch;

fn item_changed_behind_a_flag(y: &mut [f64], relax: fn(&mut f64) -> bool, mut changed: bool) -> bool {
    batch!(for v in y { changed = changed || relax(v); });
    changed
}

fn main() {}
