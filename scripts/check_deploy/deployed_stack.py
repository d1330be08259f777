"""A stack on MiniStack, deployed as `make deploy` does it and used through its API."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import boto3

from scripts.check_deploy.bridging import write_bridged
from scripts.check_deploy.releases import Release
from scripts.deploy.account import Account
from source_monitor_cli.client.transport import Transport
from source_monitor_cli.local.event_sources import scheduled_event

_NAME = "source-monitor"
_PATIENCE_SECONDS = 180


class DeployedStack:
    def __init__(self, sam: Path, folder: Path, endpoint: str) -> None:
        self._sam, self._folder, self._endpoint = sam, folder, endpoint
        self._cloudformation = boto3.client("cloudformation")

    def deploy(self, release: Release, parameters: str = "") -> None:
        write_bridged(release.build, self._folder / ".aws-sam" / "build" / "template.yaml", self._endpoint)
        command = [sys.executable, "-m", "scripts.deploy", str(self._sam), _NAME, "", parameters]
        subprocess.run(command, cwd=self._folder, env=os.environ | {"PYTHONPATH": str(release.source)}, check=True)
        account = Account("")
        stack = account.stack(_NAME)
        assert stack
        self.parameters, self.url = stack.parameters, stack.outputs["ApiUrl"]
        self.token = account.secret(stack.outputs["ApiTokenSecretArn"])
        self._api = Transport(self.url, self.token, 60, 0)

    def json(self, method: str, path: str, body: object = None, **query: object) -> Any:
        return self._api.json(method, path, query, body)

    def titles(self, path: str, **query: object) -> list[str]:
        return [item["title"] for item in self.json("GET", path, **query)["data"]]

    def resources(self, kind: str) -> dict[str, str]:
        """The name of each, by its logical id."""
        listed = self._cloudformation.describe_stack_resources(StackName=_NAME)["StackResources"]
        return {
            each["LogicalResourceId"]: each["PhysicalResourceId"] for each in listed if each["ResourceType"] == kind
        }

    def translated(self) -> dict[str, Any]:
        """The resources as SAM's transform left them."""
        body = self._cloudformation.get_template(StackName=_NAME, TemplateStage="Processed")["TemplateBody"]
        return dict((json.loads(body) if isinstance(body, str) else body)["Resources"])

    def run_until(self, what: str, has_happened: Callable[[], object]) -> None:
        """The rule ticks once a minute, and the ticks that are added here spare us that wait."""
        deadline = time.monotonic() + _PATIENCE_SECONDS
        scheduler, functions = self.resources("AWS::Lambda::Function")["ScheduleFunction"], boto3.client("lambda")
        while not has_happened():
            if time.monotonic() > deadline:
                sys.exit(f"Waited in vain until {what}")
            answer = functions.invoke(FunctionName=scheduler, Payload=json.dumps(scheduled_event()))
            if "FunctionError" in answer:
                sys.exit(f"A tick failed: {answer['Payload'].read()}")
            time.sleep(2)
        print(f"ok: {what}", flush=True)
