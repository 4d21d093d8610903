use std::process::ExitCode;

// A large scan makes millions of small allocations, many of them freed on another thread.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The first allocation would reserve 1 GiB, which under `ulimit -v` can leave no room for threads and plugins.
/// It comes before `main`, so this must too.
#[cfg(target_os = "linux")]
#[used]
#[unsafe(link_section = ".init_array")]
static RESERVE_IN_SMALL_STEPS: extern "C" fn() = {
    extern "C" fn set() {
        const KIB: std::ffi::c_long = 64 << 10;
        mimalloc::option_set(mimalloc::sys::mi_option_arena_reserve, KIB);
    }
    set
};

#[cfg(not(windows))]
fn main() -> ExitCode {
    skill_guardian::run()
}

/// Windows gives the main thread 1 MiB of stack, too little for a plugin's stack on top of ours.
#[cfg(windows)]
fn main() -> ExitCode {
    const STACK_BYTES: usize = 8 << 20;
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES);
    match thread
        .spawn(skill_guardian::run)
        .map(|thread| thread.join())
    {
        Ok(Ok(status)) => status,
        Ok(Err(panic)) => std::panic::resume_unwind(panic),
        Err(_) => skill_guardian::run(),
    }
}
