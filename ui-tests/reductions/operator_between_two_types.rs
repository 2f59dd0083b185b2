use batch::batch;

fn operator_between_two_types(words: &[&str], mut text: String) -> String {
    batch!(for word in words { text += word; });
    text
}

fn main() {}
