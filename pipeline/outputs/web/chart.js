// The lanes: each event is a mark with its label, packed into the first row that has room.

const ROW = 23;
const LONGEST_LABEL = 230;
const BADGE = 17;
const PIXELS_AN_EVENT = 6;
const MOST_ZOOM = 64;
const MOST_AT_ONCE = 300;

// Marks that have their place but no element yet. Making thousands at once would take a second.
let undrawn = [];

const ruler = document.createElement("canvas").getContext("2d");
ruler.font = `13px ${getComputedStyle(document.body).fontFamily}`;

function eventButton(event, classes, ...children) {
  const flags = flagsOf(event);
  const title = [event.label, event.start_words, event.stop_words, ...flags.map((flag) => FLAGS[flag].name)]
    .filter(Boolean)
    .join(" · ");
  const properties = { type: "button", title, ariaLabel: title, tabIndex: -1, onclick: () => chooseEvent(event) };
  const element = el(`button.event.${event.type}.${event.modality}.${classes}`, properties, children);
  element.dataset.event = event.id;
  return element;
}

const labelOf = (event) => [el("span.name", {}, event.label), flagsOf(event).map(badge)];

/** Where the bar ends, and how surely. Null for an instant, and for an event whose stop nothing is known of. */
function barOf({ stop }, start, scale) {
  if (stop.status === "ongoing") {
    return { style: "ongoing", end: scale.x(stop.earliest ? daysOf(stop.earliest)[1] : Infinity) };
  }
  const place = stop.status === "ended" && (placeOf(stop) ?? placeOf({ date: stop.latest }));
  if (!place || place.likely[1] <= start.likely[1]) return null;
  return { style: stop.date && isOneDay(place.possible) ? "" : "fading", end: scale.middle(place.likely) };
}

function shapeOf(event, scale) {
  const start = placeOf(event.start);
  const x = scale.middle(start.likely, event.rank);
  const whisker = isOneDay(start.possible) ? null : start.possible.map(scale.x);
  const bar = barOf(event, start, scale);
  if (bar) bar.end = Math.max(bar.end, x + 16);
  const text = Math.min(LONGEST_LABEL, ruler.measureText(event.label).width) + BADGE * flagsOf(event).length + 14;
  const flipped = x + text > scale.width;
  const [from, to] = flipped ? [x - text, x + 8] : [x - 8, Math.max(x + text, bar?.end ?? x)];
  const left = Math.min(from, whisker?.[0] ?? x);
  const right = Math.max(to, whisker?.[1] ?? x, bar?.end ?? x);
  return { event, x, whisker, bar, flipped, from, to, left, right };
}

function drawShape({ event, x, whisker, bar, flipped, from, to }, row) {
  const element = eventButton(
    event,
    flipped ? "placed.flipped" : "placed",
    bar && positioned(el(`i.bar.${bar.style}`), x - from, bar.end - x),
    whisker && positioned(el("i.whisker"), whisker[0] - from, whisker[1] - whisker[0]),
    positioned(el(whisker ? "i.dot.loose" : "i.dot"), x - from),
    el("span.label", {}, labelOf(event)),
  );
  element.style.top = `${row * ROW}px`;
  return positioned(element, from, to - from);
}

function drawRows(events, scale) {
  const ends = [];
  const shapes = events.map((event) => shapeOf(event, scale)).sort((a, b) => a.x - b.x || a.event.rank - b.event.rank);
  const rows = el("div.rows");
  for (const shape of shapes) {
    const free = ends.findIndex((end) => end + 4 <= shape.left);
    const row = free < 0 ? ends.length : free;
    ends[row] = shape.right;
    undrawn.push({ shape, row, rows });
  }
  rows.style.height = `${ends.length * ROW}px`;
  return rows;
}

/** Makes the marks that are selected or within `reach` pixels of the window. Returns whether there were any. */
function drawNearby(reach = 800) {
  const { scrollLeft, scrollTop, clientWidth, clientHeight } = byId("chart");
  const topOf = (rows) => [rows, rows.offsetTop + rows.parentElement.offsetTop];
  const tops = new Map([...byId("chart").querySelectorAll(".rows")].map(topOf));
  const isWanted = ({ shape, row, rows }) => {
    const y = tops.get(rows) + row * ROW - scrollTop;
    const isAcross = shape.right > scrollLeft - reach && shape.left < scrollLeft + clientWidth + reach;
    return shape.event.id === state.event || (isAcross && y > -reach && y < clientHeight + reach);
  };
  const marks = groupBy(undrawn, isWanted);
  undrawn = marks.get(false) ?? [];
  for (const { shape, row, rows } of marks.get(true) ?? []) rows.append(drawShape(shape, row));
  return marks.has(true);
}

function drawLane(type, events, scale) {
  const undated = events.filter((event) => !placeOf(event.start));
  const chips = undated.map((event) => eventButton(event, "chip", labelOf(event)));
  const heading = el("h2", {}, TYPES[type]);
  return el(
    `div.lane.${type}`,
    {},
    el("div.lane-head", {}, heading, chips.length > 0 && el("div.undated", {}, el("span.muted", {}, "undated"), chips)),
    drawRows(
      events.filter((event) => placeOf(event.start)),
      scale,
    ),
  );
}

function currentZoom() {
  const wanted = (state.record.events.length * PIXELS_AN_EVENT) / byId("chart").clientWidth;
  return state.zoom ?? (wanted < 1.5 ? 1 : Math.min(wanted, MOST_ZOOM));
}

function drawChart(visible = byId("chart").clientWidth, zoom = currentZoom()) {
  undrawn = [];
  const lanes = groupBy(shownEvents(), (event) => event.type);
  if (!lanes.size) return fill(byId("chart"), nothingShown("events"));
  const scale = makeScale(state.record.events, Math.floor(visible * zoom), state.linear);
  const sheet = el(
    "div.sheet",
    {},
    scale.knots.length > 0 && drawAxis(scale),
    Object.keys(TYPES).map((type) => lanes.has(type) && drawLane(type, lanes.get(type), scale)),
  );
  sheet.style.width = `${scale.width}px`;
  sheet.style.setProperty("--visible", `${visible}px`);
  fill(byId("chart"), sheet);
  drawNearby(undrawn.length > MOST_AT_ONCE ? undefined : Infinity);
}

/** What stands `anchor` pixels from the left edge stays there: by default the selected event, or else the middle. */
function zoomBy(factor, anchor) {
  const chart = byId("chart");
  if (state.view !== "chart") return;
  const selected = chart.querySelector(".selected.placed")?.offsetLeft - chart.scrollLeft;
  anchor ??= selected >= 0 && selected < chart.clientWidth ? selected : chart.clientWidth / 2;
  const share = (chart.scrollLeft + anchor) / chart.scrollWidth;
  changeView({ zoom: Math.max(1, Math.min(MOST_ZOOM, currentZoom() * factor)) });
  chart.scrollLeft = share * chart.scrollWidth - anchor;
}
