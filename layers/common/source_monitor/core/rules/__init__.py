"""Pure decisions that several capabilities share."""
