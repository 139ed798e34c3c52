"""The bundled agents. They use the public API and nothing else."""
