"""What is done with a finished posterior: checking, extending and saving it."""
