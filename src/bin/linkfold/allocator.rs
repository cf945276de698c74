//! The allocator, and what a limit on memory asks of it.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// Under a limit below this, what the allocator holds back is a large share of it.
const SMALL_LIMIT: u64 = 2 << 30;

/// The allocator keeps freed memory for a second, and takes new memory in huge pages. Doing without costs some time.
pub fn respect(limit: Option<u64>) {
    if limit.is_some_and(|limit| limit < SMALL_LIMIT) {
        mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
        #[cfg(target_os = "linux")]
        let _ = rustix::thread::disable_transparent_huge_pages(true);
    }
}
