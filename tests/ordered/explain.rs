//! What `explain!` says of the stages.

use batch::explain;

#[test]
fn each_statement_is_listed_in_its_stage() {
    let text = explain!(
        ordered(rng, canvas),
        for y in 0..h {
            let jitter = rng.random();
            let label = name(y);
            for x in 0..w {
                let colour = trace(x, y, jitter);
                canvas.set(x, y, colour, &label);
                total += weigh(colour);
            }
            depth[y] = probe(jitter);
        }
    );
    assert_eq!(
        text,
        "in order, first
  let jitter = rng.random();
in parallel
  let label = name(y);
  for x in 0..w { .. }
  let colour = trace(x, y, jitter);
  weigh(colour)
  depth[y] = probe(jitter);
written in parallel
  depth: an iteration owns the element depth[y]
recorded
  y
  label, as a clone
  x
  colour
in order, afterwards
  canvas.set(x, y, colour, &label);
  total += weigh(colour);
"
    );
}

#[test]
fn a_loop_that_stays_plain_says_why() {
    let text = explain!(
        ordered(out),
        for i in 0..n {
            out.push(or_else!(f(i), continue));
        }
    );
    assert_eq!(
        text,
        "runs in order, on one thread\n  always, since its body gives `break` or `continue` to a macro\n"
    );
}

#[test]
fn a_closure_of_the_header_is_part_of_the_body() {
    let text = explain!(for i in (0..n).filter(|&i| mask[i]) {
        y[i] = 0;
    });
    assert!(text.contains("mask: shared") && text.contains("an iteration owns the element y[i]"), "{text}");
}
