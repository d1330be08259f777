"""What stops a deploy."""


class DeployError(Exception):
    """Its message is all that the person sees, so it says what to do."""
