"""Pure decisions about what a receiver is sent, and when."""
