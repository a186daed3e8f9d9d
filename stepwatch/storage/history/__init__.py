"""Many runs at once: choosing some, listing them, and their figures."""
