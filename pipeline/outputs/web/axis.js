// The axis: years above, and below them as many days and months as there is room to name.

const LONG_GAP = 45;

function positioned(element, left, width) {
  element.style.left = `${left}px`;
  if (width !== undefined) element.style.width = `${width}px`;
  return element;
}

/** The labels that fit without touching; those with more events go first. */
function fitting(labels, width) {
  const kept = [];
  for (const label of labels.sort((a, b) => b.events - a.events)) {
    const left = Math.max(2, Math.min(label.left, width - label.width));
    const isClear = (other) => left >= other.left + other.width || other.left >= left + label.width;
    if (kept.every(isClear)) kept.push({ ...label, left });
  }
  return kept;
}

function yearsOf(scale) {
  const yearOf = (day) => isoDay(day).slice(0, 4);
  const events = groupBy(scale.starts, yearOf);
  const years = [];
  for (let day = scale.knots[0]; day < scale.knots.at(-1); day = daysOf(yearOf(day))[1]) {
    const text = yearOf(day);
    const [left, right] = daysOf(text).map(scale.x);
    years.push({ text, left, right, width: 38, events: events.get(text)?.length ?? 0 });
  }
  return years;
}

function dayLabels(scale, years) {
  const label = (text, days, width, events) => ({ text, days, width, events, left: scale.middle(days) - width / 2 });
  const days = [...scale.onDay].map(([day, starts]) =>
    label(dateWords(isoDay(day)).slice(0, -5), [day, day + 1], 44, starts.length),
  );
  const monthsOf = (year) =>
    MONTHS.map((name, index) => label(name, daysOf(`${year.text}-${String(index + 1).padStart(2, "0")}`), 30, 0));
  const hasRoom = ({ days }) => scale.x(days[1]) - scale.x(days[0]) >= 14;
  return fitting([...days, ...years.flatMap(monthsOf).filter(hasRoom)], scale.width);
}

function breaksOf(scale) {
  return scale.knots.slice(1).flatMap((next, index) => {
    const days = [scale.knots[index], next];
    const title = `${counted(next - days[0], "day")}, shortened`;
    return next - days[0] < LONG_GAP ? [] : positioned(el("i.break", { title }), scale.middle(days));
  });
}

/** The axis itself, and the rules and bands that run down from it behind the lanes. */
function drawAxis(scale) {
  const years = yearsOf(scale);
  const named = fitting(years.filter((year) => year.events || year.right - year.left > 24), scale.width);
  const days = dayLabels(scale, years);
  const yearLabel = ({ text, left, right }) =>
    positioned(el("div.year", {}, el("span", {}, text)), left, Math.max(0, right - left));
  const dayLabel = ({ text, left, width, events }) => positioned(el(events ? "div.day" : "div.month", {}, text), left, width);
  const band = ({ days: [first, next] }) =>
    positioned(el("i.band"), scale.x(first), Math.max(1, scale.x(next) - scale.x(first) - 1));
  return [
    el("div.axis", { ariaHidden: true }, named.map(yearLabel), days.map(dayLabel), !state.linear && breaksOf(scale)),
    el("div.grid", {}, days.filter((day) => day.events).map(band), named.map(({ left }) => positioned(el("i.rule"), left))),
  ];
}
