//! Generated kernels against hand-written ones, and against the driver's copy, on the best GPU present.
//!
//! `cargo bench --bench device --features gpu`, or `--features cuda`. After `--`, `cpu`, `host` and `kernels` pick
//! parts, and `--list` names the devices. Only `kernels` needs one of those features.

#[path = "device/host.rs"]
mod host;
mod timing;

use std::time::{Duration, Instant};

use batch::__private::device::{Capture, Handwritten};
use batch::device::{Array, Device, function};
use batch::{Error, ErrorKind, batch, broadcast};
use timing::table::{Table, digits, ratio};
use timing::{each_round, has_flag, is_wanted, median, quartile};

const ROUNDS: usize = 11;
/// A sample is this long at least, so that the wait at its end counts for little.
const SAMPLE: Duration = Duration::from_millis(20);
const GROUP: [u32; 3] = [64, 4, 1];

const COPY: &str = "
    if (id.x < n && id.y < n) {
        to[id.y * n + id.x] = source[id.y * n + id.x];
    }";

const STENCIL: &str = "
    if (id.x < n - 2u && id.y < n - 2u && id.z < n - 2u) {
        LET at = ((id.z + 1u) * n + id.y + 1u) * n + id.x + 1u;
        to[at] = source[at] + 0.125f * (source[at - n * n] + source[at + n * n] + source[at - n] + source[at + n]
            + source[at - 1u] + source[at + 1u] - 6.0f * source[at]);
    }";

/// Each thread adds up 256 elements, and each group leaves one total.
const SUM: &str = "
    LET lane = id.y % 4u * 64u + id.x;
    LET first = id.y / 4u * 65536u;
    VAR total = 0.0f;
    for (COUNTER at = first + lane; at < min(first + 65536u, n); at += 256u) {
        total += source[at];
    }
    lanes[lane] = total;
    for (COUNTER distance = 128u; distance > 0u; distance /= 2u) {
        BARRIER;
        if (lane < distance) { lanes[lane] += lanes[lane + distance]; }
    }
    if (lane == 0u) { to[id.y / 4u] = lanes[0]; }";

const HISTOGRAM: &str = "
    LET at = id.y * n + id.x;
    if (id.x < n && id.y < n) {
        atomicAdd(&to[WORD(source[at]) & 255u], 1u);
    }";

/// The words of the kernels above that differ between WGSL and CUDA.
const WORDS: [[&str; 3]; 5] = [
    ["WORD", "u32", "unsigned"],
    ["LET", "let", "const unsigned"],
    ["VAR", "var", "float"],
    ["COUNTER", "var", "unsigned"],
    ["BARRIER", "workgroupBarrier()", "__syncthreads()"],
];

type Way<'a, const N: usize> = (&'a str, &'a dyn Fn(&Array<f32, N>, &mut Array<f32, N>) -> Result<(), Error>);

fn handwritten(device: &Device, body: &str) -> Result<Handwritten, Error> {
    let [x, y, z] = GROUP;
    let [wgsl_type, cuda_type] =
        if body == HISTOGRAM { ["atomic<u32>", "unsigned"] } else { ["f32", "float"] };
    let body = |language: usize| {
        WORDS.iter().fold(body.to_owned(), |body, word| body.replace(word[0], word[language]))
    };
    let wgsl = format!(
        "@group(0) @binding(0) var<uniform> sizes: vec4u;
         @group(0) @binding(1) var<storage, read> source: array<f32>;
         @group(0) @binding(2) var<storage, read_write> to: array<{wgsl_type}>;
         var<workgroup> lanes: array<f32, 256>;
         @compute @workgroup_size({x}, {y}, {z})
         fn run(@builtin(global_invocation_id) id: vec3u) {{ let n = sizes.x; {} }}",
        body(1)
    );
    let cuda = format!(
        "extern \"C\" __global__ void run(uint4 sizes, const float* __restrict__ source, {cuda_type}* __restrict__ to) {{
             const uint3 id = {{blockIdx.x * {x} + threadIdx.x, blockIdx.y * {y} + threadIdx.y, blockIdx.z}};
             __shared__ float lanes[256];
             const unsigned n = sizes.x; {} }}",
        body(2)
    );
    Handwritten::new(device, &wgsl, &cuda)
}

