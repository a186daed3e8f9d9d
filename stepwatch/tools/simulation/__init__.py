"""Runs with planned mistakes and corrections, for any procedure: the thesis's PIE-V."""
