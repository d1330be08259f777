"""The commands that show a feed's description and its items whole."""

from tests.cli.invoking import data, run
from tests.client.running import running
from tests.support.site import entry, rss

EPISODE = "<itunes:episode xmlns:itunes='http://www.itunes.com/dtds/podcast-1.0.dtd'>7</itunes:episode>"


def test_a_podcast_is_described_and_its_episodes_are_shown_whole():
    text = "<details><summary>Notes</summary>Knots</details>"
    with running() as local:
        source = local.fetched(rss(entry(1, text=text, extra=EPISODE), head="<description>Boats</description>"))
        assert data("describe", source) == local.client.sources.feed(source)
        assert "Description  Boats" in run("describe", source).stdout
        shown = run("items", source, "--content").stdout
        assert ("episode 7" in shown, "Notes\n\nKnots" in shown) == (True, True)
        assert "by link alone" in run("edit", source, "--identity", "link").stdout
