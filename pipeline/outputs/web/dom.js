// The one way that elements are made. A string always becomes text, never markup.

const DATA = JSON.parse(document.getElementById("data").textContent);
const MONTHS = ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];

const byId = (id) => document.getElementById(id);

/** `name` is a tag with its classes, as in "span.badge.conflict". Children may be nested, or false to be left out. */
function el(name, properties = {}, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = Object.assign(document.createElement(tag), properties);
  element.classList.add(...classes.filter(Boolean));
  return children.length ? fill(element, children) : element;
}

function fill(element, ...children) {
  element.replaceChildren();
  for (const child of children.flat(Infinity)) if (child) element.append(child);
  return element;
}

function button(label, onclick, classes = "") {
  return el(`button.${classes}`, { type: "button", onclick }, label);
}

function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

function dateWords(date) {
  const [year, month, day] = date.split("-");
  return [Number(day), MONTHS[month - 1], year].filter(Boolean).join(" ");
}

function periodWords(first, last) {
  return first ? [...new Set([first, last])].map(dateWords).join(" – ") : "";
}

function groupBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
