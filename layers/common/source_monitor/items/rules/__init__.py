"""Pure decisions about entries and items."""