/// Runs `COPY`, `HISTOGRAM` or `STENCIL` on a square or a cube whose side is `n`, or `SUM` on `n` elements.
fn run<const N: usize>(
    kernel: &Handwritten,
    n: usize,
    threads: [usize; 3],
    from: &Array<f32, N>,
    to: &mut impl Capture,
) -> Result<(), Error> {
    let groups = std::array::from_fn(|d| (threads[d] as u32).div_ceil(GROUP[d]));
    // SAFETY: the kernels take these inputs, guard their reads by `n`, and write one cell for each thread or
    // group, or one of 256 atomically.
    unsafe { kernel.run([n as u32, 0, 0, 0], [from.argument(), to.argument()], groups, GROUP) }
}

/// The first way is the baseline. Each has to give its result.
fn compare<const N: usize>(
    device: &Device,
    title: &str,
    shape: [usize; N],
    ways: &[Way<N>],
) -> Result<(), Error> {
    let host: Vec<f32> = (0..shape.iter().product()).map(|k: usize| (k % 251) as f32).collect();
    let (from, mut expected) = (device.upload_shaped(&host, shape)?, None);
    for (name, way) in ways {
        let mut to = device.zeros(shape)?;
        way(&from, &mut to)?;
        let result = to.download()?;
        assert!(*expected.get_or_insert_with(|| result.clone()) == result, "{name} gives another result");
    }
    let mut to = device.zeros(shape)?;
    let names: Vec<&str> = ways.iter().map(|(name, _)| *name).collect();
    race(device, &format!("{title} {shape:?}"), 8 * host.len(), &names, |way| ways[way].1(&from, &mut to))
}

/// Prints each way's time, its rate at moving `bytes`, and its time over that of the first.
fn race(
    device: &Device,
    title: &str,
    bytes: usize,
    ways: &[&str],
    mut call: impl FnMut(usize) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut time = |way: usize, repeats: u32| {
        let start = Instant::now();
        (0..repeats).try_for_each(|_| call(way))?;
        device.synchronize().map(|()| start.elapsed().as_secs_f64() / f64::from(repeats))
    };
    time(0, 1)?;
    let repeats = (SAMPLE.as_secs_f64() / time(0, 1)?).ceil() as u32;
    let mut seconds = vec![Vec::new(); ways.len()];
    for round in each_round(ROUNDS) {
        for way in (0..ways.len()).map(|way| (way + round) % ways.len()) {
            seconds[way].push(time(way, repeats)?);
        }
    }
    let mut table = Table::new(title, ["ms", "GB/s", "time over the first", "its quartiles"]);
    for (name, own) in ways.iter().zip(&seconds) {
        let ratios: Vec<f64> = own.iter().zip(&seconds[0]).map(|(own, baseline)| own / baseline).collect();
        let (time, [low, middle, high]) =
            (median(own.clone()), [1, 2, 3].map(|k| quartile(ratios.clone(), k)));
        let (rate, range) = (1e-9 * bytes as f64 / time, format!("{low:.2} to {high:.2}"));
        table.row(name, [digits(3, 1e3 * time), digits(3, rate), ratio(middle), range]);
    }
    print!("{table}");
    Ok(())
}

/// Halves `side` until the device has room for three such arrays.
fn largest<const N: usize>(device: &Device, side: usize) -> Result<usize, Error> {
    match (0..3).map(|_| device.zeros::<f32, N>([side; N])).collect::<Result<Vec<_>, _>>() {
        Err(error) if matches!(error.kind(), ErrorKind::Limit | ErrorKind::OutOfMemory) && side > 4 => {
            largest::<N>(device, side / 2)
        }
        outcome => outcome.map(|_| side),
    }
}

