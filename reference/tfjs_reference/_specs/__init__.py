"""One frozen record for each kernel, by family. A docstring lists the inputs."""
