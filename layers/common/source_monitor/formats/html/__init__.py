"""Sanitises HTML, reduces it to text, and finds what a page advertises."""
