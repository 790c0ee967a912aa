"""Graph models: TensorFlow graphs as tfjs-converter writes and runs them."""
