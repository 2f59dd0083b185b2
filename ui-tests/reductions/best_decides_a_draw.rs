use batch::batch;

fn main() {
    let (mut best, mut ticket, mut streams) = (0, None, [0..9, 9..18]);
    batch!(state(stream = &mut streams), for i in 0..9 {
        if i % 4 > best {
            best = i % 4;
            ticket = stream.next();
        }
    });
}
