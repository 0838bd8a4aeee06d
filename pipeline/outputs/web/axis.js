// The axis: as many years, months and days as there is room to name.

const LONG_GAP = 45;
const YEARS = { size: 4, width: 34, least: 30, name: (date) => date };
const MONTHS_OF_AXIS = { size: 7, width: 27, least: 27, name: (date) => MONTHS[date.slice(5) - 1] };
const DAYS = { size: 10, width: 16, least: 40, name: (date) => `${Number(date.slice(8))}` };

function positioned(element, left, width) {
  element.style.left = `${left}px`;
  if (width !== undefined) element.style.width = `${width}px`;
  return element;
}

/** The labels that fit without touching; those with more events go first. */
function fitting(labels) {
  const kept = [];
  for (const label of labels.sort((a, b) => b.events - a.events)) {
    const isClear = (other) => label.from >= other.from + other.width || other.from >= label.from + label.width;
    if (kept.every(isClear)) kept.push(label);
  }
  return kept;
}

/** The years, months or days within `days` that hold an event, or are wide enough to be named without one. */
function periodsIn([first, next], scale, { size, width, name, least }) {
  const periods = [];
  for (let day = first; day < next;) {
    const date = isoDay(day).slice(0, size);
    const days = daysOf(date);
    const [left, right] = days.map(scale.x);
    const events = scale.eventsIn.get(date) ?? 0;
    const from = Math.min(size === DAYS.size ? (left + right - width) / 2 : left, scale.width - width);
    if (events || right - left >= least) periods.push({ text: name(date), days, left, right, from, width, events });
    day = days[1];
  }
  return periods;
}

function breaksOf(scale) {
  return scale.knots.slice(1).flatMap((next, index) => {
    const days = [scale.knots[index], next];
    const title = `${counted(next - days[0], "day")}, shortened`;
    const isOneYear = `${daysOf(isoDay(days[0]).slice(0, 4))}` === `${days}`;
    return next - days[0] < LONG_GAP || isOneYear ? [] : positioned(el("i.break", { title }), scale.middle(days));
  });
}

/** The axis itself, and the rules and bands that run down from it behind the lanes. */
function drawAxis(scale) {
  // A month is named only under its year, and a day only under its month, or it would be read as its neighbour's.
  const under = (periods, unit) => fitting(periods.flatMap(({ days }) => periodsIn(days, scale, unit)));
  const years = under([{ days: [scale.knots[0], scale.knots.at(-1)] }], YEARS);
  const months = under(years, MONTHS_OF_AXIS);
  const days = under(months, DAYS);
  const spanning = (style) => (period) =>
    positioned(el(`div.${style}`, {}, el("span", {}, period.text)), period.from, period.right - period.from);
  const day = ({ text, from, width }) => positioned(el("div.day", {}, text), from, width);
  const band = ({ left, right }) => positioned(el("i.band"), left, Math.max(1, right - left - 1));
  const rule = ({ left }) => left > MARGIN && positioned(el("i.rule"), left);
  const labels = [years.map(spanning("year")), months.map(spanning("month")), days.map(day)];
  return [
    el("div.axis-head", { ariaHidden: true }, el("div.axis", {}, labels, !state.linear && breaksOf(scale))),
    el("div.grid", {}, days.filter(({ events }) => events).map(band), years.map(rule)),
  ];
}
