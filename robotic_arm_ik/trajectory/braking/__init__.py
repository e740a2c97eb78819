"""Coming to rest within the limits."""
