// From days to pixels. A record has decades of history and a few crowded days, so by default the axis is elastic:
// a day's width grows with its events, and a quiet stretch's only with the logarithm of its length.

const DAY = 86400000;
const MARGIN = 18;

const dayNumber = (day) => Date.parse(day) / DAY;
const isoDay = (number) => new Date(number * DAY).toISOString().slice(0, 10);

function remembering(compute) {
  const known = new Map();
  return (key) => known.get(key) ?? known.set(key, compute(key)).get(key);
}

/** The days of a year, month or day, as the first and the one after the last. */
const daysOf = remembering((date) => {
  const next = new Date(date);
  if (date.length === 4) next.setUTCFullYear(next.getUTCFullYear() + 1);
  else if (date.length === 7) next.setUTCMonth(next.getUTCMonth() + 1);
  else next.setUTCDate(next.getUTCDate() + 1);
  return [dayNumber(date), next / DAY];
});

/** Where a point probably lies (`likely`) and where it may lie (`possible`). Null if it has no place on the axis. */
function placeOf({ date, earliest, latest }) {
  if (!date && (!earliest || !latest || earliest === DATA.birth_date)) return null;
  const possible = [daysOf(earliest ?? date)[0], daysOf(latest ?? date)[1]];
  const own = date ? daysOf(date) : possible;
  const likely = [Math.max(own[0], possible[0]), Math.min(own[1], possible[1])];
  return { likely: likely[0] < likely[1] ? likely : own, possible };
}

const isOneDay = ([first, next]) => next - first === 1;

function makeScale(events, width, linear) {
  const starts = events
    .map((event) => ({ rank: event.rank, place: placeOf(event.start) }))
    .filter((each) => each.place);
  const stops = events.filter((event) => placeOf(event.start)).map((event) => placeOf(event.stop));
  const ranges = [
    ...[...starts.map((start) => start.place), ...stops].filter(Boolean).map((place) => place.likely),
    ...DATA.notes.filter((note) => note.date).map((note) => daysOf(note.date)),
  ];
  const knots = [...new Set(ranges.flat())].sort((a, b) => a - b);
  const onDay = groupBy(
    starts.filter(({ place }) => isOneDay(place.likely)),
    ({ place }) => place.likely[0],
  );
  const weight = (first, days) =>
    linear ? days : 0.7 + 0.25 * Math.log2(days) + 1.6 * Math.sqrt(onDay.get(first)?.length ?? 0);
  const sums = [0];
  knots.slice(1).forEach((next, index) => sums.push(sums[index] + weight(knots[index], next - knots[index])));
  const pixels = sums.map((sum) => MARGIN + (sum / sums.at(-1)) * (width - 2 * MARGIN));
  const ranks = new Map();
  for (const [day, those] of onDay)
    ranks.set(
      day,
      [...new Set(those.map(({ rank }) => rank))].sort((a, b) => a - b),
    );

  function x(day) {
    let [low, high] = [0, knots.length - 1];
    if (day <= knots[low]) return pixels[low];
    if (day >= knots[high]) return pixels[high];
    while (high - low > 1) {
      const middle = (low + high) >> 1;
      if (knots[middle] <= day) low = middle;
      else high = middle;
    }
    return pixels[low] + ((pixels[high] - pixels[low]) * (day - knots[low])) / (knots[high] - knots[low]);
  }

  /** The events of one day stand across it in their order. */
  function middle(days, rank) {
    const order = (isOneDay(days) && ranks.get(days[0])) || [];
    const share = order.includes(rank) ? (order.indexOf(rank) + 0.5) / order.length : 0.5;
    return x(days[0]) + share * (x(days[1]) - x(days[0]));
  }

  return { x, middle, width, knots, eventsIn: startsByPeriod(events) };
}

/** How many events start in each year, month and day. */
function startsByPeriod(events) {
  const dates = events.map((event) => event.start.date).filter(Boolean);
  const periods = dates.flatMap((date) => [...new Set([date.slice(0, 4), date.slice(0, 7), date])]);
  return new Map([...groupBy(periods, (period) => period)].map(([period, those]) => [period, those.length]));
}
