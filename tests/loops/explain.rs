//! The text of `explain!`.

use batch::explain;

#[track_caller]
fn assert_lines(text: &str, expected: &[&str]) {
    assert_eq!(Vec::from_iter(text.lines().map(str::trim)), expected);
}

#[test]
fn field_paths_are_hoisted_one_by_one() {
    assert_lines(
        explain!(for i in 0..n {
            self.w[i] = self.params.rain.speed * self.ρq[i];
        }),
        &[
            "arguments",
            "self.params.rain.speed: shared, by reference",
            "self.ρq: shared, and indexed; a `Vec` or an array is passed as a slice",
            "self.w: written; an iteration owns the element self.w[i]",
        ],
    );
}

#[test]
fn each_kind_of_ownership() {
    let text = explain!(
        scatter(d),
        for i in 0..n {
            for j in 0..4 {
                a[i * w + j] = 0;
                b[j][i] = b[j][n];
            }
            c[start[i]..start[i + 1]].fill(0);
            d[start[i]] = 0;
        }
    );
    assert_lines(
        &text[text.find("a: written").unwrap()..text.find("lockstep").unwrap()],
        &[
            "a: written; an iteration owns the block around a[i * w + j], with stride w",
            "b: written; an iteration owns every b[j][i], and reads b[j][n] where no other writes",
            "c: written; an iteration owns from the start of c[start[i]..start[i + 1]] to where the next one starts",
            "d: written; an iteration owns what it uses first, checked at each access",
        ],
    );
}

#[test]
fn reductions_scratch_and_exits() {
    let text = explain!(
        local(work = 0),
        accumulate(bins),
        for v in x {
            sum += v;
            top = if top > v { top } else { v };
            if v < low {
                low = v;
                at = v;
            }
            kept.push(v);
            bins[v] += check(v)?;
        }
    );
    assert_lines(
        text,
        &[
            "arguments",
            "work: scratch, one for each thread",
            "reductions",
            "sum: sum",
            "top: maximum",
            "kept: pushes, in order",
            "low: best value, with at",
            "bins: accumulated, through private copies",
            "exits",
            "`check(v)?`: the lowest index wins",
        ],
    );
}
