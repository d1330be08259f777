import copy

import pytest

from source_monitor_cli.local.disk.contents import in_memory
from source_monitor_cli.local.disk.stored_table import Bound, StoredTable
from source_monitor_cli.local.template import Template


@pytest.fixture
def contents():
    with in_memory() as opened:
        yield opened


def item(number, source="a"):
    return {"pk": {"S": source}, "sk": {"S": f"{number:05}"}, "o": {"S": f"{number // 3:05}"}, "ttl": {"N": "9"}}


def fill(contents, table, rows):
    with contents.database.writing():
        contents.tables[table].put(rows)


@pytest.mark.parametrize(
    "read",
    [
        lambda table: table.rows_at([item(7), item(8)]),
        lambda table: next(table.ordered(None, Bound((b"a", b"00290"), False), expected=5)),
        lambda table: next(
            table.ordered("newest", Bound((b"a", b"00090", b"00271"), False), Bound((b"a",)), expected=5)
        ),
        lambda table: next(table.ordered("newest", Bound((b"a",)), Bound((b"a", b"00005")), forward=False, expected=5)),
        lambda table: list(table.ordered("newest", Bound((b"a", b"00004")), Bound((b"a", b"00005")))),
        lambda table: table.expired(5),
        lambda table: table.leased(),
    ],
)
def test_a_read_costs_the_same_however_many_rows_it_leaves_out(contents, read):
    def steps():
        taken = []
        contents.database.connection.set_progress_handler(lambda: taken.append(1), 1)
        read(contents.tables["ItemsTable"])
        contents.database.connection.set_progress_handler(None, 1)
        return len(taken)

    fill(contents, "ItemsTable", map(item, range(300)))
    few = steps()
    fill(contents, "ItemsTable", (item(number, source) for number in range(600) for source in "Aab"))
    assert steps() <= few < 1000


@pytest.mark.parametrize("forward", [True, False])
def test_rows_that_share_an_index_key_are_each_read_once_across_reads(contents, forward):
    rows = [item(number) for number in range(250)]
    fill(contents, "ItemsTable", rows)
    assert list(contents.tables["ItemsTable"].ordered("newest", forward=forward)) == rows[:: 1 if forward else -1]


def test_numbers_sort_by_value(contents):
    times = ["-1", "9", "10", "1798276690.001", "1798276690.002"]
    fill(
        contents,
        "JobsTable",
        ({"id": {"S": str(9 - n)}, "ln": {"S": "x"}, "n": {"N": at}} for n, at in enumerate(times)),
    )
    assert [row["n"]["N"] for row in contents.tables["JobsTable"].ordered("due")] == times


def test_an_index_that_the_template_gains_lists_the_rows_that_were_there(contents):
    rows = [item(number) | {"fs": {"N": str(-number)}} for number in range(150)]
    fill(contents, "ItemsTable", [*rows, item(999)])
    properties = copy.deepcopy(Template().resources("AWS::DynamoDB::Table")["ItemsTable"])
    keys = [{"AttributeName": "pk"}, {"AttributeName": "fs"}]
    properties["GlobalSecondaryIndexes"].append({"IndexName": "seen", "KeySchema": keys})
    later = StoredTable(contents.database, "ItemsTable", properties)
    later.create()
    assert list(later.ordered("seen")) == rows[::-1]
