"""Rewrites a copy of a built template around what MiniStack lacks. Each step names its gap."""

from pathlib import Path
from typing import Any

import yaml

_Template = dict[str, Any]


def write_bridged(build: Path, target: Path, endpoint: str) -> None:
    template = yaml.safe_load((build / "template.yaml").read_text("utf-8"))
    _point_at_artifacts(template, build)
    _drop_metric_math(template)
    _drop_demand_for_tls(template)
    _declare_routes(template, endpoint)
    _allow_batches(template)
    _fix_concurrency(template)
    target.parent.mkdir(parents=True, exist_ok=True)
    target.write_text(yaml.safe_dump(_with_secret_arns(template, template)), "utf-8")


def _of_type(template: _Template, kind: str) -> dict[str, Any]:
    return {name: each["Properties"] for name, each in template["Resources"].items() if each["Type"] == kind}


def _point_at_artifacts(template: _Template, build: Path) -> None:
    for kind, key in (("AWS::Serverless::Function", "CodeUri"), ("AWS::Serverless::LayerVersion", "ContentUri")):
        for properties in _of_type(template, kind).values():
            properties[key] = str(build / properties[key])


def _drop_metric_math(template: _Template) -> None:
    for name, alarm in _of_type(template, "AWS::CloudWatch::Alarm").items():
        if "Metrics" in alarm:
            del template["Resources"][name]


def _drop_demand_for_tls(template: _Template) -> None:
    """MiniStack speaks plain HTTP here."""
    for name in _of_type(template, "AWS::S3::BucketPolicy"):
        del template["Resources"][name]


def _declare_routes(template: _Template, endpoint: str) -> None:
    """SAM puts the routes in the API's Body, which MiniStack ignores."""
    api, resources = {"ApiId": {"Ref": "HttpApi"}}, template["Resources"]
    for name, event in resources["ApiFunction"]["Properties"]["Events"].items():
        route = event["Properties"]
        integration = {
            "IntegrationType": "AWS_PROXY",
            "IntegrationUri": {"Fn::GetAtt": ["ApiFunction", "Arn"]},
            "PayloadFormatVersion": route["PayloadFormatVersion"],
        }
        key = f"{route['Method']} {route['Path']}" if "Path" in route else "$default"
        target = {"RouteKey": key, "Target": {"Fn::Sub": f"integrations/${{{name}Integration}}"}}
        resources[f"{name}Integration"] = {"Type": "AWS::ApiGatewayV2::Integration", "Properties": api | integration}
        resources[f"{name}Route"] = {"Type": "AWS::ApiGatewayV2::Route", "Properties": api | target}
    template["Outputs"]["ApiUrl"]["Value"] = {"Fn::Sub": f"{endpoint}/_aws/execute-api/${{HttpApi}}/$default"}


def _allow_batches(template: _Template) -> None:
    """On AWS, sqs:SendMessage covers SendMessageBatch."""
    for role in _of_type(template, "AWS::IAM::Role").values():
        for statement in (each for policy in role["Policies"] for each in policy["PolicyDocument"]["Statement"]):
            actions = statement.get("Action", [])
            actions = [actions] if isinstance(actions, str) else actions
            if "sqs:SendMessage" in actions:
                statement["Action"] = [*actions, "sqs:SendMessageBatch"]


def _fix_concurrency(template: _Template) -> None:
    """MiniStack leaves a Number parameter as text, and then cannot count workers against it."""
    for function in _of_type(template, "AWS::Serverless::Function").values():
        for event in function["Events"].values():
            if scaling := event["Properties"].get("ScalingConfig"):
                scaling["MaximumConcurrency"] = template["Parameters"][scaling["MaximumConcurrency"]["Ref"]]["Default"]


def _with_secret_arns(value: Any, template: _Template) -> Any:
    """On AWS, a secret's Ref is its ARN."""
    match value:
        case {"Ref": name} if name in _of_type(template, "AWS::SecretsManager::Secret"):
            return {"Fn::GetAtt": [name, "Id"]}
        case dict():
            return {key: _with_secret_arns(child, template) for key, child in value.items()}
        case list():
            return [_with_secret_arns(child, template) for child in value]
    return value
