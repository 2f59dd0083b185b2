use batch::broadcast;
use ndarray::{
    ArcArray, Array, Array1, Array2, Array3, ArrayD, ArrayRef2, ArrayViewMutD, Axis, IxDyn, ShapeBuilder,
    Slice, s,
};
use test_support::{Meeting, floats, keys, on_each_pool, on_pool, panic_message};

fn filled<S: ShapeBuilder>(shape: S) -> Array<f64, S::Dim> {
    let shape = shape.into_shape_with_order();
    let len = shape.size();
    Array::from_shape_vec(shape, floats(len)).unwrap()
}

/// Storage for a view of this shape whose axes are permuted, stepped and reversed as `choices` say.
struct Scrambled {
    storage: ArrayD<i64>,
    order: Vec<usize>,
    steps: Vec<isize>,
}

impl Scrambled {
    fn new(shape: &[usize], choices: &mut impl FnMut(usize) -> usize) -> Self {
        let mut order = Vec::from_iter(0..shape.len());
        for at in 1..order.len() {
            if choices(2) == 0 {
                order.swap(at, choices(at));
            }
        }
        let steps: Vec<isize> = shape.iter().map(|_| [1, 1, 1, 1, -1, 2][choices(6)]).collect();
        let mut stored = vec![0; shape.len()];
        for (axis, &place) in order.iter().enumerate() {
            stored[place] = shape[axis] * steps[axis].unsigned_abs();
        }
        let (mut next, factor) = (0, 1 + choices(1000) as i64);
        let storage = ArrayD::from_shape_simple_fn(stored, || {
            next += factor;
            next
        });
        Self { storage, order, steps }
    }

    fn view(&mut self) -> ArrayViewMutD<'_, i64> {
        let mut view = self.storage.view_mut().permuted_axes(self.order.clone());
        view.slice_each_axis_inplace(|axis| Slice::new(0, None, self.steps[axis.axis.index()]));
        view
    }
}

#[test]
fn random_ranks_layouts_and_shapes_agree_with_ndarray() {
    on_each_pool(|| {
        let mut draws = keys(100_000, usize::MAX).into_iter();
        let mut choices = |limit: usize| (draws.next().unwrap() >> 7) % limit;
        for _ in 0..120 {
            let rank = choices(5);
            let lengths: &[usize] = if rank < 3 { &[0, 1, 2, 7, 67, 130] } else { &[1, 2, 3, 1, 2, 66] };
            let mut shape: Vec<usize> = (0..rank).map(|_| lengths[choices(6)]).collect();
            shape.iter_mut().filter(|len| **len > 30).skip(2).for_each(|len| *len = 2);
            let smaller: Vec<usize> =
                shape[choices(rank + 1)..].iter().map(|&len| [len, len, 1][choices(3)]).collect();
            let [mut a, mut b, mut z] =
                [&shape, &smaller, &shape].map(|shape| Scrambled::new(shape, &mut choices));
            let (a, b, untouched) = (a.view(), b.view(), z.storage.sum() - z.view().sum());
            let expected = &a * 3 - &b + &z.view();

            let (mut view, mut sum) = (z.view(), 0);
            broadcast!(min_batch = 1, view += a * 3 - b);
            broadcast!(min_batch = 1, sum += a * b);
            assert_eq!(view, expected);
            assert_eq!(sum, (&a * &b).sum());
            assert_eq!(broadcast!(min_batch = 1, b - a), &b - &a);
            assert_eq!(z.storage.sum() - expected.sum(), untouched);
        }
    });
}

#[test]
fn tiles_cover_an_operand_that_lies_across_the_destination() {
    on_each_pool(|| {
        let across = filled((150, 2, 3, 70)).reversed_axes();
        let (along, mut z) = (filled(across.dim()), Array::<f64, _>::zeros(across.dim()));
        broadcast!(min_batch = 1, z += 100.0 * along + across);
        assert_eq!(z, 100.0 * &along + &across);
    });
}

