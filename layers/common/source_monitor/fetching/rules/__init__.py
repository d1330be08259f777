"""Pure decisions about a request and its response."""
