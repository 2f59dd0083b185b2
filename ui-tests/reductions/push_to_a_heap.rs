use batch::batch;

fn push_to_a_heap(heap: &mut std::collections::BinaryHeap<u32>) {
    batch!(for i in 0..8 { heap.push(i); });
}

fn main() {}
