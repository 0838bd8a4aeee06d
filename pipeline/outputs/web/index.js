// The cohort's table, which can be sorted and searched.

const countColumn = (title, key) => ({
  title,
  style: "number",
  value: (row) => row[key] ?? -1,
  show: (row) => row[key] !== null && el(row[key] ? "span" : "span.zero", {}, row[key].toLocaleString("en")),
});

const COLUMNS = [
  {
    title: "Patient",
    value: (row) => row.patient,
    show: (row) => (row.link ? el("a", { href: row.link }, row.patient) : row.patient),
  },
  {
    title: "Dates of notes",
    style: "period",
    value: (row) => row.last_note ?? "",
    show: (row) => periodWords(row.first_note, row.last_note),
  },
  countColumn("Notes", "notes"),
  countColumn("Events", "events"),
  countColumn("Suspected", "suspected"),
  countColumn("Conflicts", "conflicts"),
  countColumn("Duplicates?", "duplicates"),
  countColumn("Corrected", "corrected"),
  { title: "Warnings", value: (row) => (row.failure ? Number.MAX_SAFE_INTEGER : row.warnings.length), show: troubles },
];
const byName = new Intl.Collator("en", { numeric: true }).compare;
const order = { column: COLUMNS[0], sign: 1 };

function troubles({ failure, warnings }) {
  if (failure) return el("span.failure", {}, failure);
  const list = el(
    "ul",
    {},
    warnings.map((warning) => el("li", {}, warning)),
  );
  return warnings.length > 0 && el("details", {}, el("summary", {}, counted(warnings.length, "warning")), list);
}

function sortBy(column) {
  const firstSign = column === COLUMNS[0] ? 1 : -1;
  Object.assign(order, { column, sign: column === order.column ? -order.sign : firstSign });
  drawPatients();
}

function drawPatients() {
  const wanted = byId("search").value.trim().toLowerCase();
  const { column, sign } = order;
  const compare = (a, b) => (typeof a === "number" ? a - b : byName(a, b));
  const rows = DATA.filter((row) => row.patient.toLowerCase().includes(wanted));
  rows.sort((a, b) => sign * compare(column.value(a), column.value(b)));
  const cells = (row) => COLUMNS.map(({ style = "", show }) => el(`td.${style}`, {}, show(row)));
  fill(
    byId("patients"),
    rows.map((row) => el("tr", {}, cells(row))),
  );
  COLUMNS.forEach((each, index) => {
    byId("headings").children[index].ariaSort = each !== column ? null : sign > 0 ? "ascending" : "descending";
  });
}

function summaryWords() {
  const total = (key) => DATA.reduce((sum, row) => sum + row[key], 0);
  const failed = DATA.filter((row) => row.failure).length;
  const counts = [counted(DATA.length, "patient"), counted(total("notes"), "note"), counted(total("events"), "event")];
  return [...counts, failed && `${failed} without a timeline`].filter(Boolean).join(" · ");
}

const heading = (column) =>
  el(
    `th.${column.style ?? ""}`,
    {},
    button(column.title, () => sortBy(column), "link"),
  );

document.title = "Timelines";
fill(byId("summary"), summaryWords());
fill(byId("headings"), COLUMNS.map(heading));
byId("search").oninput = drawPatients;
drawPatients();
