"""What the analytic and the numerical kernels share: the problem, its errors and its answers."""
