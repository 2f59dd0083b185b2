//! Arrays whose memory the host cannot reach. All that an exchange sends from those of one element type is collected
//! in one buffer beside them, and crosses to the host in one transfer. What it receives goes back the same way.

use std::any::Any;

use batch_runtime::Error;

use crate::field::Extent;
use crate::partition::Region;

/// The direction of a copy.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Way {
    /// From an array to the buffer.
    Out,
    /// From the buffer to an array.
    In,
}

/// Memory beside some arrays, which a domain keeps from one exchange to the next.
pub trait Buffer: Any + Send {
    /// Makes room for this many elements, and with `is_exact` for no more, since a transfer moves the whole buffer.
    fn prepare(&mut self, len: usize, is_exact: bool) -> Result<(), Error>;
    /// Waits for the elements, and packs them into `bytes`.
    fn download(&mut self, bytes: &mut [u8]) -> Result<(), Error>;
    /// The inverse, which need not wait.
    fn upload(&mut self, bytes: &[u8]) -> Result<(), Error>;
}

/// An array whose cells reach the host through a [`Buffer`].
pub trait Remote<const N: usize> {
    /// A buffer for this array, with no room yet.
    fn buffer(&self) -> Box<dyn Buffer>;
    /// Whether this array can use the buffer of another.
    fn can_use(&self, buffer: &dyn Buffer) -> bool;
    /// Queues a copy between `cells`, which are not empty, and the buffer's elements from `at` on.
    fn copy(
        &self,
        extent: Extent<N>,
        cells: &Region<N>,
        buffer: &dyn Buffer,
        at: usize,
        way: Way,
    ) -> Result<(), Error>;
}

/// A buffer, and its contents on the host.
pub(super) struct Stage {
    pub buffer: Box<dyn Buffer>,
    pub bytes: Vec<u8>,
    /// How far the current pass has come: through the buffer in elements, or through `bytes`.
    pub cursor: usize,
}

impl Stage {
    /// The next `len` of the bytes.
    pub fn next(&mut self, len: usize) -> &mut [u8] {
        self.cursor += len;
        &mut self.bytes[self.cursor - len..self.cursor]
    }
}

/// The stages through which something flows, each rewound for another pass.
pub(super) fn in_use(stages: &mut [Stage]) -> impl Iterator<Item = &mut Stage> {
    stages.iter_mut().for_each(|stage| stage.cursor = 0);
    stages.iter_mut().filter(|stage| !stage.bytes.is_empty())
}

/// The position of the stage that this array uses, which is added if need be.
pub(super) fn stage_of<const N: usize>(stages: &mut Vec<Stage>, array: &dyn Remote<N>) -> usize {
    stages.iter().position(|stage| array.can_use(&*stage.buffer)).unwrap_or_else(|| {
        stages.push(Stage { buffer: array.buffer(), bytes: Vec::new(), cursor: 0 });
        stages.len() - 1
    })
}
