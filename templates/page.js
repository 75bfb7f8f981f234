// Sorting, copying and fitting to the screen. The page reads whole without this script.

const WORDS = {
  copy: "Copy",
  copied: "Copied",
  copyHint: "Copy this table as plain numbers",
  sortHint: "Sort by this column. The arrow keys move between columns.",
};

const all = (selector, within = document) => [...within.querySelectorAll(selector)];

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

// ---- Copying ----

// Without a caret, a copied 10³ would read 103.
for (const power of all("sup")) {
  const caret = element("span", "copied", "^");
  caret.ariaHidden = "true";
  power.prepend(caret);
}

// A cell as a spreadsheet wants it: -1234.5, 1.2e-5, <0.0001.
function plainText(cell) {
  const bare = cell.cloneNode(true);
  for (const extra of all(".drawn, .spoken, .label", bare)) extra.remove();
  const text = bare.textContent.replace(/\s+/g, " ").trim();
  const number = text.replaceAll("−", "-").replace(/ ?× ?10\^\(?(-?\d+)\)?/, "e$1").replace(/,(?=\d{3})| /g, "");
  if (text === "–") return "";
  return /^[<>]?[-+]?[\d.]+(e-?\d+)?%?$/.test(number) && !cell.matches(".text") ? number : text;
}

