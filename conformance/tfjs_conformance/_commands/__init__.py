"""One module for each subcommand. They import what is slow only when they run."""
