// The patient's record as it was written into the page, and the words for its terms.

const TYPES = {
  encounter: "Encounters",
  problem: "Problems",
  test: "Tests",
  procedure: "Procedures",
  medication: "Medications",
};
const REASONS = {
  negated: "Denied or ruled out",
  planned: "Only planned",
  other_person: "Family or another person",
  hypothetical: "Hypothetical",
  allergy: "Allergy",
  generic: "Said in general",
  unlikely: "Too unlikely",
  rejected: "Rejected in review",
  routine: "Routine or normal",
};
const FLAGS = {
  suspected: { sign: "?", name: "Suspected", holds: (event) => event.modality === "hedged" },
  conflict: { sign: "!", name: "Conflict", holds: (event) => event.conflicts.length > 0 },
  duplicate: { sign: "≈", name: "Duplicate?", holds: (event) => event.possibly_same.length > 0 },
  corrected: { sign: "✓", name: "Corrected", holds: (event) => event.corrected },
};
const NOTE_KINDS = {
  ed: "Emergency",
  hp: "History and physical",
  progress: "Progress note",
  consult: "Consultation",
  clinic: "Clinic note",
  operative: "Operative note",
  radiology: "Radiology",
  pathology: "Pathology",
  discharge: "Discharge summary",
  nursing: "Nursing note",
  letter: "Letter",
  other: "Note",
};

const NOTES = new Map(DATA.notes.map((note) => [note.id, note]));
const WRITTEN = { events: DATA.events.map(({ event, ...words }) => ({ ...event, ...words })), leftOff: DATA.left_off };

const spanKey = (span) => `${span.note}:${span.start}-${span.end}`;
const overlap = (a, b) => a.note === b.note && a.start < b.end && b.start < a.end;
const flagsOf = (event) => Object.keys(FLAGS).filter((flag) => FLAGS[flag].holds(event));
const badge = (flag) => el(`i.badge.${flag}`, { title: FLAGS[flag].name, role: "img" }, FLAGS[flag].sign);
const noteDate = (note) => (note.date ? dateWords(note.date) : "undated");
const noteWords = (id) => `${NOTE_KINDS[NOTES.get(id).kind]}, ${noteDate(NOTES.get(id))}`;
const percent = (probability) => `${Math.round(100 * probability)}%`;

// Offsets count code points, as Python does. JavaScript's own count UTF-16 units, two for an emoji.
const characterCount = (text) => Array.from(text).length;

function noteText(id, start, end) {
  const note = NOTES.get(id);
  note.characters ??= /[\ud800-\udfff]/.test(note.text) ? Array.from(note.text) : note.text;
  const part = note.characters.slice(Math.max(0, start), end);
  return Array.isArray(part) ? part.join("") : part;
}

/** The span's words, marked, within as much of their paragraph as `reach` characters on either side allow. */
function passage(span, reach = 36) {
  const before = noteText(span.note, span.start - reach, span.start);
  const after = noteText(span.note, span.end, span.end + reach);
  const lead = before.split(/\n\s*\n/).at(-1);
  const trail = after.split(/\n\s*\n/)[0];
  return [
    lead === before && span.start > reach ? lead.replace(/^\S*\s*/, "…") : lead,
    el("b", {}, noteText(span.note, span.start, span.end)),
    trail === after && characterCount(after) === reach ? trail.replace(/[\s.]*\S*$/, "…") : trail,
  ];
}
