"""Pure decisions about articles, icons and images."""
