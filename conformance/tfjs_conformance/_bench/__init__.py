"""The race of `tfjs-conformance bench`: what is timed, on whom, and how it is reported."""
