// The three views that are tables: events in order, what was left off, and the notes.

const MOST_HITS = 5;

function nothingShown(what) {
  const isFiltered = state.query || state.flag || state.hiddenTypes.size > 0;
  return el(
    "p.nothing",
    {},
    isFiltered ? [`No ${what} match. `, button("Show all", clearFilters, "link")] : `No ${what}.`,
  );
}

function table(headings, rows) {
  const head = el(
    "thead",
    {},
    el(
      "tr",
      {},
      headings.map((heading) => el("th", {}, heading)),
    ),
  );
  return el("table", {}, head, el("tbody", {}, rows));
}

const cell = (style, ...children) => el(`td.${style}`, {}, children);

function drawList() {
  const row = (event) => {
    const notes = new Set(event.mentions.map((mention) => mention.note));
    return el(
      "tr",
      {},
      cell("when", event.start_words),
      cell("", eventButton(event, "listed", el("i.dot"), labelOf(event))),
      cell("muted", event.type),
      cell("muted", event.stop_words),
      cell("muted.when", notes.size > 1 ? counted(notes.size, "note") : noteWords(event.mentions[0].note)),
    );
  };
  const rows = shownEvents().map(row);
  fill(byId("list"), rows.length ? table(["Start", "Event", "Type", "Stop", "Source"], rows) : nothingShown("events"));
}

function drawLeftOff() {
  const groups = groupBy(shownLeftOff(), (mention) => mention.reason);
  const row = (mention) =>
    el(
      "tr",
      {},
      cell(
        "words",
        button(mention.text, () => chooseWords(mention), "link"),
      ),
      cell("passage", passage(mention)),
      cell("muted.when", noteDate(NOTES.get(mention.note))),
    );
  const section = (reason) => {
    const mentions = groups.get(reason);
    const summary = el("summary", {}, REASONS[reason], " ", el("span.muted", {}, `${mentions.length}`));
    const open = mentions.length <= 200 && (reason !== "routine" || state.query !== "");
    const details = el("details.reason", { open }, summary);
    // Thousands of normal findings are drawn only if they are asked for.
    const draw = () => fill(details, summary, el("table", {}, el("tbody", {}, mentions.map(row))));
    if (open) draw();
    else details.addEventListener("toggle", draw, { once: true });
    return details;
  };
  const sections = Object.keys(REASONS)
    .filter((reason) => groups.has(reason))
    .map(section);
  fill(byId("left-off"), sections.length ? sections : nothingShown("left-off mentions"));
}

/** The first few places where the search's words stand in a note, whether or not they are a mention. */
function searchHits(note) {
  const pattern = new RegExp(state.query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replaceAll(" ", "\\s+"), "giu");
  const hits = [];
  for (const { index, 0: words } of note.text.matchAll(pattern)) {
    const start = characterCount(note.text.slice(0, index));
    if (hits.push({ note: note.id, start, end: start + characterCount(words) }) > MOST_HITS) break;
  }
  return hits;
}

function shownNotes() {
  const notes = DATA.notes.map((note) => ({ note, hits: state.query ? searchHits(note) : [] }));
  return notes.filter(({ note, hits }) => hits.length || matchesQuery(note.id));
}

function drawNotes() {
  const hit = (span, index) =>
    index < MOST_HITS ? button(passage(span), () => chooseWords(span), "link.passage") : el("p.muted", {}, "and more");
  const row = ({ note, hits }) =>
    el(
      "tr",
      {},
      cell("when", noteDate(note)),
      cell("when", NOTE_KINDS[note.kind]),
      cell(
        "",
        button(note.id, () => chooseNote(note.id), "link"),
        hits.map(hit),
      ),
    );
  const rows = shownNotes().map(row);
  fill(byId("notes"), rows.length ? table(["Date", "Kind", "Note"], rows) : nothingShown("notes"));
}
