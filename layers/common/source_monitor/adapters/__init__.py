"""The code that talks to the outside: the tables, the other AWS services and the web."""
