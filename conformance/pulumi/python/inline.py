"""Runs the same program inline, through the Automation API: `python inline.py preview|up`."""

import os
import sys

from program import program
from pulumi import automation

options = automation.LocalWorkspaceOptions(work_dir=".")
stack = automation.select_stack("test", project_name="test", program=program, opts=options)
try:
    result = stack.preview(plan=os.environ["PLAN"]) if sys.argv[1] == "preview" else stack.up()
    print(result.stdout)
except automation.CommandError as error:
    print(error)
    sys.exit(3)
