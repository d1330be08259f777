"""A feed with given publication times, polled by the decider alone."""

from bisect import bisect_right

from source_monitor.domain.times import DAY, HOUR
from tests.support.story import NOT_MODIFIED, START, Story, read

MIDNIGHT = START // DAY * DAY


def every(seconds, *, days_before=30, days_after=30):
    first = START - days_before * DAY + 7
    return [first + number * seconds for number in range(int((days_before + days_after) * DAY / seconds))]


def daily(*hours, days=range(-30, 30)):
    return sorted(MIDNIGHT + day * DAY + hour * HOUR for day in days for hour in hours)


class Publishing(Story):
    """Its first poll is made at once. `dating` gives an entry's date from its true time and the poll's."""

    def __init__(self, times, window=20, dating=lambda time, now: time, **options):
        super().__init__(**options)
        self.times, self.window, self.dating = times, window, dating
        self.seen, self.missed, self.polled_at = None, 0, []
        self.poll(after=0)

    def poll(self, after=None):
        now = self.source.schedule.at if after is None else self.now + after
        self.polled_at.append(now)
        return self.then(self._outcome(now), after=now - self.now)

    def for_days(self, days):
        """Returns the times of the polls that were made."""
        end, before = self.now + days * DAY, len(self.polled_at)
        while self.source.schedule.at < end:
            self.poll()
        return self.polled_at[before:]

    def _outcome(self, now):
        published = bisect_right(self.times, now)
        if published == self.seen:
            return NOT_MODIFIED
        dates = [self.dating(time, now) for time in self.times[max(published - self.window, 0) : published]]
        news = [] if self.seen is None else dates[self.seen - published :]
        self.missed += 0 if self.seen is None else published - self.seen - len(news)
        created, self.seen = len(dates) if self.seen is None else len(news), published
        known = tuple(date for date in dates if date)
        return read(entry_count=len(dates), entry_dates=known, created=created, news=len(news), news_dates=tuple(news))
