async fn fetch(i: usize) -> usize { i }

async fn fetch_all(y: &mut [usize]) {
    batch::batch!(for i in 0..8 { y[i] = fetch(i).await; });
}

fn main() {}
