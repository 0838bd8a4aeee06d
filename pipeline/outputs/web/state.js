// What the reader is looking at, and every way in which that can change.

const state = {
  record: WRITTEN,
  // This visit's corrections, each with its description and the record as it was before.
  history: [],
  saved: null,
  view: "chart",
  query: "",
  hiddenTypes: new Set(),
  flag: null,
  // Null until the reader zooms, so that a long record can open wider than the window.
  zoom: null,
  linear: false,
  event: null,
  // The marked words in the note: a mention, a date or a search hit.
  span: null,
  note: DATA.notes[0]?.id,
  // The correction that is being made: merge, split, redate or add.
  form: null,
};

const eventById = (id) => state.record.events.find((event) => event.id === id);
const selectedEvent = () => eventById(state.event);
const hasUnsaved = () => state.history.length > 0 && state.saved !== state.history.at(-1);

function matchesQuery(...texts) {
  const text = texts.join("\n").toLowerCase();
  return state.query.split(" ").every((word) => text.includes(word));
}

function shownEvents() {
  const names = (event) => [event.label, event.concept, ...event.broader, ...event.codes];
  return state.record.events.filter(
    (event) =>
      !state.hiddenTypes.has(event.type) &&
      (!state.flag || FLAGS[state.flag].holds(event)) &&
      (!state.query || matchesQuery(...names(event), ...event.mentions.map((mention) => mention.text))),
  );
}

function shownLeftOff() {
  return state.record.leftOff.filter((mention) => !state.hiddenTypes.has(mention.type) && matchesQuery(mention.text));
}

function changeView(changes) {
  Object.assign(state, changes);
  drawToolbar();
  drawView();
}

function changeSelection(changes) {
  Object.assign(state, changes);
  state.note = state.span?.note ?? state.note;
  drawSelection();
}

/** While a merge is being made, choosing an event names its other half. */
function chooseEvent(event, span = event.mentions[0]) {
  if (state.form === "merge" && event.id !== state.event) return mergeWith(event);
  // An event that the filters hide cannot be pointed at.
  if (!shownEvents().includes(event)) clearFilters();
  changeSelection({ event: event.id, span, form: null });
}

const chooseWords = (span) => changeSelection({ event: null, span, form: null });
const showWords = (span) => changeSelection({ span });

function chooseNote(note) {
  Object.assign(state, { note, span: state.event || state.form ? state.span : null });
  drawNote();
  if (!state.event && !state.form) drawDetails();
}

function clearFilters() {
  byId("search").value = "";
  changeView({ query: "", hiddenTypes: new Set(), flag: null });
}

function correct(description, correction) {
  state.history.push({ description, correction, before: state.record });
  const record = previewed(state.record, correction, state.history.length);
  const [span] = correction.mentions;
  changeView({ record });
  changeSelection({ event: eventHolding(record.events, span)?.id, span, form: null });
}

function undo() {
  const { before, correction } = state.history.pop();
  const [span] = correction.mentions;
  changeView({ record: before });
  changeSelection({ event: eventHolding(before.events, span)?.id, span, form: null });
}
