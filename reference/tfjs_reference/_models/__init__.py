"""Reading model files and running the models in them, for both packages."""
