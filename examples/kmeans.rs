//! k-means clustering. One loop labels each point, counts the changes, and accumulates the new centres.
//!
//!     cargo run --release --example kmeans

mod random;
mod timing;

use batch::batch;

const AXES: usize = 8;
const CLUSTERS: usize = 12;

type Point = [f64; AXES];

#[derive(Clone, Copy, Default)]
struct Cluster {
    sum: Point,
    size: u32,
}

/// Moves each point to its nearest centre. Returns the clusters, and how many points moved.
type Assign = fn(points: &[Point], centres: &[Point], labels: &mut [usize]) -> ([Cluster; CLUSTERS], usize);

fn nearest(point: &Point, centres: &[Point]) -> usize {
    let distance = |centre: &Point| centre.iter().zip(point).map(|(a, b)| (a - b) * (a - b)).sum::<f64>();
    let distances = centres.iter().map(distance).enumerate();
    distances.min_by(|a, b| a.1.total_cmp(&b.1)).map_or(0, |(label, _)| label)
}

fn plain_assign(points: &[Point], centres: &[Point], labels: &mut [usize]) -> ([Cluster; CLUSTERS], usize) {
    let (mut clusters, mut moved) = ([Cluster::default(); CLUSTERS], 0);
    for (i, point) in points.iter().enumerate() {
        let label = nearest(point, centres);
        moved += usize::from(labels[i] != label);
        labels[i] = label;
        clusters[label].size += 1;
        for axis in 0..AXES {
            clusters[label].sum[axis] += point[axis];
        }
    }
    (clusters, moved)
}

fn batched_assign(points: &[Point], centres: &[Point], labels: &mut [usize]) -> ([Cluster; CLUSTERS], usize) {
    let (mut clusters, mut moved) = ([Cluster::default(); CLUSTERS], 0);
    batch!(
        accumulate(clusters),
        for (i, point) in points.iter().enumerate() {
            let label = nearest(point, centres);
            moved += usize::from(labels[i] != label);
            labels[i] = label;
            clusters[label].size += 1;
            for axis in 0..AXES {
                clusters[label].sum[axis] += point[axis];
            }
        }
    );
    (clusters, moved)
}

/// Returns the labels and the centres, once no point moves.
fn cluster(assign: Assign, points: &[Point]) -> (Vec<usize>, Vec<Point>) {
    let (mut labels, mut centres) = (vec![usize::MAX; points.len()], points[..CLUSTERS].to_vec());
    while let (clusters, 1..) = assign(points, &centres, &mut labels) {
        for (centre, cluster) in centres.iter_mut().zip(clusters).filter(|(_, cluster)| cluster.size > 0) {
            *centre = cluster.sum.map(|sum| sum / f64::from(cluster.size));
        }
    }
    (labels, centres)
}

fn check(count: usize) {
    // Coordinates are whole numbers, as a photograph's colours are, so their sums are exact in any order.
    let mut uniform = random::uniform();
    let sources: [Point; CLUSTERS] = [(); CLUSTERS].map(|()| [(); AXES].map(|()| 100.0 * uniform()));
    let points =
        Vec::from_iter((0..count).map(|i| sources[i % CLUSTERS].map(|c| (c + 100.0 * uniform()).floor())));
    println!("{count} points of {AXES} axes, in {CLUSTERS} clusters");
    let (plain, batched) =
        timing::both(|| cluster(plain_assign, &points), || cluster(batched_assign, &points));
    assert!(plain == batched, "the clusters differ");
    assert!((0..CLUSTERS).all(|label| batched.0.contains(&label)), "a cluster is empty");
    println!("Every label and centre is equal.");
}

fn main() {
    check(300_000);
}

#[test]
fn the_clusters_are_the_plain_ones() {
    check(600);
}
