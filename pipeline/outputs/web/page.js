// Puts the parts together and starts the page.

const PRINTED_WIDTH = 960;

/** Only one event is a tab stop, since there may be thousands; the arrow keys reach the others. */
function markSelected() {
  const events = [...byId(state.view).querySelectorAll(".event")];
  const selected = events.find((element) => element.dataset.event === state.event);
  const twins = selectedEvent()?.possibly_same.map((same) => same.event) ?? [];
  for (const element of events) {
    element.classList.toggle("selected", element === selected);
    element.classList.toggle("twin", twins.includes(element.dataset.event));
    if (element.tabIndex === 0) element.tabIndex = -1;
  }
  if (events.length) (selected ?? events[0]).tabIndex = 0;
  return selected;
}

function drawView() {
  for (const view of Object.keys(VIEWS)) {
    byId(view).classList.toggle("shown", view === state.view);
    if (view !== state.view) fill(byId(view));
  }
  byId("chart-tools").classList.toggle("shown", state.view === "chart");
  VIEWS[state.view].draw();
  markSelected();
}

function drawSelection() {
  document.body.classList.toggle("merging", state.form === "merge");
  drawDetails();
  drawNote();
  if (state.view === "chart") drawNearby();
  const selected = markSelected();
  (selected?.querySelector(".label") ?? selected)?.scrollIntoView({ block: "nearest", inline: "nearest" });
}

function drawForPrint() {
  drawChart(PRINTED_WIDTH, 1);
  drawNearby(Infinity);
  drawList();
  byId("warnings").open = true;
}

setUpToolbar();
setUpNote();
changeView({});
drawSelection();
byId("chart").onscroll = () => drawNearby() && markSelected();
addEventListener("keydown", onKey);
addEventListener("resize", () => state.view === "chart" && !matchMedia("print").matches && drawView());
addEventListener("beforeprint", drawForPrint);
addEventListener("afterprint", () => {
  byId("warnings").open = false;
  drawView();
});
// Corrections are kept nowhere but in the file that the reviewer saves, since they quote the notes.
addEventListener("beforeunload", (leaving) => hasUnsaved() && leaving.preventDefault());
