//! Arrays in a device's memory.

use std::fmt;

use batch_runtime::{Error, ErrorKind};

use crate::backend::{GROUP_SIZE, Handle};
use crate::device::Device;
use crate::grid::MAX_RANK;
use crate::plain::{Plain, zero};
use crate::transfer;
use crate::types::ScalarLayout;

/// Leaves room for the idle threads of a last group, whose positions must not wrap.
pub(crate) const MAX_GPU_LEN: usize = (u32::MAX - GROUP_SIZE) as usize;

/// An array with `N` axes, in row-major order, in the memory of one [`Device`].
///
/// A device loop indexes it as `a[i]`, or as `a[[i, j]]` with several axes. Outside such a loop only an array
/// of [`Device::cpu`] can be indexed; for any other that panics, so [`download`](Self::download) it first.
///
/// ```
/// use batch::batch;
/// use batch::device::{Array, Device};
///
/// let device = Device::cpu();
/// let mut table: Array<u32, 2> = device.zeros([2, 3])?;
/// batch!(device = &device, for i in 0..2 { for j in 0..3 { table[[i, j]] = (10 * i + j) as u32; } })?;
/// assert_eq!(table.download()?, [0, 1, 2, 10, 11, 12]);
/// # Ok::<(), batch::Error>(())
/// ```
pub struct Array<T, const N: usize> {
    pub(crate) device: Device,
    pub(crate) shape: [usize; N],
    /// Empty on a GPU.
    pub(crate) host: Vec<T>,
    buffer: Option<(Handle, ScalarLayout)>,
}

/// An array without its type.
#[derive(Clone, Copy)]
pub(crate) struct Erased<'a> {
    pub device: &'a Device,
    pub shape: &'a [usize],
    pub buffer: Option<&'a (Handle, ScalarLayout)>,
}

fn filled<T: Copy>(len: usize, value: T) -> Result<Vec<T>, Error> {
    let mut host = Vec::new();
    if host.try_reserve_exact(len).is_err() {
        return Err(Error::new(ErrorKind::OutOfMemory, format!("the host has no memory for {len} elements")));
    }
    host.resize(len, value);
    Ok(host)
}

impl<T: Plain, const N: usize> Array<T, N> {
    pub(crate) fn empty() -> Self {
        Self { device: Device::cpu(), shape: [0; N], host: Vec::new(), buffer: None }
    }

    pub(crate) fn new(device: &Device, shape: [usize; N], zero: T) -> Result<Self, Error> {
        const { assert!(N >= 1 && N <= MAX_RANK, "a device array has from 1 to 6 axes") };
        let limit = if device.is_cpu() { isize::MAX as usize } else { MAX_GPU_LEN };
        let bound = shape.iter().try_fold(1_usize, |len, &extent| len.checked_mul(extent.max(1)));
        if bound.is_none_or(|bound| bound > limit) {
            let message =
                format!("the shape {shape:?} is over the limit of {limit} elements on {}", device.name());
            return Err(Error::new(ErrorKind::Limit, message));
        }
        let mut array = Self { device: device.clone(), shape, ..Self::empty() };
        let Some(gpu) = &device.gpu else { return Ok(Self { host: filled(array.len(), zero)?, ..array }) };
        let layout = ScalarLayout::of(&T::device_type());
        if layout.has_f64() {
            gpu.require_f64(format_args!("an array of `{}`", std::any::type_name::<T>()))?;
        }
        array.buffer = Some((gpu.allocate(array.len(), layout.size)?, layout));
        Ok(array)
    }