fn copies(device: &Device) -> Result<(), Error> {
    let (n, kernel) = (largest::<2>(device, 16_384)?, handwritten(device, COPY)?);
    compare(
        device,
        "copy",
        [n, n],
        &[
            ("hand-written", &|a, b| run(&kernel, n, [n, n, 1], a, b)),
            ("broadcast", &|a, b| broadcast!(device = device, b = a)),
            ("nest", &|a, b| {
                batch!(
                    device = device,
                    for i in 0..n {
                        for j in 0..n {
                            b[[i, j]] = a[[i, j]];
                        }
                    }
                )
            }),
            ("driver's copy", &|a, b| b.copy_from(a)),
        ],
    )?;
    compare(
        device,
        "copy",
        [n * n],
        &[
            ("hand-written", &|a, b| run(&kernel, n, [n, n, 1], a, b)),
            ("flat loop", &|a, b| {
                batch!(
                    device = device,
                    for i in 0..n * n {
                        b[i] = a[i];
                    }
                )
            }),
        ],
    )
}

fn stencil(device: &Device) -> Result<(), Error> {
    let (n, kernel) = (largest::<3>(device, 512)?, handwritten(device, STENCIL)?);
    macro_rules! nest {
        ($math:ident) => {
            |t: &Array<f32, 3>, t2: &mut Array<f32, 3>| {
                batch! { device = device, math = $math, for i in 1..n - 1 { for j in 1..n - 1 { for k in 1..n - 1 {
                    let centre = t[[i, j, k]];
                    let around = t[[i - 1, j, k]] + t[[i + 1, j, k]] + t[[i, j - 1, k]] + t[[i, j + 1, k]]
                        + t[[i, j, k - 1]] + t[[i, j, k + 1]];
                    t2[[i, j, k]] = centre + 0.125 * (around - 6.0 * centre);
                } } } }
            }
        };
    }
    let by_hand = |t: &_, t2: &mut Array<f32, 3>| run(&kernel, n, [n - 2; 3], t, t2);
    let ways: [Way<3>; 3] =
        [("hand-written", &by_hand), ("nest", &nest!(exact)), ("math = fast", &nest!(fast))];
    compare(device, "7-point stencil", [n; 3], &ways)
}

/// What the source's order costs where there is little but arithmetic.
fn polynomial(device: &Device) -> Result<(), Error> {
    #[function]
    fn chain(x: f32) -> f32 {
        let step = |value: f32| (((value * x + 0.5) * x - 0.25) * x + 0.125) * x - 1.0;
        let twice = |value| step(step(value));
        twice(twice(twice(twice(x))))
    }
    let n = largest::<2>(device, 16_384)?.pow(2);
    let (x, mut y) = (device.zeros::<f32, 1>([n])?, device.zeros::<f32, 1>([n])?);
    race(device, &format!("polynomial [{n}]"), 8 * n, &["math = fast", "loop"], |way| match way {
        0 => broadcast!(device = device, math = fast, y = chain(x)),
        _ => broadcast!(device = device, y = chain(x)),
    })
}

fn histogram(device: &Device) -> Result<(), Error> {
    let (side, kernel) = (largest::<2>(device, 16_384)?, handwritten(device, HISTOGRAM)?);
    let (n, mut bins) = (side * side, [device.zeros::<u32, 1>([256])?, device.zeros([256])?]);
    let mut x = device.zeros::<f32, 1>([n])?;
    batch! { device = device, for i in 0..n { x[i] = (i % 251) as f32; } }?;
    let count = |way: usize, bins: &mut Array<u32, 1>| match way {
        0 => run(&kernel, side, [side, side, 1], &x, bins),
        _ => {
            batch! { device = device, accumulate(bins), for i in 0..n { bins[(x[i] as u32 & 255) as usize] += 1; } }
        }
    };
    bins.iter_mut().enumerate().try_for_each(|(way, bins)| count(way, bins))?;
    assert_eq!(bins[0].download()?, bins[1].download()?);
    race(device, &format!("histogram [{n}]"), 4 * n, &["hand-written", "loop"], |way| {
        count(way, &mut bins[way])
    })
}

