// The runtime has proved that the loop stays within `x`, and would go on assuming so of the empty slice.
use batch::__private::{Exits, Flow, Read, assemble, space};

fn main() {
    let x = [0; 8];
    let swept = |slice: &'static [i32]| Read::new(slice).__batch_swept::<0, 0, 0>();
    let arguments = (swept(x.to_vec().leak()),);
    assemble::<false, _, _, _, _, _, _, _, _>(space(0..8), arguments, || (), &mut (), (), &Exits::NONE, |_, views, _, _, _| {
        *views.split().0 = swept(&[]);
        Flow::Next
    });
}
