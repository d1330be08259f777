from source_monitor_cli.local.template import STACK_NAME
from tests.backup.stacks import deployed, versioned
from tests.cli.invoking import run
from tests.support.site import Site, entry


def test_polls_in_the_sources_row_and_in_the_log_table_are_restored_and_go_with_their_source(tmp_path):
    with Site(versioned(entry(1))) as site:
        with deployed() as stack:
            source = stack.add(site.feed_url, name="n" * 280)
            while not all(any("q" in row for row in stack.aws.rows(table)) for table in ("SourcesTable", "LogsTable")):
                assert len(site.hits()) < 60
                stack.fetch(source)
            logs = stack.logs(source)
            run("backup", tmp_path / "archive", "--stack", STACK_NAME)
        with deployed() as stack:
            run("restore", tmp_path / "archive", "--stack", STACK_NAME)
            assert (stack.logs(source), len(logs)) == (logs, len(site.hits()))
            stack.ok("DELETE", f"/v1/sources/{source['id']}")
            stack.run(600)
            assert stack.aws.rows("LogsTable") == []
