"""Stacks to back up and restore. CloudFormation is the one service that is not moto's here."""

import secrets
from contextlib import contextmanager

from source_monitor_cli.local.aws.routing import AwsError
from source_monitor_cli.local.template import STACK_NAME, Template
from tests.support.site import Reply, entry, rss
from tests.support.stack import running_stack

TABLES = list(Template().resources("AWS::DynamoDB::Table"))


def stack_resources(params):
    """Answers ListStackResources, a resource a page."""
    if params["StackName"] != STACK_NAME:
        raise AwsError("ValidationError", f"Stack with id {params['StackName']} does not exist")
    template = Template()
    summaries = [
        {"LogicalResourceId": name, "PhysicalResourceId": template.name(name), "ResourceType": kind}
        for kind in ("AWS::SQS::Queue", "AWS::DynamoDB::Table", "AWS::S3::Bucket")
        for name in template.resources(kind)
    ]
    place = int(params.get("NextToken", 0))
    more = {"NextToken": str(place + 1)} if place + 1 < len(summaries) else {}
    return {"StackResourceSummaries": [summaries[place]], **more}


@contextmanager
def deployed(**settings):
    """A running stack that `--stack` can find."""

    def cloudformation(call, apply):
        return stack_resources(call.params) if call.service == "cloudformation" else apply()

    with running_stack(**settings) as stack, stack.aws.intercepted(cloudformation):
        yield stack


def large_entry(number):
    """Its body goes to the bucket."""
    return entry(number, text=secrets.token_hex(20_000))


def versioned(*entries):
    etag = f'"{len(entries)}"'
    document = rss(*entries, headers={"ETag": etag})
    return lambda request: Reply(status=304) if request.headers.get("If-None-Match") == etag else document
