//! Small modules that misbehave, one way each. What a module can do to files is tested on the
//! overlay, and whole runs through the binary.

use std::time::Duration;

use super::*;

const PAGES_IN_A_MIB: u64 = 16;
const NO_LIMIT: Duration = Duration::MAX;
const MOMENT: Duration = Duration::from_millis(20);

const SPIN: &str = "(loop $again (br $again))";

/// A command with this body, which can call a few functions of WASI.
fn command(body: &str) -> Command {
    let source = format!(
        r#"(module
            (import "wasi_snapshot_preview1" "proc_exit" (func $exit (param i32)))
            (import "wasi_snapshot_preview1" "fd_write"
                (func $write (param i32 i32 i32 i32) (result i32)))
            (import "wasi_snapshot_preview1" "poll_oneoff"
                (func $poll (param i32 i32 i32 i32) (result i32)))
            (import "wasi_snapshot_preview1" "random_get"
                (func $random (param i32 i32) (result i32)))
            (import "wasi_snapshot_preview1" "environ_sizes_get"
                (func $environment (param i32 i32) (result i32)))
            (import "wasi_snapshot_preview1" "sock_accept"
                (func $accept (param i32 i32 i32) (result i32)))
            (memory (export "memory") 1)
            (table 0 funcref)
            (func $start (export "_start") {body}))"#
    );
    Command::compile(&wat::parse_str(source).unwrap()).unwrap()
}

fn run_on(leash: Leash, memory_mib: u64, body: &str) -> Result<Exited, Failure> {
    let guest = Guest {
        process: Process::new(Vec::new(), Vec::new(), Vec::new(), None, leash),
        limiter: Limiter::new(memory_mib),
    };
    run_guest(&command(body).module, guest)
}

/// Its status or its fault, with 4 MiB of memory.
fn ending_within(time_limit: Duration, body: &str) -> Result<u32, Fault> {
    let (leash, _hold) = Leash::new(time_limit);
    let ended = run_on(leash, 4, body);
    ended.map(|it| it.status).map_err(|it| it.fault)
}

fn ending(body: &str) -> Result<u32, Fault> {
    ending_within(NO_LIMIT, body)
}

/// Waits on the monotonic clock, and exits with the number of events.
fn sleep(nanoseconds: u64) -> String {
    format!(
        "(i32.store (i32.const 16) (i32.const 1))
         (i64.store (i32.const 24) (i64.const {nanoseconds}))
         (drop (call $poll (i32.const 0) (i32.const 64) (i32.const 1) (i32.const 128)))
         (call $exit (i32.load (i32.const 128)))"
    )
}

#[test]
fn a_module_ends_by_returning_or_with_its_own_status() {
    assert_eq!(ending(""), Ok(0));
    assert_eq!(ending("(call $exit (i32.const 7)) unreachable"), Ok(7));
}

#[test]
fn a_spinning_module_times_out() {
    assert_eq!(ending_within(MOMENT, SPIN), Err(Fault::TimedOut(MOMENT)));
}

#[test]
fn work_of_many_slices_is_finished() {
    let count_down = format!(
        "(local $left i32)
         (local.set $left (i32.const {FUEL_SLICE}))
         (loop $again
            (br_if $again (local.tee $left (i32.sub (local.get $left) (i32.const 1)))))"
    );

    assert_eq!(ending(&count_down), Ok(0));
}

#[test]
fn one_instruction_may_cost_more_than_a_slice() {
    let fill = "(drop (memory.grow (i32.const 3200)))
                (memory.fill (i32.const 0) (i32.const 1) (i32.const 200000000))
                (call $exit (i32.load8_u (i32.const 199999999)))";
    let (leash, _hold) = Leash::new(NO_LIMIT);

    assert_eq!(run_on(leash, 256, fill).unwrap().status, 1);
}

#[test]
fn a_sleeping_module_times_out_although_it_burns_no_fuel() {
    let ended = ending_within(MOMENT, &sleep(u64::MAX));

    assert_eq!(ended, Err(Fault::TimedOut(MOMENT)));
}

#[test]
fn a_short_sleep_ends_with_its_event() {
    assert_eq!(ending(&sleep(1000)), Ok(1));
}

