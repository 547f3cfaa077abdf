"""Each operation, declared once: its options with their checks, its work and its summary.

Commands, forms, jobs and the methods of `Project` are all made from these. An action imports its stage when it is
called, so that no command waits for another's libraries.
"""
