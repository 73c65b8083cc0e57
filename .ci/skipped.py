"""Prints pytest's arguments for the tests that a run skipped, from that run's JUnit report."""

import sys
from xml.etree import ElementTree

for case in ElementTree.parse(sys.argv[1]).iter("testcase"):
    if case.find("skipped") is not None:
        module, name = case.attrib["classname"], case.attrib["name"]
        # A module that was skipped whole has no class name.
        print(f"{module.replace('.', '/')}.py::{name}" if module else f"{name.replace('.', '/')}.py")
