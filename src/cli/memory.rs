//! The program's allocator. It turns running out of memory, which would abort, into an error message and exit code 2,
//! and asks for huge pages under large blocks. Zeroed ones get none, since they may be written only here and there.

use super::outcome::Outcome;
use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

#[global_allocator]
static ALLOCATOR: Reporting = Reporting;

struct Reporting;

fn or_exit(memory: *mut u8, bytes: usize) -> *mut u8 {
    if memory.is_null() {
        // Straight to stderr, since nothing here may allocate.
        let _ = writeln!(std::io::stderr(), "error: out of memory: {bytes} more bytes are over this machine's limit");
        std::process::exit(Outcome::Failed as i32);
    }
    memory
}

/// A fault on each small page would be a fifth of the time that a large scene takes to load.
#[inline]
fn on_huge_pages(memory: *mut u8, _bytes: usize) -> *mut u8 {
    #[cfg(target_os = "linux")]
    if _bytes >= 8 << 20 {
        // The whole mapping must be advised, or it would be split, and could no longer grow without a copy.
        let before = memory.addr() % 4096;
        // SAFETY: this advice changes no contents, and the call fails harmlessly on a range that it cannot take.
        unsafe { libc::madvise(memory.wrapping_sub(before).cast(), before + _bytes, libc::MADV_HUGEPAGE) };
    }
    memory
}

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Reporting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        // SAFETY: here and below, the caller keeps the same contract with us.
        on_huge_pages(or_exit(unsafe { System.alloc(layout) }, layout.size()), layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        // SAFETY: as above.
        or_exit(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, memory: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        // SAFETY: as above.
        on_huge_pages(or_exit(unsafe { System.realloc(memory, layout, size) }, size), size)
    }

    unsafe fn dealloc(&self, memory: *mut u8, layout: Layout) {
        // SAFETY: as above.
        unsafe { System.dealloc(memory, layout) }
    }
}
