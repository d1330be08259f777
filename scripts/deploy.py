"""`make deploy`: deploys what `make build` built, then says where it is and how to sign in."""

import os
import shlex
import subprocess
import sys

import boto3

DEFAULT_REGION = "us-east-1"


def deploy_command(sam: str, stack: str, region: str, parameters: str) -> list[str]:
    command = [sam, "deploy", "--stack-name", stack, "--region", region, "--capabilities", "CAPABILITY_IAM"]
    command += ["--resolve-s3", "--no-confirm-changeset", "--no-fail-on-empty-changeset"]
    overrides = []
    for pair in shlex.split(parameters):
        name, equals, value = pair.partition("=")
        if not equals:
            sys.exit(f'PARAMETERS takes "Name=Value ...", not {pair}')
        # SAM splits on spaces and commas again, except inside quotes.
        escaped = value.replace('"', '\\"')
        overrides.append(f'{name}="{escaped}"')
    return [*command, "--parameter-overrides", *overrides] if overrides else command


def websub_directions(stack: str, region: str, api_url: str) -> str:
    """A function's variables cannot name its own API, so the address takes a second deploy."""
    arguments = shlex.join([f"STACK={stack}", f"REGION={region}", f"PARAMETERS=PublicUrl={api_url}"])
    return f"To let WebSub hubs announce new entries at once:\n\n  make deploy {arguments}\n"


def directions(outputs: dict[str, str], region: str) -> str:
    read_token = f"aws secretsmanager get-secret-value --region {region} --secret-id {outputs['ApiTokenSecretArn']}"
    return (
        f"\nSource Monitor is at {outputs['ApiUrl']}\nTo get the token and point the command at this stack:\n\n"
        f"  export SOURCE_MONITOR_URL={outputs['ApiUrl']}\n"
        f"  export SOURCE_MONITOR_API_TOKEN=$({read_token} --query SecretString --output text)\n"
    )


def main(sam: str, stack: str, region: str, parameters: str) -> None:
    session = boto3.Session(region_name=region or os.environ.get("AWS_REGION"))
    if session.get_credentials() is None:
        sys.exit("No AWS credentials were found. Set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY.")
    region = session.region_name or DEFAULT_REGION
    if status := subprocess.run(deploy_command(sam, stack, region, parameters), check=False).returncode:
        sys.exit(status)
    (described,) = session.client("cloudformation", region).describe_stacks(StackName=stack)["Stacks"]
    outputs = {output["OutputKey"]: output["OutputValue"] for output in described["Outputs"]}
    print(directions(outputs, region))
    if not any(each["ParameterKey"] == "PublicUrl" and each["ParameterValue"] for each in described["Parameters"]):
        print(websub_directions(stack, region, outputs["ApiUrl"]))


if __name__ == "__main__":
    main(*sys.argv[1:])
