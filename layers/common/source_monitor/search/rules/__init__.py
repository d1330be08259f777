"""Pure decisions about queries, words and stories."""
