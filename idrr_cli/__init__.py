"""The `idrr` command. Subcommands import torch only when they run, so that `--help` is quick."""
