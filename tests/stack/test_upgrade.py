"""CloudFormation can take a stack of release 0.1.0 to this template in one update, and keeps its data."""

from pathlib import Path

import pytest
import yaml

from source_monitor_cli.local.template import read_template

RELEASED = yaml.safe_load((Path(__file__).parents[1] / "cases/stored/tables-0.1.0.yaml").read_text())
TABLES = [name for name, resource in RELEASED.items() if resource["Type"] == "AWS::DynamoDB::Table"]
# A change to any of these makes CloudFormation create a new, empty resource.
REPLACING = (
    "TableName",
    "KeySchema",
    "LocalSecondaryIndexes",
    "ImportSourceSpecification",
    "BucketName",
    "BucketNamePrefix",
    "BucketNamespace",
)


def before_and_after(name, listed, key):
    return (
        {each[key]: each for each in resources[name]["Properties"].get(listed, ())}
        for resources in (RELEASED, read_template()["Resources"])
    )


@pytest.mark.parametrize("name", RELEASED)
def test_no_table_or_bucket_is_replaced(name):
    before, after = RELEASED[name], read_template()["Resources"][name]
    assert (after["Type"], after.get("Condition")) == (before["Type"], None)
    assert [after["Properties"].get(key) for key in REPLACING] == [before["Properties"].get(key) for key in REPLACING]


@pytest.mark.parametrize("name", TABLES)
def test_a_key_keeps_its_type(name):
    before, after = before_and_after(name, "AttributeDefinitions", "AttributeName")
    assert [key for key in before.keys() & after.keys() if before[key] != after[key]] == []


@pytest.mark.parametrize("name", TABLES)
def test_at_most_one_index_comes_or_goes_and_none_changes(name):
    before, after = before_and_after(name, "GlobalSecondaryIndexes", "IndexName")
    assert len(before.keys() ^ after.keys()) <= 1
    assert [index for index in before.keys() & after.keys() if before[index] != after[index]] == []