#[test]
fn a_module_that_keeps_the_host_busy_times_out() {
    let body = "(loop $again (drop (call $random (i32.const 0) (i32.const 65536))) (br $again))";

    assert_eq!(ending_within(MOMENT, body), Err(Fault::TimedOut(MOMENT)));
}

#[test]
fn a_module_that_nobody_awaits_is_ended() {
    let (leash, hold) = Leash::new(NO_LIMIT);
    let spinner = thread::spawn(move || run_on(leash, 4, SPIN).unwrap_err().fault);

    drop(hold);

    assert_eq!(spinner.join().unwrap(), Fault::Abandoned);
}

#[test]
fn memory_may_grow_to_the_cap_and_no_further() {
    let grow_to = |pages: u64| format!("(drop (memory.grow (i32.const {})))", pages - 1);

    assert_eq!(ending(&grow_to(4 * PAGES_IN_A_MIB)), Ok(0));
    assert_eq!(
        ending(&grow_to(4 * PAGES_IN_A_MIB + 1)),
        Err(Fault::OutOfMemory { mib: 4 })
    );
}

#[test]
fn a_first_memory_above_the_cap_is_out_of_memory_too() {
    let (leash, _hold) = Leash::new(NO_LIMIT);

    let fault = run_on(leash, 0, "").unwrap_err().fault;

    assert_eq!(fault, Fault::OutOfMemory { mib: 0 });
}

#[test]
fn a_table_has_a_cap_too() {
    let grow_by =
        |entries: u32| format!("(drop (table.grow (ref.null func) (i32.const {entries})))");

    assert_eq!(ending(&grow_by(1000)), Ok(0));
    assert!(matches!(ending(&grow_by(1 << 20)), Err(Fault::Excess(_))));
}

#[test]
fn endless_recursion_overflows_the_module_s_stack_and_not_ours() {
    assert_eq!(ending("(call $start)"), Err(Fault::StackOverflow));
}

#[test]
fn a_trap_is_a_crash() {
    assert!(matches!(ending("unreachable"), Err(Fault::Trapped(_))));
}

#[test]
fn endless_output_ends_the_module_and_what_came_first_is_kept() {
    let body = "(i32.store (i32.const 4) (i32.const 65536))
                (loop $again
                    (drop (call $write (i32.const 1) (i32.const 0) (i32.const 1) (i32.const 8)))
                    (br $again))";
    let (leash, _hold) = Leash::new(NO_LIMIT);

    let failure = run_on(leash, 4, body).unwrap_err();

    assert!(matches!(failure.fault, Fault::Excess(_)));
    assert_eq!(failure.printed.stdout.len(), 4 << 20);
}

#[test]
fn a_bad_address_or_count_is_an_error_number_for_the_module() {
    const BAD_ADDRESS: u32 = 21;
    const INVALID: u32 = 28;
    let answer = |function: &str, arguments: &[i32]| {
        let arguments = arguments.iter().map(|it| format!("(i32.const {it})"));
        let arguments: String = arguments.collect();
        ending(&format!("(call $exit (call {function} {arguments}))"))
    };

    assert_eq!(answer("$random", &[65535, 1]), Ok(0));
    assert_eq!(answer("$random", &[65535, 2]), Ok(BAD_ADDRESS));
    assert_eq!(answer("$random", &[-1, -1]), Ok(BAD_ADDRESS));
    assert_eq!(answer("$write", &[1, -8, 1, 0]), Ok(BAD_ADDRESS));
    assert_eq!(answer("$write", &[1, 0, -1, 0]), Ok(INVALID));
    assert_eq!(answer("$poll", &[0, 0, -1, 0]), Ok(INVALID));
}

#[test]
fn there_is_no_environment_and_no_socket() {
    const NOT_SUPPORTED: u32 = 58;
    let count_variables = "(i32.store (i32.const 0) (i32.const 9))
                           (drop (call $environment (i32.const 0) (i32.const 4)))
                           (call $exit (i32.load (i32.const 0)))";
    let accept = "(call $exit (call $accept (i32.const 3) (i32.const 0) (i32.const 0)))";

    assert_eq!(ending(count_variables), Ok(0));
    assert_eq!(ending(accept), Ok(NOT_SUPPORTED));
}
