// The keyboard. The list under "Keys" in page.html says the same to the reader.

function stepEvent(step) {
  const events = shownEvents();
  const place = events.findIndex((event) => event.id === state.event);
  const next = place < 0 ? events.at(Math.min(step, 0)) : events[place + step];
  if (!next) return;
  changeSelection({ event: next.id, span: next.mentions[0], form: null });
  byId(state.view).querySelector(".event.selected")?.focus({ preventScroll: true });
}

function stepMention(step) {
  const mentions = selectedEvent()?.mentions ?? [];
  const next = mentions[mentions.findIndex((mention) => spanKey(mention) === spanKey(state.span)) + step];
  if (!next) return;
  showWords(next);
  byId("details").querySelector(".current")?.scrollIntoView({ block: "nearest" });
}

function escape() {
  const popover = document.querySelector(".popover[open]");
  if (popover) popover.open = false;
  else if (document.activeElement === byId("search")) byId("search").blur();
  else changeSelection(state.form ? { form: null } : { event: null, span: null });
}

const KEYS = {
  j: () => stepEvent(1),
  k: () => stepEvent(-1),
  n: () => stepMention(1),
  p: () => stepMention(-1),
  "]": () => stepNote(1),
  "[": () => stepNote(-1),
  "/": () => byId("search").select(),
  "+": () => zoomBy(1.6),
  "=": () => zoomBy(1.6),
  "-": () => zoomBy(1 / 1.6),
  0: () => zoomBy(0),
  "?": () => (byId("help").open = !byId("help").open),
  ...Object.fromEntries(Object.keys(VIEWS).map((view, index) => [index + 1, () => changeView({ view })])),
};
const ARROWS = { ArrowDown: KEYS.j, ArrowUp: KEYS.k, ArrowRight: KEYS.n, ArrowLeft: KEYS.p };

function onKey(press) {
  const { key, target } = press;
  if (key === "Escape") return escape();
  if (key === "Enter" && target === byId("search")) return stepEvent(1);
  if (press.ctrlKey || press.metaKey || press.altKey || target.closest("form, select, #search")) return;
  // In the note and in the tables without events, the arrows scroll.
  const arrowsStep = !target.closest("#note") && ["chart", "list"].includes(state.view);
  const action = KEYS[key] ?? (arrowsStep && ARROWS[key]);
  if (!action) return;
  press.preventDefault();
  action();
}
