//! From bytes to a command that can be started, or to the reason why they are none.

use wasmi::errors::ErrorKind;
use wasmi::{Config, CustomFuelCosts, Engine, ExternType, Module, Store};

use super::leash::Leash;
use super::limiter::Limiter;
use super::wasi::{self, Process};
use super::{Command, ENTRY_POINT, Guest};
use crate::domain::{Error, Result, text};

const MAGIC: &[u8] = b"\0asm";
/// The version and the layer that follow it in a component of WASI preview 2 or later.
const COMPONENT_HEADER: &[u8] = b"\0asm\x0d\x00\x01\x00";

/// These bound the interpreter's own stacks, which are on the heap.
const MAX_CALL_DEPTH: usize = 10_000;
const MAX_STACK_BYTES: usize = 16 << 20;

const BUILD_A_COMMAND: &str = "compile a program with a `main` for the target wasm32-wasip1";
const MAX_QUOTED_CHARS: usize = 120;

impl Command {
    /// None of the module's code is run.
    pub fn compile(bytes: &[u8]) -> Result<Self> {
        check_header(bytes)?;
        let module = Module::new(&engine(), bytes).map_err(|cause| {
            let cause = text::headline(&cause.to_string(), MAX_QUOTED_CHARS);
            Error::input(format!("it is not a module that can run here: {cause}"))
                .help("build it again, without SIMD, threads or exceptions")
        })?;
        check_exports(&module)
            .and_then(|()| check_imports(&module))
            .map_err(|cause| Error::input(cause).help(BUILD_A_COMMAND))?;
        Ok(Self { module })
    }
}

fn engine() -> Engine {
    let mut config = Config::default();
    config
        .consume_fuel(true)
        // A function is translated when it is first called, and that cannot pause for fuel.
        .fuel_cost(CustomFuelCosts {
            bytes_copied_per_fuel: 64,
            fuel_per_bytes_translated: 0,
            fuel_per_bytes_validated: 0,
        })
        // Nor can a start section, which no compiler gives a command.
        .allow_start_fn(false)
        .ignore_custom_sections(true)
        .set_max_recursion_depth(MAX_CALL_DEPTH)
        .set_max_stack_height(MAX_STACK_BYTES);
    Engine::new(&config)
}

fn check_header(bytes: &[u8]) -> Result<()> {
    if bytes.starts_with(COMPONENT_HEADER) {
        let cause = "it is a component, and only WASI preview 1 commands run here";
        return Err(Error::input(cause).help(BUILD_A_COMMAND));
    }
    if bytes.starts_with(MAGIC) {
        return Ok(());
    }
    Err(match text::decode(bytes) {
        Ok(text) if text.trim().is_empty() => Error::input("it is empty").help(BUILD_A_COMMAND),
        Ok(_) => Error::input("it is text, not a compiled module")
            .help("compile it, or type `script` for `wasm` if it is JavaScript"),
        Err(_) => Error::input("it is not WebAssembly").help(BUILD_A_COMMAND),
    })
}

fn check_exports(module: &Module) -> Result<(), String> {
    let is_a_command = match module.get_export(ENTRY_POINT) {
        Some(ExternType::Func(start)) => start.params().is_empty() && start.results().is_empty(),
        _ => false,
    };
    if !is_a_command {
        return Err(format!("it is no command: it has no `{ENTRY_POINT}()`"));
    }
    match module.get_export(wasi::MEMORY) {
        Some(ExternType::Memory(_)) => Ok(()),
        _ => Err(format!("it does not export its `{}`", wasi::MEMORY)),
    }
}

fn check_imports(module: &Module) -> Result<(), String> {
    for import in module.imports() {
        if !wasi::has(import.module(), import.name()) {
            let name = format!("{}::{}", import.module(), import.name());
            let name = text::headline(&name, MAX_QUOTED_CHARS);
            return Err(format!("it imports `{name}`, which is not WASI preview 1"));
        }
    }
    // The linker compares the types first, and then stops because it is granted no memory.
    let (leash, _hold) = Leash::new(Default::default());
    let guest = Guest {
        process: Process::new(Vec::new(), Vec::new(), Vec::new(), None, leash),
        limiter: Limiter::new(0),
    };
    let mut store = Store::new(module.engine(), guest);
    store.limiter(|guest| &mut guest.limiter);
    let linker = wasi::linker(module.engine()).map_err(|cause| cause.to_string())?;
    match linker.instantiate_and_start(&mut store, module) {
        Err(error) if is_about_an_import(&error) => {
            Err("it imports a function of WASI with the wrong type".to_owned())
        }
        _ => Ok(()),
    }
}

fn is_about_an_import(error: &wasmi::Error) -> bool {
    use wasmi::errors::InstantiationError::{FuncTypeMismatch, ImportTypeMismatch};

    matches!(
        error.kind(),
        ErrorKind::Linker(_)
            | ErrorKind::Instantiation(FuncTypeMismatch { .. } | ImportTypeMismatch { .. })
    )
}
