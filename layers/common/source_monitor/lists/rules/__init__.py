"""Pure decisions about the rows of a subscription list."""
