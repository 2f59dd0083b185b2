use batch::broadcast;

fn main() {
    broadcast!(y = text.parse()?);
}
