use batch::batch;

fn items_of_a_type_parameter<T: PartialEq>(items: &[T], mut count: usize) -> usize {
    batch!(for v in items.iter() { if *v == *v { count += 1; } });
    count
}

fn main() {}
