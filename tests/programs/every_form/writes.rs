//! Each way to own part of an array, and each way to read.

use ::std::{assert_eq, vec};

use crate::facade::batch;

decoys!();

fn elements_and_blocks() {
    let (factor, source, mut cells) = (2, [1, 2, 3, 4], vec![0; 4]);
    batch!(for i in 0..4 {
        cells[i] = factor * source[i] + cells.len();
    });
    assert_eq!(cells, [6, 8, 10, 12]);
    let width = 2;
    batch!(
        min_batch = 1,
        threads = 2,
        for i in 0..2 {
            for j in 0..width {
                cells[i * width + j] = i;
            }
        }
    );
    assert_eq!(cells, [0, 0, 1, 1]);
    batch!(
        schedule = dynamic,
        for i in 0..2 {
            cells[i * width..(i + 1) * width].fill(i + 3);
        }
    );
    assert_eq!(cells, [3, 3, 4, 4]);
    batch!(
        schedule = even,
        for i in 0..2 {
            cells[i * width..][..1].fill(0);
        }
    );
    assert_eq!(cells, [0, 3, 0, 4]);
    batch!(
        schedule = stride,
        for i in 0..2 {
            (cells[2 * i], cells[2 * i + 1]) = (cells[2 * i + 1], i);
        }
    );
    assert_eq!(cells, [3, 0, 4, 1]);
}

#[allow(clippy::needless_range_loop, reason = "a collapsed loop needs its counter")]
fn axes() {
    let mut rows = [[1_usize; 3]; 2];
    batch!(for i in 0..3 {
        for j in 1..2 {
            rows[j][i] += rows[j - 1][i] + i;
        }
    });
    assert_eq!(rows, [[1, 1, 1], [2, 3, 4]]);
    let fixed = 0;
    batch!(for i in 0..3 {
        rows[fixed][i] = i;
    });
    batch!(
        collapse = 2,
        for i in 0..2 {
            for j in 0..3 {
                rows[i][j] += 1;
            }
        }
    );
    assert_eq!(rows, [[1, 2, 3], [3, 4, 5]]);
    let (len, mut planes) = (2, [0; 4]);
    batch!(for i in 0..len {
        for plane in 0..2 {
            planes[plane * len + i] = i + plane;
        }
    });
    assert_eq!(planes, [0, 1, 1, 2]);
    batch!(for i in 0..2 {
        planes[i] += planes[3];
    });
    assert_eq!(planes, [2, 3, 1, 2]);
}

fn segments_and_tables() {
    let (starts, mut cells) = ([0, 1, 4], [0; 5]);
    batch!(for row in 0..2 {
        for at in starts[row]..starts[row + 1] {
            cells[at] = row + cells[4];
        }
    });
    assert_eq!(cells, [0, 1, 1, 1, 0]);
    let index = |i: usize, j: usize| 2 * i + j;
    batch!(for i in 0..2 {
        for j in 0..2 {
            if j > 0 {
                cells[index(i, j)] = 7;
            }
        }
    });
    assert_eq!(cells, [0, 7, 1, 7, 0]);
    let table = [4, 0, 2];
    batch!(
        scatter(cells),
        for i in 0..3 {
            cells[table[i]] = i;
        }
    );
    assert_eq!(cells, [1, 7, 2, 7, 0]);
    batch!(
        accumulate(cells),
        for i in 0..3 {
            cells[table[i] / 4] += 1;
        }
    );
    assert_eq!(cells, [3, 8, 2, 7, 0]);
}

fn accessors_and_pointers() {
    let (weights, mut cells) = (::std::rc::Rc::new([5, 7, 9]), vec![0, 1, 2, 3]);
    batch!(for i in 0..2 {
        cells.swap(2 * i, 2 * i + 1);
    });
    batch!(for i in 0..3 {
        if let ::std::option::Option::Some(cell) = cells.get_mut(2 * i) {
            *cell += weights[i];
        }
    });
    assert_eq!(cells, [6, 0, 10, 2]);
    let starts = [0, 1, 4];
    batch!(for ends in starts.windows(2) {
        cells[ends[0]..ends[1]].reverse();
    });
    assert_eq!(cells, [6, 2, 10, 0]);
}

struct Counter(usize);

impl Counter {
    fn grow(&mut self) {
        self.0 += 1;
    }

    fn show(&self, expected: usize) {
        assert_eq!(self.0, expected);
    }
}

fn methods_and_scratch() {
    let (mut counters, shared) = ([Counter(0), Counter(1)], Counter(5));
    batch!(
        mutate(counters),
        for i in 0..2 {
            counters[i].grow();
            shared.show(5);
        }
    );
    batch!(
        state(counter = &mut counters),
        for _ in 0..4 {
            counter.grow();
        }
    );
    assert_eq!((counters[0].0, counters[1].0), (3, 4));
    let mut cells = [0; 2];
    batch!(
        local(scratch = Counter(0)),
        for i in 0..2 {
            scratch.0 = i;
            scratch.grow();
            cells[i] = scratch.0;
        }
    );
    assert_eq!(cells, [1, 2]);
    let mut rows = [[0; 2]; 2];
    batch!(for i in 0..2 {
        batch!(for j in 0..2 {
            rows[i][j] = cells[i] + j;
        });
    });
    assert_eq!(rows, [[1, 2], [2, 3]]);
    let mut texts = [::std::string::String::new(), ::std::string::String::new()];
    let name = "row";
    batch!(for i in 0..2 {
        ::std::assert!(cells[i] > 0);
        texts[i] = ::std::format!("{name} {i}");
    });
    assert_eq!(texts, ["row 0", "row 1"]);
}

pub(crate) fn check() {
    elements_and_blocks();
    axes();
    segments_and_tables();
    accessors_and_pointers();
    methods_and_scratch();
    let text = crate::facade::explain!(for i in 0..n {
        y[i] = 0;
    });
    ::std::assert!(text.contains("y[i]"));
}
