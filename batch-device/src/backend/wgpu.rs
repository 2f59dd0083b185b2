//! Metal, Vulkan and DX12, through wgpu.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, OnceLock, mpsc};

use batch_runtime::{Error, ErrorKind};
use pollster::block_on;
use wgpu::{Buffer, BufferUsages, DeviceType, ErrorFilter};

use super::{Backend, Candidate, Dispatch, Handle, Language, Properties, REDUCTION_GROUPS, Source, own};
use crate::cache::lock;
use crate::site::panic_message;

/// One chunk of a transfer.
const MAX_KEPT_STAGING: u64 = crate::transfer::CHUNK_BYTES as u64;

struct Wgpu {
    properties: Properties,
    device: wgpu::Device,
    queue: wgpu::Queue,
    /// Why the device was lost. wgpu then ignores commands, which must not look like success.
    lost: Arc<OnceLock<String>>,
    /// What the last download came through.
    staging: Mutex<Option<Buffer>>,
}

struct Pipeline {
    pipeline: wgpu::ComputePipeline,
    layout: wgpu::BindGroupLayout,
    /// The buffer of parameters, and what it holds.
    params: Mutex<Option<(Buffer, Vec<u8>)>>,
}

pub fn candidates() -> Result<Vec<Candidate>, Error> {
    let mut adapters = Vec::new();
    // wgpu panics on a platform for which it has no back end.
    if !wgpu::Instance::enabled_backend_features().is_empty() {
        let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
        descriptor.flags = wgpu::InstanceFlags::empty();
        adapters =
            block_on(wgpu::Instance::new(descriptor.with_env()).enumerate_adapters(wgpu::Backends::all()));
    }
    if adapters.is_empty() {
        return Err(Error::new(ErrorKind::NoDevice, "no Metal, Vulkan or DX12 driver offers a device"));
    }
    let candidate = |adapter: wgpu::Adapter| Candidate {
        name: name(&adapter.get_info()),
        rank: match adapter.get_info().device_type {
            DeviceType::DiscreteGpu => 1,
            DeviceType::IntegratedGpu => 2,
            DeviceType::VirtualGpu | DeviceType::Other => 3,
            DeviceType::Cpu => 4,
        },
        open: Box::new(move || Ok(Box::new(Wgpu::open(&adapter)?))),
    };
    Ok(adapters.into_iter().map(candidate).collect())
}

fn name(info: &wgpu::AdapterInfo) -> String {
    format!("{} on {:?}", info.name, info.backend)
}

fn driver_error(error: impl std::fmt::Display) -> Error {
    Error::new(ErrorKind::Driver, format!("the GPU's driver failed: {error}"))
}

