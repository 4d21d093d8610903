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

fn main() -> ExitCode {
    skill_guardian::run()
}
