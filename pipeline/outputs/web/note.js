// The note, with its mentions marked.

/** In rising order of precedence, for where they overlap. */
function marksOf(note) {
  const here = (span) => span?.note === note;
  const selected = selectedEvent();
  const leftOff = state.record.leftOff.filter(here).map((span) => ({
    span,
    style: `left-off.${span.reason}`,
    title: `Left off: ${REASONS[span.reason].toLowerCase()}`,
    choose: () => chooseWords(span),
  }));
  const mentions = state.record.events.flatMap((event) =>
    event.mentions.filter(here).map((span) => ({
      span,
      style: `mention.${event.type}.${event === selected ? "selected" : ""}`,
      title: `${event.label} · ${event.start_words}`,
      choose: () => chooseEvent(event, span),
    })),
  );
  const dates = [selected?.start.evidence, selected?.stop.evidence].filter(here);
  const evidence = dates.map((span) => ({ span, style: "evidence", title: `Dates ${selected.label}` }));
  return [
    ...[state.span].filter(here).map((span) => ({ span, style: "", title: "" })),
    ...evidence,
    ...leftOff,
    ...mentions,
  ];
}

function markedText(note) {
  const marks = marksOf(note).map((mark, precedence) => ({ ...mark, precedence }));
  const opening = groupBy(marks, (mark) => mark.span.start);
  const cuts = [...new Set([0, ...marks.flatMap(({ span }) => [span.start, span.end])])].sort((a, b) => a - b);
  let open = [];
  return cuts.map((start, index) => {
    // A lone carriage return would not break the line. A line feed is as long, so offsets hold.
    const text = noteText(note, start, cuts[index + 1]).replace(/\r(?!\n)/g, "\n");
    open = [...open, ...(opening.get(start) ?? [])].filter(({ span }) => span.end > start);
    if (!open.length) return text;
    const { style, title, choose } = open.reduce((a, b) => (a.precedence > b.precedence ? a : b));
    const isCurrent = open.some(({ span }) => span === state.span);
    const onclick = () => getSelection().isCollapsed && choose?.();
    return el(`mark.${style}.${isCurrent ? "current" : ""}`, { title, onclick }, text);
  });
}

function drawNote() {
  const pane = byId("note");
  const place = DATA.notes.findIndex((note) => note.id === state.note);
  const scrolled = byId("note-choice").dataset.shown === `${place}` ? pane.scrollTop : 0;
  byId("note-choice").selectedIndex = byId("note-choice").dataset.shown = place;
  byId("note-back").disabled = place <= 0;
  byId("note-on").disabled = place === DATA.notes.length - 1;
  fill(pane, place >= 0 && markedText(state.note)).scrollTop = scrolled;
  const current = pane.querySelector(".current");
  const top = current?.offsetTop - pane.scrollTop;
  if (top < 0 || top > pane.clientHeight - 40) pane.scrollTop = current.offsetTop - pane.clientHeight / 3;
}

function stepNote(step) {
  const next = DATA.notes[DATA.notes.findIndex((note) => note.id === state.note) + step];
  if (next) chooseNote(next.id);
}

/** The words that the reader has selected in the note, without the space around them. */
function selectedWords() {
  const selection = getSelection();
  const range = selection.rangeCount ? selection.getRangeAt(0) : null;
  if (!range || !byId("note").contains(range.commonAncestorContainer) || !range.toString().trim()) return null;
  const lead = new Range();
  lead.setStart(byId("note"), 0);
  lead.setEnd(range.startContainer, range.startOffset);
  const end = characterCount(lead.toString() + range.toString().trimEnd());
  return { note: state.note, start: end - characterCount(range.toString().trim()), end };
}

function setUpNote() {
  const choices = DATA.notes.map((note) => el("option", {}, `${noteWords(note.id)} · ${note.id}`));
  fill(byId("note-choice"), choices).onchange = ({ target }) => chooseNote(DATA.notes[target.selectedIndex].id);
  byId("note-back").onclick = () => stepNote(-1);
  byId("note-on").onclick = () => stepNote(1);
  document.addEventListener("selectionchange", () => (byId("add-words").hidden = !selectedWords()));
  // Pressing the button must not clear the selection that it is about.
  byId("add-words").onmousedown = (press) => press.preventDefault();
  byId("add-words").onclick = () => {
    const span = selectedWords();
    const known = eventHolding(state.record.events, span);
    if (known) chooseEvent(known, span);
    else changeSelection({ event: null, span, form: "add" });
  };
}