#[test]
fn a_new_array_has_the_most_axes_of_any_operand() {
    let (column, row, scale) = (filled((4, 1)), floats(3), filled((2, 1, 1)));
    let table: Array2<f64> = broadcast!(column * row);
    let block: Array3<f64> = broadcast!(table + scale);
    assert_eq!(table, &column * &Array1::from(row));
    assert_eq!(block, &table + &scale);
}

#[test]
fn a_new_array_is_column_major_if_its_operands_are() {
    let (by_column, by_row) = (filled((5, 6).f()), filled((5, 6)));
    let (same, mixed) = (broadcast!(by_column + 1.0), broadcast!(by_column + by_row));
    assert!(same.t().is_standard_layout() && mixed.is_standard_layout());
    assert_eq!((same, mixed), (&by_column + 1.0, &by_column + &by_row));
}

#[test]
fn many_axes_references_and_shared_arrays() {
    fn halve(y: &mut ArrayRef2<f64>, x: &ArrayRef2<f64>) {
        broadcast!(y = x / 2.0);
    }

    let deep = filled(IxDyn(&[2; 9])).reversed_axes();
    let mut copy = ArrayD::zeros(deep.shape());
    broadcast!(min_batch = 1, copy = deep);
    assert_eq!(copy, deep);

    let original = ArcArray::from(filled((3, 4)));
    let (mut halved, mut doubled) = (original.clone(), original.clone());
    halve(&mut halved, &original);
    broadcast!(doubled *= 2.0);
    assert_eq!((&halved * 4.0, &original), (doubled.to_owned(), &filled((3, 4)).into_shared()));
}

#[test]
fn interleaved_views_of_one_array_do_not_disturb_each_other() {
    on_pool(3, || {
        let (mut whole, meeting) = (filled((40, 8)), Meeting::of_pool());
        let odd_before = whole.slice(s![.., 1..;2]).to_owned();
        let (mut even, odd) = whole.multi_slice_mut((s![.., ..;2], s![.., 1..;2]));
        let met = |value: f64| (meeting.arrive(), value).1;
        broadcast!(min_batch = 1, even = met(odd));
        assert_eq!((even.view(), odd.view(), meeting.threads()), (odd_before.view(), odd_before.view(), 3));
    });
}

#[test]
fn a_product_that_does_not_commute_keeps_row_major_order() {
    #[derive(Clone, Debug, PartialEq)]
    struct Word(String);

    impl std::ops::MulAssign for Word {
        fn mul_assign(&mut self, later: Self) {
            self.0.push_str(&later.0);
        }
    }

    let mut letters = Array::from_shape_vec((2, 3).f(), vec!['a', 'b', 'c', 'd', 'e', 'f']).unwrap();
    letters.invert_axis(Axis(1));
    let mut word = Word(">".into());
    broadcast!(min_batch = 1, word *= Word(letters.to_string()));
    assert_eq!(word.0, ">ecafdb");
}

#[test]
fn shapes_that_do_not_fit_panic_before_anything_is_written() {
    let (wide, tall, one) = (filled((3, 4)), filled((4, 3)), floats(1));
    let (mut z, mut row) = (Array2::<f64>::ones((3, 4)), Array2::<f64>::ones((1, 4)));
    let mut flat = vec![1.0; 4];
    let expect = |message: String, words: &str| assert!(message.contains(words), "{message}");
    expect(panic_message(|| broadcast!(z = wide + tall)), "`z` has shape [3, 4] and `tall` has shape [4, 3]");
    expect(panic_message(|| broadcast!(wide + tall)), "`wide` has shape [3, 4] and `tall` has shape [4, 3]");
    expect(panic_message(|| broadcast!(row = wide)), "`row` has shape [1, 4] and `wide` has shape [3, 4]");
    expect(panic_message(|| broadcast!(flat = row)), "`flat` has shape [4] and `row` has shape [1, 4]");
    expect(
        panic_message(|| broadcast!((z, row) = (0.0, 0.0))),
        "`z` has shape [3, 4] and `row` has shape [1, 4]",
    );
    expect(panic_message(|| broadcast!(z = one)), "`z` has shape [3, 4] and `one` has shape [1]");
    assert!(z.iter().chain(&row).chain(&flat).all(|&element| element == 1.0));
}
