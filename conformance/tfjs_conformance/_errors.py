class ConformanceError(ValueError):
    """A case file, an option or a side cannot be used. The message says why."""