impl Wgpu {
    fn open(adapter: &wgpu::Adapter) -> Result<Self, Error> {
        let (info, limits) = (adapter.get_info(), adapter.limits());
        let f64_feature = adapter.features() & wgpu::Features::SHADER_F64;
        let descriptor = wgpu::DeviceDescriptor {
            required_features: f64_feature,
            required_limits: limits.clone(),
            ..Default::default()
        };
        let (device, queue) = block_on(adapter.request_device(&descriptor)).map_err(driver_error)?;
        let lost = Arc::new(OnceLock::new());
        let (on_loss, on_error) = (Arc::clone(&lost), Arc::clone(&lost));
        device.set_device_lost_callback(move |_, message| drop(on_loss.set(message)));
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| drop(on_error.set(error.to_string()))));
        // On Metal the buffer of parameters takes one of the same slots.
        let slots = limits.max_buffers_and_acceleration_structures_per_shader_stage.saturating_sub(1);
        let properties = Properties {
            name: name(&info),
            language: Language::Wgsl,
            supports_f64: !f64_feature.is_empty(),
            max_buffer_bytes: limits.max_buffer_size.min(limits.max_storage_buffer_binding_size),
            max_buffers: limits.max_storage_buffers_per_shader_stage.min(slots) as usize,
            max_param_bytes: limits.max_uniform_buffer_binding_size as usize,
            max_group_bytes: limits.max_compute_workgroup_storage_size as usize,
            max_groups: [limits.max_compute_workgroups_per_dimension; 3],
            // Software has few cores, and pays dearly for a group's barriers.
            reduction_groups: if info.device_type == DeviceType::Cpu { 256 } else { REDUCTION_GROUPS },
            cuts_loops_short: info.name.contains("llvmpipe"),
        };
        Ok(Self { properties, device, queue, lost, staging: Mutex::default() })
    }

    /// Turns what wgpu would report later, or panic with, into an `Err`.
    fn scoped<T>(&self, action: impl FnOnce() -> T) -> Result<T, Error> {
        let filters = [ErrorFilter::Validation, ErrorFilter::Internal, ErrorFilter::OutOfMemory];
        let scopes = filters.map(|filter| self.device.push_error_scope(filter));
        // On a lost device `poll` panics.
        let result = catch_unwind(AssertUnwindSafe(action));
        let errors: Vec<_> = scopes.into_iter().rev().filter_map(|scope| block_on(scope.pop())).collect();
        match (errors.first(), self.lost.get()) {
            (Some(wgpu::Error::OutOfMemory { .. }), _) => {
                Err(Error::new(ErrorKind::OutOfMemory, format!("{} is out of memory", self.properties.name)))
            }
            (_, Some(reason)) => Err(driver_error(reason)),
            (Some(error), None) => Err(driver_error(error)),
            (None, None) => result.map_err(|payload| driver_error(panic_message(&*payload))),
        }
    }

    fn buffer(&self, len: usize, usage: BufferUsages) -> Buffer {
        let size = len as u64;
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    fn module(&self, text: &str) -> Result<wgpu::ShaderModule, Error> {
        let (source, mut messages) = (wgpu::ShaderSource::Wgsl(text.into()), String::new());
        let module = self.scoped(|| {
            let module =
                self.device.create_shader_module(wgpu::ShaderModuleDescriptor { label: None, source });
            messages.extend(
                block_on(module.get_compilation_info()).messages.into_iter().map(|each| each.message),
            );
            module
        });
        module.map_err(|error| Error::new(error.kind(), format!("{error}{messages}")))
    }

    fn submit(&self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        let mut encoder = self.device.create_command_encoder(&Default::default());
        record(&mut encoder);
        self.queue.submit([encoder.finish()]);
    }
}

impl Backend for Wgpu {
    fn properties(&self) -> &Properties {
        &self.properties
    }

    fn allocate(&self, len: usize) -> Result<Handle, Error> {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        Ok(Box::new(self.scoped(|| self.buffer(len, usage))?))
    }

    fn write(&self, buffer: &Handle, offset: usize, bytes: &[u8]) -> Result<(), Error> {
        self.scoped(|| {
            self.queue.write_buffer(own(buffer), offset as u64, bytes);
            self.queue.submit([]);
        })
    }

    fn read(&self, buffer: &Handle, offset: usize, bytes: &mut [u8]) -> Result<(), Error> {
        let (len, usage) = (bytes.len() as u64, BufferUsages::MAP_READ | BufferUsages::COPY_DST);
        let kept = lock(&self.staging).take().filter(|kept| kept.size() >= len);
        let staging = kept.map_or_else(|| self.scoped(|| self.buffer(bytes.len(), usage)), Ok)?;
        let (sender, mapped) = mpsc::channel();
        self.scoped(|| {
            self.submit(|encoder| {
                encoder.copy_buffer_to_buffer(own(buffer), offset as u64, &staging, 0, len)
            });
            staging.map_async(wgpu::MapMode::Read, ..len, move |outcome| drop(sender.send(outcome)));
        })?;
        self.synchronize()?;
        mapped.recv().map_err(driver_error)?.map_err(driver_error)?;
        bytes.copy_from_slice(&staging.get_mapped_range(..len).map_err(driver_error)?);
        self.scoped(|| staging.unmap())?;
        if len <= MAX_KEPT_STAGING {
            *lock(&self.staging) = Some(staging);
        }
        Ok(())
    }

