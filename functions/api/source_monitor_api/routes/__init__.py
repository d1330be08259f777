"""The API's routes, in one file for each resource. Importing a file registers its routes."""
