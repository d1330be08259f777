"""Pure decisions about the stack as a whole."""
