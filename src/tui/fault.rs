//! Turns a panic of the screen's own code into a value.
//!
//! A run may have cost hours and money, and is driven by this very process. A slip in some
//! pane's arithmetic must not take it down.

use std::cell::{Cell, RefCell};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};

thread_local! {
    static IS_CATCHING: Cell<bool> = const { Cell::new(false) };
    /// Only the panic hook is told where a panic happened, so it leaves its account here.
    static ACCOUNT: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// A panic that was caught.
pub struct ScreenFault {
    /// The panic's place and message, on one line.
    pub account: String,
}

/// Runs `work`, and logs and returns a panic in it.
///
/// Whatever `work` was changing may be left half changed. The caller has to put it aside or
/// reset it.
pub fn catch<T>(work: impl FnOnce() -> T) -> Result<T, ScreenFault> {
    let was_catching = IS_CATCHING.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CATCHING.set(was_catching);

    result.map_err(|_| {
        let account = ACCOUNT.take().unwrap_or_else(|| "panicked".to_owned());
        log::error!("the screen {account}");
        ScreenFault { account }
    })
}

/// For the panic hook. If [`catch`] is going to catch this panic, keeps its account and says so.
pub fn claim(panic: &PanicHookInfo) -> bool {
    // A program that uses the library may be built to abort, and then nothing is ever caught.
    let will_be_caught = cfg!(panic = "unwind") && IS_CATCHING.get();
    if will_be_caught {
        ACCOUNT.set(Some(panic.to_string().replace('\n', " ")));
    }
    will_be_caught
}

/// Lets a test of the real binary make drawing panic, for as long as the file exists that
/// `SPINLOOP_TEST_DRAWING_FAULT` names. Release builds do not contain it.
#[cfg(debug_assertions)]
pub fn provoke_if_asked() {
    if let Some(file) = crate::host::var("SPINLOOP_TEST_DRAWING_FAULT") {
        let is_asked = std::path::Path::new(&file).exists();
        assert!(!is_asked, "a test asked for this fault");
    }
}
