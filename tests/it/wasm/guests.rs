//! Small WASI commands, which need no compiler.
//!
//! Each has one I/O vector at address 0, a count at 8, a descriptor at 12, and its data from 1024.

/// What follows a module's first act.
pub const EXIT_1: &str = "(call $exit (i32.const 1))";
pub const SPIN: &str = "(loop $again (br $again))";
pub const TRAP: &str = "unreachable";
pub const HOARD: &str = "(loop $again (drop (memory.grow (i32.const 16))) (br $again))";

const DATA: usize = 1024;
const STDOUT: &str = "(i32.const 1)";
const STDERR: &str = "(i32.const 2)";
const OPENED: &str = "(i32.load (i32.const 12))";
const WORKDIR: &str = "(i32.const 3)";

pub fn command(data: &str, body: &str) -> Vec<u8> {
    let escaped: String = data.bytes().map(|byte| format!("\\{byte:02x}")).collect();
    let source = format!(
        r#"(module
            (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
            (import "wasi_snapshot_preview1" "fd_read"
                (func $read (param i32 i32 i32 i32) (result i32)))
            (import "wasi_snapshot_preview1" "fd_write"
                (func $write (param i32 i32 i32 i32) (result i32)))
            (import "wasi_snapshot_preview1" "path_open"
                (func $open (param i32 i32 i32 i32 i32 i64 i64 i32 i32) (result i32)))
            (import "wasi_snapshot_preview1" "path_unlink_file"
                (func $unlink (param i32 i32 i32) (result i32)))
            (import "wasi_snapshot_preview1" "path_rename"
                (func $rename (param i32 i32 i32 i32 i32 i32) (result i32)))
            (memory (export "memory") 1)
            (data (i32.const {DATA}) "{escaped}")
            (func $or_exit (param $errno i32)
                (if (local.get $errno) (then (call $exit (local.get $errno)))))
            (func $aim (param $address i32) (param $length i32)
                (i32.store (i32.const 0) (local.get $address))
                (i32.store (i32.const 4) (local.get $length)))
            (func $put (param $fd i32) (param $address i32) (param $length i32)
                (call $aim (local.get $address) (local.get $length))
                (call $or_exit
                    (call $write (local.get $fd) (i32.const 0) (i32.const 1) (i32.const 8))))
            (func $show (param $fd i32)
                (call $aim (i32.const 8192) (i32.const 8192))
                (call $or_exit
                    (call $read (local.get $fd) (i32.const 0) (i32.const 1) (i32.const 8)))
                (call $put {STDOUT} (i32.const 8192) (i32.load (i32.const 8))))
            (func (export "_start") {body}))"#
    );
    wat::parse_str(source).unwrap()
}

/// The address and the length of a text that lies `offset` bytes into the data.
fn span(offset: usize, text: &str) -> String {
    format!("(i32.const {}) (i32.const {})", DATA + offset, text.len())
}

/// Opens the path at the start of the data.
fn open(path: &str, how: u32, rights: u64) -> String {
    let path = span(0, path);
    format!(
        "(call $or_exit (call $open {WORKDIR} (i32.const 1) {path} (i32.const {how})
            (i64.const {rights}) (i64.const 0) (i32.const 0) (i32.const 12)))"
    )
}

pub fn printing(text: &str, then: &str) -> Vec<u8> {
    command(
        text,
        &format!("(call $put {STDOUT} {}) {then}", span(0, text)),
    )
}

/// Says this on standard error, and exits with 1.
pub fn complaining(text: &str) -> Vec<u8> {
    command(
        text,
        &format!("(call $put {STDERR} {}) {EXIT_1}", span(0, text)),
    )
}

/// Prints its standard input.
pub fn echoing() -> Vec<u8> {
    command("", "(call $show (i32.const 0))")
}

/// Prints a file. Like those below, it exits with the number of the first error.
pub fn reading(path: &str) -> Vec<u8> {
    command(path, &format!("{} (call $show {OPENED})", open(path, 0, 0)))
}

/// Opens a file again and again, and never closes it.
pub fn leaking(path: &str) -> Vec<u8> {
    let open = open(path, 0, 0);
    command(path, &format!("(loop $again {open} (br $again))"))
}

pub fn writing(path: &str, text: &str, then: &str) -> Vec<u8> {
    const CREATE_OR_TRUNCATE: u32 = 0b1001;
    const RIGHT_TO_WRITE: u64 = 1 << 6;

    let open = open(path, CREATE_OR_TRUNCATE, RIGHT_TO_WRITE);
    let put = format!("(call $put {OPENED} {})", span(path.len(), text));
    command(&format!("{path}{text}"), &format!("{open} {put} {then}"))
}

pub fn removing(path: &str) -> Vec<u8> {
    let unlink = format!("(call $unlink {WORKDIR} {})", span(0, path));
    command(path, &format!("(call $or_exit {unlink})"))
}

pub fn moving(from: &str, to: &str) -> Vec<u8> {
    let old_name = span(0, from);
    let new_name = span(from.len(), to);
    let rename = format!("(call $rename {WORKDIR} {old_name} {WORKDIR} {new_name})");
    command(&format!("{from}{to}"), &format!("(call $or_exit {rename})"))
}