    fn copy(&self, from: &Handle, to: &Handle, len: usize) -> Result<(), Error> {
        self.scoped(|| {
            self.submit(|encoder| encoder.copy_buffer_to_buffer(own(from), 0, own(to), 0, len as u64))
        })
    }

    fn compile(&self, source: &Source) -> Result<Handle, Error> {
        let storage =
            source.buffers.iter().map(|&written| wgpu::BufferBindingType::Storage { read_only: !written });
        let entry = |(ty, binding)| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer { ty, has_dynamic_offset: false, min_binding_size: None },
            count: None,
        };
        let entries: Vec<_> =
            [wgpu::BufferBindingType::Uniform].into_iter().chain(storage).zip(0..).map(entry).collect();
        let device = &self.device;
        let module = self.module(&source.text)?;
        self.scoped(|| -> Handle {
            let layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            });
            let groups =
                wgpu::PipelineLayoutDescriptor { bind_group_layouts: &[Some(&layout)], ..Default::default() };
            let pipeline = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: None,
                layout: Some(&device.create_pipeline_layout(&groups)),
                module: &module,
                entry_point: Some("run"),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: false,
                    ..Default::default()
                },
                cache: None,
            });
            Box::new(Pipeline { pipeline, layout, params: Mutex::default() })
        })
    }

    fn dispatch(&self, dispatch: &Dispatch) -> Result<(), Error> {
        let Pipeline { pipeline, layout, params } = own(dispatch.kernel);
        // Locked until the dispatch is queued, and left empty if that fails.
        let mut kept = lock(params);
        let params = self.scoped(|| {
            let (params, mut held) = kept.take().unwrap_or_else(|| {
                let len = dispatch.params.len().next_multiple_of(16);
                (self.buffer(len, BufferUsages::UNIFORM | BufferUsages::COPY_DST), Vec::new())
            });
            if held != dispatch.params {
                self.queue.write_buffer(&params, 0, dispatch.params);
                dispatch.params.clone_into(&mut held);
            }
            let buffers = [&params].into_iter().chain(dispatch.buffers.iter().map(|buffer| own(buffer)));
            let entry = |(buffer, binding)| wgpu::BindGroupEntry {
                binding,
                resource: Buffer::as_entire_binding(buffer),
            };
            let entries: Vec<_> = buffers.zip(0..).map(entry).collect();
            let bindings = self.device.create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout,
                entries: &entries,
            });
            self.submit(|encoder| {
                let ([x, y, z], mut pass) =
                    (dispatch.groups, encoder.begin_compute_pass(&Default::default()));
                pass.set_pipeline(pipeline);
                pass.set_bind_group(0, &bindings, &[]);
                pass.dispatch_workgroups(x, y, z);
            });
            (params, held)
        })?;
        *kept = Some(params);
        Ok(())
    }

    fn synchronize(&self) -> Result<(), Error> {
        self.scoped(|| self.device.poll(wgpu::PollType::wait_indefinitely()))?.map(drop).map_err(driver_error)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_lost_device_and_a_panic_of_wgpu_are_errors() {
        let instance = wgpu::Instance::new(wgpu::InstanceDescriptor::new_without_display_handle());
        let gpu = Wgpu::open(&block_on(instance.request_adapter(&Default::default())).unwrap()).unwrap();
        let error = gpu.scoped(|| panic!("Error in Device::poll")).unwrap_err();
        assert_eq!(error, driver_error("Error in Device::poll"));

        let buffer = gpu.allocate(4).unwrap();
        gpu.device.destroy();
        for outcome in [gpu.synchronize(), gpu.read(&buffer, 0, &mut [0; 4]), gpu.write(&buffer, 0, &[0; 4])]
        {
            assert_eq!(outcome.unwrap_err().kind(), ErrorKind::Driver);
        }
    }
}
