//! Loops that check their own result.

use batch::batch;
use test_support::Meeting;

/// Runs and checks loops that are offered to every thread, and that go on once `at_least` have come.
/// Returns how many came.
pub fn checked_loops(at_least: usize) -> usize {
    let (meeting, mut squares, mut sum) = (Meeting::of(at_least), [0; 64], 0);
    batch!(
        min_batch = 1,
        for i in 0..64 {
            meeting.arrive();
            squares[i] = i * i;
            sum += i;
        }
    );
    assert_eq!((squares, sum), (std::array::from_fn(|i| i * i), 63 * 32));

    // Segments keep a buffer in a thread-local.
    let (starts, mut rows) = ([0, 1, 4, 4, 6], [9; 6]);
    batch!(
        min_batch = 1,
        for row in 0..4 {
            rows[starts[row]..starts[row + 1]].fill(row);
        }
    );
    assert_eq!(rows, [0, 1, 1, 1, 3, 3]);

    let mut doubled = [1; 64];
    batch::run(&mut doubled, &2, |factor, share| share.iter_mut().for_each(|value| *value *= factor));
    assert_eq!(doubled, [2; 64]);
    meeting.threads()
}
