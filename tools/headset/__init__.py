"""The parts of virtual_headset.py. They use the standard library only, so that a bare system can run them."""


class HarnessError(Exception):
    """A failure of the harness, as opposed to the program under test, worded for the user."""
