"""`make deploy`: checks the parameters and the account, deploys what `make build` built, and tries the stack."""
