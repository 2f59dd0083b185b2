use batch::batch;

fn range_of_letters(mut text: String) -> String {
    batch!(for letter in 'a'..='z' { text.push(letter); });
    text
}

fn main() {}
