"""Grade a class. docs/instructors.md says what becomes of each kind of submission."""
