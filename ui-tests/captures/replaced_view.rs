// The runtime proves that a loop stays within an argument, and would go on assuming so of one put in its place.
use batch::__private::{Exits, Flow, Read, assemble, nest, space};

fn main() {
    let arguments = (Read::new(&[0; 8][..]),);
    assemble::<false, 0, _, _, _, _, _, _, _, _, _>(space(0..8), nest(()), arguments, || (), &mut (), (), &Exits::NONE, |_, views, _, _, _, _| {
        *views.split().0 = Read::new(&[][..]);
        Flow::Next
    });
}
