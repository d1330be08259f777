"""Deploys, adds a feed and a webhook, upgrades, and sees that all of it still works."""

import sys
import tempfile
from pathlib import Path

from scripts.check_deploy.deployed_stack import DeployedStack
from scripts.check_deploy.ministack import ministack
from scripts.check_deploy.outside_world import OutsideWorld
from scripts.check_deploy.releases import FIRST_COMMIT, Release, first_release
from source_monitor_cli.local.server import LoopbackServer

_PARAMETERS = """AllowPrivateNetworks=true DomainOverrides='{"example.com": 30, "example.org": 6}'"""
_LOG_CHARACTERS_SHOWN = 8000


def require(what: str, found: object, expected: object) -> None:
    if found != expected:
        sys.exit(f"Not so: {what}. Expected {expected}, and found {found}")
    print(f"ok: {what}", flush=True)


def check(stack: DeployedStack, world: OutsideWorld, first: Release | None, current: Release) -> None:
    stack.deploy(first or current, _PARAMETERS)
    stack.json("POST", "/v1/webhooks", {"url": world.webhook_url})
    world.titles.append("Heron")
    path = f"/v1/sources/{stack.json('POST', '/v1/sources', {'feed_url': world.feed_url})['id']}"
    stack.run_until("the webhook got the first item", lambda: "Heron" in world.announced)

    if first:
        tables, parameters = stack.resources("AWS::DynamoDB::Table"), stack.parameters
        stack.deploy(current)
        require("the upgrade kept the tables", tables.items() - stack.resources("AWS::DynamoDB::Table").items(), set())
        require("the upgrade kept the parameters", parameters.items() - stack.parameters.items(), set())

    world.titles.insert(0, "Kestrel")
    stack.json("POST", f"{path}/fetch", {})
    stack.run_until("the webhook got the second item", lambda: "Kestrel" in world.announced)
    require(
        "both items are listed", [item["title"] for item in stack.json("GET", f"{path}/items")["data"]], world.titles
    )
    require("each item was announced once", [len(ids) for ids in world.announced.values()], [1, 1])
    require("the stack reports no problem", stack.json("GET", "/v1/status")["problems"], [])
    check_routes(stack)


def check_routes(stack: DeployedStack) -> None:
    """MiniStack ignores the API's Body, and AWS refuses a stage with settings for a route that the Body lacks."""
    resources = stack.translated()
    paths = resources["HttpApi"]["Properties"]["Body"]["paths"]
    routes = {path: list(methods) for path, methods in paths.items()}
    any_method = ["x-amazon-apigateway-any-method"]
    require("SAM made both routes", routes, {"$default": any_method, "/websub/{callback+}": any_method})
    stage = resources["HttpApiApiGatewayDefaultStage"]["Properties"]
    require("only the callback has its own throttle", list(stage["RouteSettings"]), ["ANY /websub/{callback+}"])


def main(build: Path, sam: Path, python: Path) -> None:
    with tempfile.TemporaryDirectory() as temporary, LoopbackServer(0) as server:
        folder, world = Path(temporary), OutsideWorld(server.url)
        with ministack(python, folder) as endpoint, server.serving(world.respond):
            first = first_release(sam, folder / "first-release")
            try:
                check(DeployedStack(sam, folder, endpoint), world, first, Release(Path.cwd(), build))
            except BaseException:
                log = (folder / "ministack.log").read_text()
                print(f"The end of MiniStack's log:\n{log[-_LOG_CHARACTERS_SHOWN:]}", file=sys.stderr)
                raise
    if not first:
        print(
            f"NOT CHECKED: the upgrade from release 0.1.0, since git has no commit {FIRST_COMMIT} here. Only a first deploy "
            "was checked. In a shallow clone, run `git fetch --unshallow`.",
            file=sys.stderr,
        )


if __name__ == "__main__":
    main(*(Path(argument).absolute() for argument in sys.argv[1:]))