fn sum(device: &Device) -> Result<(), Error> {
    let (n, kernel) = (largest::<2>(device, 16_384)?.pow(2), handwritten(device, SUM)?);
    let (mut x, mut totals) = (device.zeros::<f32, 1>([n])?, device.zeros::<f32, 1>([n.div_ceil(65_536)])?);
    // Few enough ones that any order of adding them is exact.
    batch! { device = device, for i in 0..n { x[i] = f32::from(i % 37 == 0); } }?;
    race(device, &format!("sum [{n}]"), 4 * n, &["hand-written", "loop"], |way| {
        let mut sum = 0.0;
        if way == 0 {
            run(&kernel, n, [64, 4 * totals.len(), 1], &x, &mut totals)?;
            sum = totals.download()?.iter().sum();
        } else {
            batch! { device = device, for i in 0..n { sum += x[i]; } }?;
        }
        assert_eq!(sum, n.div_ceil(37) as f32);
        Ok(())
    })
}

/// `Device::cpu()` against the same loops without the option, on the same memory.
#[allow(clippy::assign_op_pattern, reason = "each contender has the same body")]
fn on_the_cpu(n: usize) -> Result<(), Error> {
    use batch::Array as _;
    let device = &Device::cpu();
    let slices = |x: &Array<f32, 1>, y: &mut Array<f32, 1>| {
        let (x, y) = (x.data(), y.data_mut());
        batch! { for i in 0..n * n { y[i] = 0.5 * x[i] + y[i]; } }
        Ok(())
    };
    let arrays = |x: &Array<f32, 1>, y: &mut Array<f32, 1>| {
        batch! { device = device, for i in 0..n * n { y[i] = 0.5 * x[i] + y[i]; } }
    };
    compare(device, "axpy on the CPU", [n * n], &[("slices", &slices), ("`Device::cpu()`", &arrays)])?;
    let slices = |t: &Array<f32, 2>, t2: &mut Array<f32, 2>| {
        let (t, t2) = (t.data(), t2.data_mut());
        batch! { for i in 1..n - 1 { for j in 1..n - 1 {
            t2[i * n + j] = t[(i - 1) * n + j] + t[(i + 1) * n + j] + t[i * n + j - 1] + t[i * n + j + 1];
        } } }
        Ok(())
    };
    let arrays = |t: &Array<f32, 2>, t2: &mut Array<f32, 2>| {
        batch! { device = device, for i in 1..n - 1 { for j in 1..n - 1 {
            t2[[i, j]] = t[[i - 1, j]] + t[[i + 1, j]] + t[[i, j - 1]] + t[[i, j + 1]];
        } } }
    };
    compare(device, "stencil on the CPU", [n, n], &[("slices", &slices), ("`Device::cpu()`", &arrays)])
}

fn main() -> Result<(), Error> {
    if has_flag("--list") {
        println!("{}", Device::names().join("\n"));
        return Ok(());
    }
    if is_wanted("cpu") {
        on_the_cpu(std::hint::black_box(512))?;
    }
    if is_wanted("host") {
        host::costs()?;
    }
    if is_wanted("kernels") {
        if !cfg!(any(feature = "gpu", feature = "cuda")) {
            eprintln!("there is no GPU to measure; add `--features gpu` or `--features cuda`");
            return Ok(());
        }
        let device = Device::new()?;
        println!("On {}:\n", device.name());
        copies(&device)?;
        stencil(&device)?;
        sum(&device)?;
        histogram(&device)?;
        polynomial(&device)?;
    }
    Ok(())
}
