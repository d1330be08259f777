"""The SAM CLI's command line."""

from collections.abc import Mapping


def deploy_command(sam: str, stack: str, region: str, parameters: Mapping[str, str]) -> list[str]:
    command = [sam, "deploy", "--stack-name", stack, "--region", region, "--capabilities", "CAPABILITY_IAM"]
    command += ["--resolve-s3", "--no-confirm-changeset", "--no-fail-on-empty-changeset"]
    # SAM splits on spaces and commas again, except inside quotes.
    overrides = ['{}="{}"'.format(name, value.replace('"', '\\"')) for name, value in parameters.items()]
    return [*command, "--parameter-overrides", *overrides] if overrides else command