    pub(crate) fn erased(&self) -> Erased<'_> {
        Erased { device: &self.device, shape: &self.shape, buffer: self.buffer.as_ref() }
    }

    /// The device that holds it.
    ///
    /// ```
    /// # let device = batch::device::Device::cpu();
    /// assert_eq!(device.upload(&[1.0_f32])?.device(), &device);
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn device(&self) -> &Device {
        &self.device
    }

    /// The extent of each axis.
    ///
    /// ```
    /// assert_eq!(batch::device::Device::cpu().zeros::<f32, 2>([4, 5])?.shape(), [4, 5]);
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn shape(&self) -> [usize; N] {
        self.shape
    }

    /// The number of elements.
    ///
    /// ```
    /// assert_eq!(batch::device::Device::cpu().zeros::<f32, 2>([4, 5])?.len(), 20);
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn len(&self) -> usize {
        self.shape.iter().product()
    }

    /// Whether it has no elements.
    ///
    /// ```
    /// assert!(batch::device::Device::cpu().zeros::<f32, 2>([4, 0])?.is_empty());
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The elements in row-major order, once every loop launched so far has finished.
    ///
    /// ```
    /// assert_eq!(batch::device::Device::cpu().upload(&[true, false])?.download()?, [true, false]);
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn download(&self) -> Result<Vec<T>, Error> {
        let mut host = filled(self.len(), zero())?;
        self.download_into(&mut host).map(|()| host)
    }

    /// Downloads into a slice of the same length.
    ///
    /// ```
    /// let mut host = [0; 2];
    /// batch::device::Device::cpu().upload(&[7, 8])?.download_into(&mut host)?;
    /// assert_eq!(host, [7, 8]);
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn download_into(&self, host: &mut [T]) -> Result<(), Error> {
        self.require_len(host.len())?;
        if let Some((gpu, (buffer, layout))) = self.device.gpu.as_ref().zip(self.buffer.as_ref()) {
            return transfer::download(&*gpu.backend, buffer, layout, host);
        }
        host.copy_from_slice(&self.host);
        Ok(())
    }

    /// Replaces the elements with those of a slice of the same length.
    ///
    /// ```
    /// let mut array = batch::device::Device::cpu().zeros::<i32, 1>([2])?;
    /// array.upload_from(&[7, 8])?;
    /// assert_eq!(array.download()?, [7, 8]);
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn upload_from(&mut self, host: &[T]) -> Result<(), Error> {
        self.require_len(host.len())?;
        if let Some((gpu, (buffer, layout))) = self.device.gpu.as_ref().zip(self.buffer.as_ref()) {
            return transfer::upload(&*gpu.backend, buffer, layout, host);
        }
        self.host.copy_from_slice(host);
        Ok(())
    }

    /// Replaces the elements with those of an array of the same shape and device, by the driver's own copy.
    ///
    /// ```
    /// # let device = batch::device::Device::cpu();
    /// let mut copy = device.zeros::<i32, 1>([2])?;
    /// copy.copy_from(&device.upload(&[7, 8])?)?;
    /// assert_eq!(copy.download()?, [7, 8]);
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn copy_from(&mut self, source: &Self) -> Result<(), Error> {
        source.erased().require_device(&self.device, "the source of the copy")?;
        if source.shape != self.shape {
            let message = format!("cannot copy the shape {:?} into the shape {:?}", source.shape, self.shape);
            return Err(Error::new(ErrorKind::Shape, message));
        }
        if let (Some(gpu), Some((from, theirs)), Some((to, layout))) =
            (&self.device.gpu, &source.buffer, &self.buffer)
        {
            assert!(theirs == layout, "an element type changed its layout");
            return gpu.backend.copy(from, to, self.len() * layout.size);
        }
        self.host.copy_from_slice(&source.host);
        Ok(())
    }

    /// A copy on the same device. `clone` panics where this fails.
    ///
    /// ```
    /// let array = batch::device::Device::cpu().upload(&[7, 8])?;
    /// assert_eq!(array.try_clone()?.download()?, [7, 8]);
    /// # Ok::<(), batch::Error>(())
    /// ```
    pub fn try_clone(&self) -> Result<Self, Error> {
        let mut copy = self.device.zeros(self.shape)?;
        copy.copy_from(self).map(|()| copy)
    }

    fn require_len(&self, len: usize) -> Result<(), Error> {
        if len == self.len() {
            return Ok(());
        }
        let message =
            format!("a slice of {len} elements does not fit an array of the shape {:?}", self.shape);
        Err(Error::new(ErrorKind::Shape, message))
    }
}

impl<T, const N: usize> Array<T, N> {
    /// `host` has an element for each index.
    pub(crate) fn on_host(shape: [usize; N], host: Vec<T>) -> Self {
        Self { device: Device::cpu(), shape, host, buffer: None }
    }
}

impl<T: Plain, const N: usize> Clone for Array<T, N> {
    /// Panics if the device fails, or has no room. See [`Array::try_clone`].
    #[track_caller]
    fn clone(&self) -> Self {
        match self.try_clone() {
            Ok(copy) => copy,
            Err(error) => panic!("cannot clone a device array: {error}"),
        }
    }
}

impl Erased<'_> {
    pub fn require_device(&self, device: &Device, what: impl fmt::Display) -> Result<(), Error> {
        if self.device == device {
            return Ok(());
        }
        let (own, wanted) = (self.device.name(), device.name());
        let message =
            format!("{what} is on another device ({own}, not this {wanted}); download it and upload it here");
        Err(Error::new(ErrorKind::WrongDevice, message))
    }
}

impl<T, const N: usize> fmt::Debug for Array<T, N> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Array")
            .field("device", &self.device)
            .field("shape", &self.shape)
            .finish_non_exhaustive()
    }
}
