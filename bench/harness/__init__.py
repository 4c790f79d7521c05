"""Times sheaf beside its peers. `groups` says what is measured, and `runner` how."""
