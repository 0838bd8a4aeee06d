// What is known of the selected event or words, and where it came from.

const CONFLICTS = { date: "its date", side: "its side", polarity: "whether it happened" };
const BASES = {
  stated: "stated as",
  computed: "worked out from",
  note_date: "the note’s date,",
  unknown: "bounded by",
};
const BARE_BASES = { stated: "stated", computed: "worked out from other dates", note_date: "the date of its note" };

function sourceOf(point, event) {
  const { evidence, basis, confidence } = point;
  if (!evidence) {
    if (event.corrected && confidence === 1 && ["stated", "unknown"].includes(basis)) return "set in review";
    return BARE_BASES[basis] ?? "no note gives a date";
  }
  const words = `“${noteText(evidence.note, evidence.start, evidence.end)}”`;
  const note = el("span.when", {}, `(${noteWords(evidence.note)})`);
  return [`${BASES[basis]} `, button(words, () => showWords(evidence), "link"), " ", note];
}

function pointRow(name, words, point, event) {
  const place = placeOf(point);
  const isLoose = point.date && `${place.possible}` !== `${daysOf(point.date)}`;
  const days = isLoose && [place.possible[0], place.possible[1] - 1].map((day) => dateWords(isoDay(day)));
  const bounds = isLoose && ` · between ${days.join(" and ")}`;
  const hasSource = !point.status || point.date || point.evidence;
  const source = hasSource && el("span.muted", {}, bounds, " · ", sourceOf(point, event));
  return [el("dt", {}, name), el("dd", {}, el("b", {}, words), source)];
}

function mentionRow(mention, claim, box) {
  const isCurrent = state.span && spanKey(state.span) === spanKey(mention);
  const remarks = [noteWords(mention.note), mention.copied && "copied forward"].filter(Boolean).join(" · ");
  const source = el("span.source", {}, remarks, claim && el("span.claim", {}, ` · says ${claim}`));
  // Within the split form, drawing the details anew would clear the ticks.
  const show = () =>
    box ? (Object.assign(state, { span: mention, note: mention.note }), drawNote()) : showWords(mention);
  const words = button([source, el("span.passage", {}, passage(mention, 30))], show, "cited");
  return el(isCurrent && !box ? "li.current" : "li", {}, box, words);
}

function mentionList(event, boxes = []) {
  return el(
    "ul.mentions",
    {},
    event.mentions.map((mention, index) => mentionRow(mention, event.claims[mention.id], boxes[index])),
  );
}

function doubtsAbout(event) {
  const doubt = (flag, ...words) => el(`li.${flag}`, {}, badge(flag), el("div", {}, words));
  const conflict = ({ about, mentions }) => {
    const disputed = [...event.mentions, ...state.record.leftOff].filter((mention) => mentions.includes(mention.id));
    const sides = [...groupBy(disputed, (mention) => event.claims[mention.id])];
    const links = sides.map(([claim, [first]], index) => [
      index ? " or " : ": ",
      button(claim, () => showWords(first), "link"),
    ]);
    return doubt("conflict", `The notes disagree about ${CONFLICTS[about]}`, links, ".");
  };
  const duplicate = ({ event: id, probability }) => {
    const other = eventById(id);
    return doubt(
      "duplicate",
      "May be the same as ",
      button(other.label, () => chooseEvent(other), "link"),
      `, ${other.start_words} (${percent(probability)}). `,
      el(
        "span.choices",
        {},
        button("Same", () => mergeWith(other)),
        button("Different", () => keepApart(other)),
      ),
    );
  };
  return el(
    "ul.doubts",
    {},
    FLAGS.suspected.holds(event) && doubt("suspected", "Only suspected: no note confirms it."),
    event.conflicts.map(conflict),
    event.possibly_same.filter((same) => eventById(same.event)).map(duplicate),
    event.pending &&
      doubt("corrected", "A preview. Its label, dates and order are settled when the corrections are applied."),
  );
}

function eventDetails(event) {
  const concept = event.concept.toLowerCase() !== event.label.toLowerCase() && event.concept;
  const certainty = !event.corrected && `confidence ${percent(event.confidence)}`;
  const facts = [event.type, concept, ...event.codes.slice(0, 3), certainty].filter(Boolean).join(" · ");
  const forms = { redate: redateForm, merge: mergeForm, split: splitForm };
  return [
    el(`h2.${event.type}`, {}, el("i.dot"), event.label),
    el("p.muted", { title: event.codes.join(" ") }, facts),
    el(
      "dl.dates",
      {},
      pointRow("Start", event.start_words, event.start, event),
      event.stop_words && pointRow("Stop", event.stop_words, event.stop, event),
    ),
    state.form ? forms[state.form](event) : [doubtsAbout(event), actionButtons(event)],
    state.form !== "split" && mentionList(event),
  ];
}

function wordsDetails(span) {
  const leftOff = state.record.leftOff.find((mention) => spanKey(mention) === spanKey(span));
  const cue = leftOff?.cue && ` (${leftOff.cue})`;
  return [
    el("h2", {}, noteText(span.note, span.start, span.end)),
    el("p.muted", {}, leftOff ? [`Left off: ${REASONS[leftOff.reason].toLowerCase()}`, cue] : noteWords(span.note)),
    state.form === "add"
      ? addForm(leftOff ?? span)
      : leftOff &&
        el(
          "div.actions",
          {},
          button("Add to the timeline…", () => openForm("add")),
        ),
  ];
}

function drawDetails() {
  const pane = byId("details");
  const event = selectedEvent();
  const hint = "Click an event to see its mentions and the source of its date. Select words in a note to add an event.";
  const scrolled = pane.dataset.shown === state.event && !state.form ? pane.scrollTop : 0;
  const hadFocus = pane.contains(document.activeElement);
  pane.dataset.shown = state.event;
  fill(pane, event ? eventDetails(event) : state.span ? wordsDetails(state.span) : el("p.muted", {}, hint));
  pane.scrollTop = scrolled;
  if (state.form) pane.querySelector("input, .actions button").focus();
  else if (hadFocus) pane.querySelector(".current button, .actions button")?.focus({ preventScroll: true });
}
