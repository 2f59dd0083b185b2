use batch::batch;

fn pushed_and_read(x: &[u32], distinct: &mut Vec<u32>) {
    batch!(for v in x { if !distinct.contains(v) { distinct.push(*v); } });
}

fn main() {}