function putOnClipboard(event, rows) {
  const inert = (text) => (/^[=+@"]|^-(?![\d.]+(e-?\d+)?%?$)/.test(text) ? `'${text}` : text);
  const texts = rows.map((cells) => cells.map((cell) => inert(plainText(cell))));
  const html = texts.map((row) => element("tr", "", ...row.map((text) => element("td", "", text))));
  event.clipboardData.setData("text/plain", texts.map((row) => row.join("\t")).join("\n"));
  event.clipboardData.setData("text/html", element("table", "", ...html).outerHTML);
  event.preventDefault();
}

let tableToCopy = null;

document.addEventListener("copy", (event) => {
  if (tableToCopy) return putOnClipboard(event, [...tableToCopy.rows].map((row) => [...row.cells]));
  const selection = getSelection();
  const touched = all("table").filter((table) => selection.containsNode(table, true));
  if (touched.length !== 1 || !touched[0].parentNode.contains(selection.getRangeAt(0).commonAncestorContainer)) return;
  const rows = [...touched[0].rows]
    .map((row) => [...row.cells].filter((cell) => selection.containsNode(cell, true)))
    .filter((cells) => cells.length);
  // A part of one cell is copied as it stands.
  const whole = rows.flat().length > 1 || rows[0]?.[0].textContent.trim() === selection.toString().trim();
  if (whole) putOnClipboard(event, rows.length > 1 ? rows.map((cells) => [...cells[0].parentNode.cells]) : rows);
});

function copyButton(table) {
  const button = Object.assign(element("button", "copy", WORDS.copy), { title: WORDS.copyHint, ariaLive: "polite" });
  button.addEventListener("click", () => {
    // Unlike navigator.clipboard, this needs no permission, which a notebook's frame would lack.
    tableToCopy = table;
    if (document.execCommand("copy")) button.textContent = WORDS.copied;
    tableToCopy = null;
    setTimeout(() => (button.textContent = WORDS.copy), 1500);
  });
  table.parentNode.after(element("div", "table-tools", button));
  return button;
}

// A formula is selected whole, by a click or as a part of a longer selection.
const formulas = all(".math > .copied");
for (const text of formulas) {
  text.parentNode.addEventListener("click", () => {
    if (getSelection().isCollapsed && !text.closest("th, summary, a")) getSelection().selectAllChildren(text);
  });
}
document.addEventListener("selectionchange", () => {
  for (const text of formulas) {
    text.parentNode.classList.toggle("selected", getSelection().containsNode(text.firstChild ?? text));
  }
});

// ---- Sorting ----

function cellValue(cell) {
  const text = plainText(cell);
  const number = Number(text.replace(/[<>%]/g, "").replace("∞", "Infinity") || NaN);
  return Number.isNaN(number) ? text : number;
}

function sortBy(heading) {
  const body = heading.closest("table").tBodies[0];
  const sign = heading.getAttribute("aria-sort") === "ascending" ? -1 : 1;
  for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
  heading.setAttribute("aria-sort", sign > 0 ? "ascending" : "descending");
  const rows = [...body.rows].map((row) => [cellValue(row.cells[heading.cellIndex]), row]);
  rows.sort(([a], [b]) => {
    if (typeof a !== typeof b) return typeof a === "number" ? -1 : 1;
    return sign * (typeof a === "number" ? a - b : a.localeCompare(b, "en", { numeric: true }));
  });
  body.append(...rows.map(([, row]) => row));
}

function sortButton(heading) {
  const button = Object.assign(element("button", "", ...heading.childNodes), { title: WORDS.sortHint });
  heading.append(button);
  heading.addEventListener("click", () => sortBy(heading));
  return button;
}

// A table is one tab stop, and the arrow keys move among its buttons.
function shareTabStop(buttons) {
  buttons.forEach((button, at) => {
    button.tabIndex = at === buttons.length - 1 ? 0 : -1;
    button.addEventListener("keydown", (event) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
      if (!step || event.altKey || event.metaKey) return;
      const shown = buttons.filter((each) => each.offsetParent);
      shown.at((shown.indexOf(button) + step) % shown.length).focus();
      event.preventDefault();
    });
  });
}

// ---- Fitting ----

const MOST_STACKED_ROWS = 5;

function addLabels(table) {
  let headings = table.rows[0].cells;
  for (const row of table.rows) {
    if (row.querySelector("th")) headings = row.cells;
    else for (const cell of row.cells) {
      const heading = headings[cell.cellIndex];
      const words = (heading.querySelector("button") ?? heading).cloneNode(true).childNodes;
      cell.classList.toggle("blank-cell", !cell.textContent.trim());
      cell.append(element("span", "", ...cell.childNodes));
      if (cell.cellIndex || !cell.matches(".text")) cell.prepend(element("span", "label", ...words));
    }
  }
}

function fitTable(frame) {
  const table = frame.querySelector("table");
  frame.classList.remove("snug", "stacked", "too-wide");
  frame.style.setProperty("--frame-width", `${frame.clientWidth}px`);
  const fits = () => frame.scrollWidth <= frame.clientWidth + 1;
  if (fits()) return;
  frame.classList.add("snug");
  if (fits()) return;
  const small = table.tBodies[0].rows.length <= MOST_STACKED_ROWS && !table.matches(".grid, .jobs");
  if (small && !table.querySelector(".label")) addLabels(table);
  frame.classList.add(small ? "stacked" : "too-wide");
}

function fitPlot(plot) {
  plot.classList.remove("enlarged");
  plot.classList.toggle("shrunk", plot.clientWidth < 0.85 * plot.firstElementChild.width.baseVal.value);
}

const widths = new Map();
const fitter = new ResizeObserver((entries) => {
  for (const { target, contentRect } of entries) {
    if (widths.get(target) === contentRect.width) continue;
    widths.set(target, contentRect.width);
    requestAnimationFrame(() => (target.matches(".scroll") ? fitTable(target) : all(".plot", target).forEach(fitPlot)));
  }
});

for (const table of all(".scroll > table")) {
  const sorts = table.matches(".sortable") && table.tBodies[0].rows.length > 2;
  shareTabStop([...(sorts ? all("thead th", table).map(sortButton) : []), copyButton(table)]);
  const frame = table.parentNode;
  frame.addEventListener("scroll", () => {
    frame.classList.toggle("at-end", frame.scrollLeft + frame.clientWidth >= frame.scrollWidth - 1);
  });
}
for (const plot of all(".plot")) plot.addEventListener("click", () => plot.classList.toggle("enlarged"));
document.fonts.ready.then(() => all(".scroll, figure").forEach((each) => fitter.observe(each)));

// ---- Moving about ----

// In a notebook's frame, a link to #name would load the notebook itself.
if (location.protocol === "about:") {
  for (const link of all('a[href^="#"]')) link.href = "about:srcdoc" + link.hash;
}

const toTop = document.querySelector(".to-top");
const showToTop = () => toTop?.toggleAttribute("hidden", scrollY < innerHeight);
addEventListener("scroll", showToTop, { passive: true });
showToTop();

addEventListener("beforeprint", () => {
  for (const step of all("details.step")) step.open = true;
});
