fn run_on_an_iterator(text: &str) {
    batch::run(text.chars(), &(), |(), _| {});
}

fn main() {}
