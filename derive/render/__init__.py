"""Reports, exports and plots."""
