// The heading, the tabs, the filters and the zoom.

const VIEWS = {
  chart: { name: "Timeline", draw: () => drawChart() },
  list: { name: "List", draw: drawList, count: () => shownEvents().length },
  "left-off": { name: "Left off", draw: drawLeftOff, count: () => shownLeftOff().length },
  notes: { name: "Notes", draw: drawNotes, count: () => shownNotes().length },
};

function toggle(label, count, isOn, onclick, classes = "") {
  const children = [label, count !== undefined && el("span.count", {}, count.toLocaleString("en"))];
  return Object.assign(button(children, onclick, classes), { ariaPressed: isOn });
}

/** Draws a row of buttons anew, and leaves the focus on the one that had it. */
function refill(id, buttons) {
  const focused = [...byId(id).children].indexOf(document.activeElement);
  fill(byId(id), buttons).children[focused]?.focus();
}

function drawToolbar() {
  const { events } = state.record;
  const tab = ([view, { name, count }]) => toggle(name, count?.(), view === state.view, () => changeView({ view }));
  const typeToggle = ([type, name]) => {
    const flip = () => {
      if (!state.hiddenTypes.delete(type)) state.hiddenTypes.add(type);
      changeView({});
    };
    return toggle([el("i.dot"), name], undefined, !state.hiddenTypes.has(type), flip, type);
  };
  const flagToggle = ([flag, { name, holds }]) => {
    const count = events.filter(holds).length;
    const isOn = state.flag === flag;
    return (
      (count > 0 || isOn) && toggle([badge(flag), name], count, isOn, () => changeView({ flag: isOn ? null : flag }))
    );
  };
  refill("tabs", Object.entries(VIEWS).map(tab));
  refill("types", Object.entries(TYPES).map(typeToggle));
  refill("flags", Object.entries(FLAGS).map(flagToggle));
  const shown = shownEvents().length;
  fill(byId("filtered"), shown < events.length && `Filtered: ${shown} of ${counted(events.length, "event")}.`);
  const dates = DATA.notes
    .map((note) => note.date)
    .filter(Boolean)
    .sort();
  const born = DATA.birth_date && `born ${dateWords(DATA.birth_date)}`;
  const facts = [
    born,
    counted(events.length, "event"),
    counted(DATA.notes.length, "note"),
    periodWords(dates[0], dates.at(-1)),
  ];
  fill(byId("summary"), facts.filter(Boolean).join(" · "));
  drawTray();
}

function setUpToolbar() {
  document.title = `${DATA.patient} · timeline`;
  fill(byId("patient"), DATA.patient);
  const [summary, list] = byId("warnings").children;
  byId("warnings").hidden = !DATA.warnings.length;
  fill(summary, counted(DATA.warnings.length, "warning"));
  fill(
    list,
    DATA.warnings.map((warning) => el("li", {}, warning)),
  );
  byId("search").oninput = ({ target }) =>
    changeView({ query: target.value.toLowerCase().trim().split(/\s+/).join(" ") });
  byId("linear").onchange = ({ target }) => changeView({ linear: target.checked });
  byId("zoom-in").onclick = () => zoomBy(1.6);
  byId("zoom-out").onclick = () => zoomBy(1 / 1.6);
  byId("zoom-fit").onclick = () => zoomBy(0);
  const onWheel = (wheel) => {
    if (!wheel.ctrlKey) return;
    wheel.preventDefault();
    zoomBy(Math.exp(-wheel.deltaY / 300), wheel.clientX - byId("chart").getBoundingClientRect().left);
  };
  byId("chart").addEventListener("wheel", onWheel, { passive: false });
}
