"""`make check-deploy`: the real SAM CLI deploys the first release to an emulator, and upgrades it to this checkout."""
