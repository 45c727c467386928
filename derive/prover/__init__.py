"""Search: a theorem from the kernel, or nothing."""
