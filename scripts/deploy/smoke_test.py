"""Asks the new stack for its status, which takes the API through its settings, its token, the tables and the queues."""

import time

from scripts.deploy.account import Account, Stack
from scripts.deploy.errors import DeployError
from source_monitor_cli.client import Client, SourceMonitorError

# A new API's address and a new role's permissions can take a while to be known everywhere.
_WAITS_SECONDS = (2, 4, 8, 16, 30)


def smoke_test(account: Account, name: str, stack: Stack) -> list[str]:
    """Returns the problems that the stack reports, short of those that show it cannot work."""
    with Client(stack.outputs["ApiUrl"], account.secret(stack.outputs["ReadTokenSecretArn"]), retries=0) as client:
        for wait in _WAITS_SECONDS:
            try:
                return _problems(client)
            except (SourceMonitorError, DeployError):
                time.sleep(wait)
        try:
            return _problems(client)
        except (SourceMonitorError, DeployError) as error:
            raise DeployError(
                f"{name} was deployed, but does not work: {error}\nIts log may say why:\n\n"
                f"  aws logs tail --region {account.region} /aws/lambda/{name}-api\n"
            ) from None


def _problems(client: Client) -> list[str]:
    status = client.status()
    problems = {problem["detail"]: problem["code"] for problem in status["problems"]}
    for detail, code in problems.items():
        if code == "storage_failing":
            raise DeployError(detail)
    # A new stack's first tick can be a minute away.
    is_new = status["scheduler"]["last_run_at"] is None
    return [detail for detail, code in problems.items() if not (is_new and code == "scheduler_late")]
