// The controls by which a correction is made.

const openForm = (form) => changeSelection({ form });
const cancelButton = () => button("Cancel", () => openForm(null));

function mergeWith(other) {
  const event = selectedEvent();
  const mentions = [...quotesOf(event), ...quotes(other.mentions, event.type)];
  correct(`Merged ${event.label} with ${other.label}`, { action: "merge", mentions });
}

function keepApart(other) {
  const event = selectedEvent();
  correct(`Kept ${event.label} apart from ${other.label}`, {
    action: "split",
    mentions: quotesOf(event),
    rest: quotesOf(other),
  });
}

function actionButtons(event) {
  const act = (verb, action) => () => correct(`${verb} ${event.label}`, { action, mentions: quotesOf(event) });
  return el(
    "div.actions",
    {},
    FLAGS.suspected.holds(event) && button("Confirm", act("Confirmed", "add")),
    button("Redate…", () => openForm("redate")),
    button("Merge…", () => openForm("merge")),
    event.mentions.length > 1 && button("Split…", () => openForm("split")),
    button("Reject", act("Rejected", "reject")),
  );
}

/** `submit` makes the correction, or returns what is wrong with it. */
function form(fields, buttons, submit) {
  const fault = el("p.fault", { role: "alert" });
  const onsubmit = (submission) => {
    submission.preventDefault();
    fill(fault, submit(submission.submitter.value));
  };
  const submitters = buttons.map((value, index) => el(index ? "button" : "button.primary", { value }, value));
  return el("form", { onsubmit }, fields, fault, el("div.actions", {}, submitters, cancelButton()));
}

function dateFields(start, stop) {
  const field = (value, placeholder) => el("input", { value, placeholder, autocomplete: "off" });
  const inputs = [field(start, "unknown"), field(stop, "unknown")];
  const fields = [
    el("div.fields", {}, el("label", {}, "Start", inputs[0]), el("label", {}, "Stop", inputs[1])),
    el("p.muted", {}, "As 2021, 2021-03 or 2021-03-14. A stop may be “ongoing”."),
  ];
  return [fields, () => inputs.map((input) => input.value.trim().toLowerCase() || "unknown")];
}

function isDate(text) {
  const isWellFormed = /^(?!0000)\d{4}(-\d\d){0,2}$/.test(text) && !Number.isNaN(dayNumber(text));
  return isWellFormed && isoDay(dayNumber(text)).startsWith(text);
}

function dateFault(start, stop) {
  if (!isDate(start) && start !== "unknown") return "The start is not a date.";
  if (!isDate(stop) && stop !== "unknown" && stop !== "ongoing") return "The stop is not a date.";
  return isDate(start) && isDate(stop) && stop < start.slice(0, stop.length) && "The stop is before the start.";
}

function redateForm(event) {
  const old = [event.start.date ?? "", event.stop.status === "ongoing" ? "ongoing" : (event.stop.date ?? "")];
  const [fields, read] = dateFields(...old);
  return form(fields, ["Set dates"], () => {
    let [start, stop] = read();
    const keepsStop = stop === (old[1] || "unknown");
    // An event that began and ended on one day moves as a whole.
    if (keepsStop && old[0] && old[0] === old[1]) stop = start;
    const fault = dateFault(start, stop);
    if (fault) return fault;
    // A date that was not touched is left to the notes, unless it is the start and nothing was touched.
    const movesStop = stop !== (old[1] || "unknown");
    const dates = { ...((start !== (old[0] || "unknown") || !movesStop) && { start }), ...(movesStop && { stop }) };
    correct(`Redated ${event.label}`, { action: "redate", mentions: quotesOf(event), ...dates });
  });
}

function splitForm(event) {
  const boxes = event.mentions.map(() => el("input", { type: "checkbox", ariaLabel: "Does not belong" }));
  const fields = [el("p", {}, "Tick the mentions that do not belong to this event."), mentionList(event, boxes)];
  return form(fields, ["Make a new event", "Reject them"], (choice) => {
    const side = (ticked) => quotesOf(event).filter((_, index) => boxes[index].checked === ticked);
    const [mentions, rest] = [side(true), side(false)];
    if (!mentions.length || !rest.length) return "Tick some of the mentions, but not all.";
    const what = `${counted(mentions.length, "mention")} of ${event.label}`;
    if (choice === "Reject them") correct(`Rejected ${what}`, { action: "reject", mentions });
    else correct(`Split off ${what}`, { action: "split", mentions, rest });
  });
}

function mergeForm() {
  const prompt = el("p.prompt", {}, "Click the event that is the same as this one, on the timeline or in a note.");
  return [prompt, el("div.actions", {}, cancelButton())];
}

function addForm(span) {
  const types = Object.keys(TYPES).map((type) => el("option", { selected: type === (span.type ?? "problem") }, type));
  const type = el("select", {}, types);
  const [fields, read] = dateFields("", "");
  fields[0].prepend(el("label", {}, "Type", type));
  return form(fields, ["Add event"], () => {
    const [start, stop] = read();
    const fault = dateFault(start, stop);
    if (fault) return fault;
    const mentions = quotes([span], type.value);
    const dates = { ...(start !== "unknown" && { start }), ...(stop !== "unknown" && { stop }) };
    correct(`Added ${mentions[0].text}`, { action: "add", mentions, ...dates });
  });
}

function drawTray() {
  const { history } = state;
  byId("tray").hidden = !history.length;
  if (!history.length) return;
  const save = () => {
    saveCorrections(history.map((step) => step.correction));
    state.saved = history.at(-1);
    drawTray();
  };
  const status = hasUnsaved()
    ? [el("b", {}, `${counted(history.length, "correction")}, not saved.`), ` ${history.at(-1).description}.`]
    : [el("b", {}, "Saved."), " Apply the file with ", el("code", {}, "clinseq correct OUT FILE"), ", then reload."];
  const title = history.map((step) => step.description).join("\n");
  fill(byId("tray"), el("p", { title }, status), button("Undo", undo), button("Save corrections", save, "primary"));
}
