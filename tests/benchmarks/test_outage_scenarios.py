from benchmarks.simulation.outages.scenarios import simulate_outages
from benchmarks.simulation.outages.tables import incident_rows, ordinary_day_rows


def test_each_incident_is_one_outage_that_blames_no_feed_and_an_ordinary_day_has_none():
    results = simulate_outages(240)
    for incident in ("domain", "own"):
        now, before = results[incident]["now"], results[incident]["first_release"]
        assert (now["outages"], now["blamed"], now["pauses"], before["outages"]) == (1, 0, 0, 0)
        assert before["blamed"] > 50
        assert now["minutes_until_fetched"] < before["minutes_until_fetched"]
    assert ["Alerts: `outage.started`", "1", "0", "1", "0"] in incident_rows(results)
    day = dict(zip(*ordinary_day_rows(results), strict=True))
    assert (day["Outages"], int(day["`source.down`"]) > 10) == ("0", True)
