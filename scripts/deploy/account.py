"""What a deploy reads from the AWS account. Nothing here changes it."""

import os
from dataclasses import dataclass

import boto3
from botocore.exceptions import ClientError

from scripts.deploy.errors import DeployError

DEFAULT_REGION = "us-east-1"


@dataclass(frozen=True)
class Stack:
    status: str
    parameters: dict[str, str]
    outputs: dict[str, str]


class Account:
    def __init__(self, region: str) -> None:
        self._session = boto3.Session(region_name=region or os.environ.get("AWS_REGION"))
        if self._session.get_credentials() is None:
            raise DeployError(
                "No AWS credentials were found. Run `aws login`, or set AWS_PROFILE, or AWS_ACCESS_KEY_ID and "
                "AWS_SECRET_ACCESS_KEY."
            )
        self.region: str = self._session.region_name or DEFAULT_REGION
        self._cloudformation = self._session.client("cloudformation", self.region)

    def stack(self, name: str) -> Stack | None:
        try:
            (described,) = self._cloudformation.describe_stacks(StackName=name)["Stacks"]
        except ClientError as error:
            # CloudFormation has no error code of its own for this.
            if "does not exist" in str(error):
                return None
            raise
        # Such a stack is only a name, left by a change set that never ran.
        if described["StackStatus"] == "REVIEW_IN_PROGRESS":
            return None
        return Stack(
            described["StackStatus"],
            {each["ParameterKey"]: each.get("ParameterValue", "") for each in described.get("Parameters", ())},
            {each["OutputKey"]: each["OutputValue"] for each in described.get("Outputs", ())},
        )

    def first_failure(self, name: str) -> str | None:
        """The earliest is the cause, and the later ones were only cancelled."""
        pages = self._cloudformation.get_paginator("describe_stack_events").paginate(StackName=name)
        failures = list(pages.search("StackEvents[?ResourceStatus=='CREATE_FAILED']"))
        first = min(failures, key=lambda event: event["Timestamp"], default=None)
        return first and f"{first['LogicalResourceId']}: {first.get('ResourceStatusReason', 'no reason was given')}"

    def has_bus(self, name: str) -> bool:
        client = self._session.client("events", self.region)
        try:
            client.describe_event_bus(Name=name)
        except client.exceptions.ResourceNotFoundException:
            return False
        return True

    def concurrency_quota(self) -> int:
        """What other functions have reserved is of no use to ours, so it is left out."""
        limits = self._session.client("lambda", self.region).get_account_settings()["AccountLimit"]
        return int(limits["UnreservedConcurrentExecutions"])

    def secret(self, arn: str) -> str:
        return str(self._session.client("secretsmanager", self.region).get_secret_value(SecretId=arn)["SecretString"])
