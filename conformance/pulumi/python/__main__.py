"""The entry point of a plain `pulumi up`."""

from program import program

program()
