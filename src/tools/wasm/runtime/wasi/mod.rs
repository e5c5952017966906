//! WASI preview 1: all that a module can ask of the world.
//!
//! It is served from memory and from the [overlay](super::overlay), not passed on to the system.
//! The table below is therefore the whole of a module's rights. A call that is not served can still
//! be imported, because standard libraries import many that a program never makes.

mod abi;
mod descriptors;
mod memory;
mod paths;
mod process;
mod streams;
mod system;

use wasmi::{Caller, Engine, Extern, Linker};

pub use process::Process;

use super::Guest;
use super::overlay::Denial;
use crate::tools::wasm::job::Fault;
use abi::Errno;
use memory::Memory;

const NAMESPACE: &str = "wasi_snapshot_preview1";
/// The export through which a module and the host exchange data.
pub const MEMORY: &str = "memory";

/// One call of a module to the host. Each function of WASI is a method of this.
struct Syscall<'call> {
    memory: Memory<'call>,
    process: &'call mut Process,
}

/// Why a call did not succeed.
enum Stop {
    /// The module is told this, and goes on.
    Errno(Errno),
    Denied(Denial),
    Fault(Fault),
}

type Served<T = ()> = Result<T, Stop>;

/// Defines `NAMES` and `linker` from the functions that are served, and those with a fixed answer.
macro_rules! wasi {
    (
        served { $($served:ident($($argument:ident: $type:ty),*);)* }
        fixed { $($fixed:ident($($ignored:ty),*) => $errno:ident;)* }
    ) => {
        const NAMES: &[&str] = &[$(stringify!($served),)* $(stringify!($fixed),)*];

        pub(super) fn linker(engine: &Engine) -> Result<Linker<Guest>, wasmi::Error> {
            let mut linker = Linker::new(engine);
            $(linker.func_wrap(
                NAMESPACE,
                stringify!($served),
                |caller: Caller<'_, Guest>, $($argument: $type),*| {
                    serve(caller, |syscall| syscall.$served($($argument),*))
                },
            )?;)*
            $(linker.func_wrap(
                NAMESPACE,
                stringify!($fixed),
                |$(_: $ignored),*| Errno::$errno as u32,
            )?;)*
            linker.func_wrap(NAMESPACE, EXIT, exit)?;
            Ok(linker)
        }
    };
}

wasi! {
    served {
        args_get(pointers: u32, strings: u32);
        args_sizes_get(count: u32, size: u32);
        environ_sizes_get(count: u32, size: u32);
        clock_res_get(clock: u32, result: u32);
        clock_time_get(clock: u32, precision: u64, result: u32);
        poll_oneoff(subscriptions: u32, events: u32, count: u32, result: u32);
        random_get(buffer: u32, length: u32);

        fd_close(fd: u32);
        fd_fdstat_get(fd: u32, result: u32);
        fd_fdstat_set_flags(fd: u32, flags: u32);
        fd_filestat_get(fd: u32, result: u32);
        fd_filestat_set_size(fd: u32, size: u64);
        fd_pread(fd: u32, vectors: u32, count: u32, offset: u64, result: u32);
        fd_prestat_dir_name(fd: u32, buffer: u32, length: u32);
        fd_prestat_get(fd: u32, result: u32);
        fd_pwrite(fd: u32, vectors: u32, count: u32, offset: u64, result: u32);
        fd_read(fd: u32, vectors: u32, count: u32, result: u32);
        fd_readdir(fd: u32, buffer: u32, length: u32, cookie: u64, result: u32);
        fd_seek(fd: u32, offset: i64, whence: u32, result: u32);
        fd_tell(fd: u32, result: u32);
        fd_write(fd: u32, vectors: u32, count: u32, result: u32);

        path_create_directory(fd: u32, path: u32, length: u32);
        path_filestat_get(fd: u32, lookup: u32, path: u32, length: u32, result: u32);
        path_open(
            fd: u32, lookup: u32, path: u32, length: u32, how: u32,
            rights: u64, inherited: u64, flags: u32, result: u32
        );
        path_remove_directory(fd: u32, path: u32, length: u32);
        path_rename(fd: u32, path: u32, length: u32, to_fd: u32, to_path: u32, to_length: u32);
        path_unlink_file(fd: u32, path: u32, length: u32);
    }
    fixed {
        // There is nothing to do: the environment is empty, and no file is on a disk yet.
        environ_get(u32, u32) => Success;
        fd_advise(u32, u64, u64, u32) => Success;
        fd_datasync(u32) => Success;
        fd_sync(u32) => Success;
        sched_yield() => Success;

        // We follow links ourselves, and where one leads is not the module's to know.
        path_readlink(u32, u32, u32, u32, u32, u32) => Invalid;

        fd_allocate(u32, u64, u64) => NotSupported;
        fd_fdstat_set_rights(u32, u64, u64) => NotSupported;
        fd_filestat_set_times(u32, u64, u64, u32) => NotSupported;
        fd_renumber(u32, u32) => NotSupported;
        path_filestat_set_times(u32, u32, u32, u32, u64, u64, u32) => NotSupported;
        path_link(u32, u32, u32, u32, u32, u32, u32) => NotSupported;
        path_symlink(u32, u32, u32, u32, u32) => NotSupported;
        proc_raise(u32) => NotSupported;
        sock_accept(u32, u32, u32) => NotSupported;
        sock_recv(u32, u32, u32, u32, u32, u32) => NotSupported;
        sock_send(u32, u32, u32, u32, u32) => NotSupported;
        sock_shutdown(u32, u32) => NotSupported;
    }
}

/// The one function that has no result.
const EXIT: &str = "proc_exit";

fn exit(status: i32) -> Result<(), wasmi::Error> {
    Err(wasmi::Error::i32_exit(status))
}

/// Whether a module may import this.
pub fn has(namespace: &str, name: &str) -> bool {
    namespace == NAMESPACE && (name == EXIT || NAMES.contains(&name))
}

/// Gives the module its error number, or stops it.
fn serve(
    mut caller: Caller<'_, Guest>,
    function: impl FnOnce(&mut Syscall) -> Served,
) -> Result<u32, wasmi::Error> {
    let Some(Extern::Memory(memory)) = caller.get_export(MEMORY) else {
        return Ok(Errno::BadAddress as u32);
    };
    let (bytes, guest) = memory.data_and_store_mut(&mut caller);
    // A call costs the module next to no fuel, however long it takes us.
    guest.process.leash.check().map_err(wasmi::Error::host)?;
    let mut syscall = Syscall {
        memory: Memory::new(bytes),
        process: &mut guest.process,
    };
    let errno = match function(&mut syscall) {
        Ok(()) => Errno::Success,
        Err(Stop::Errno(errno)) => errno,
        Err(Stop::Denied(Denial::Io(kind))) => kind.into(),
        Err(Stop::Denied(Denial::Refused(why))) => {
            guest.process.refusal = Some(why);
            Errno::Access
        }
        Err(Stop::Denied(Denial::Excess(deed))) => {
            return Err(wasmi::Error::host(Fault::Excess(deed)));
        }
        Err(Stop::Fault(fault)) => return Err(wasmi::Error::host(fault)),
    };
    Ok(errno as u32)
}

impl From<Errno> for Stop {
    fn from(errno: Errno) -> Self {
        Self::Errno(errno)
    }
}

impl From<Denial> for Stop {
    fn from(denial: Denial) -> Self {
        Self::Denied(denial)
    }
}

impl From<std::io::Error> for Stop {
    fn from(error: std::io::Error) -> Self {
        Self::Errno(error.kind().into())
    }
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}
