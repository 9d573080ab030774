// Sorting, filtering and folding of tables. Without this script every table simply shows whole.
"use strict";

const FIRST_ROWS = 12;
const MORE_ROWS = 200;
const collator = new Intl.Collator("en", { numeric: true });

// A number, a string, or null for a figure that was not measured.
function sortKey(cell) {
  if (!cell || cell.dataset.v === "") return null;
  return cell.dataset.v === undefined ? cell.textContent.trim() : Number(cell.dataset.v);
}

function compareKeys(a, b, direction) {
  if (a === null || b === null) return (a === null) - (b === null);
  const numbers = typeof a === "number" && typeof b === "number";
  return direction * (numbers ? a - b : collator.compare(String(a), String(b)));
}

function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

function enhance(table) {
  const body = table.tBodies[0];
  const headings = [...table.tHead.rows[0].cells];
  const folds = !table.classList.contains("whole") && body.rows.length > FIRST_ROWS + 3;
  const filter = element("input", { type: "search", placeholder: "Filter", className: "filter" });
  const more = element("button", { type: "button", className: "more" });
  let rows = [...body.rows];
  let limit = folds ? FIRST_ROWS : Infinity;

  function show() {
    const words = filter.value.toLowerCase().split(/\s+/).filter(Boolean);
    let matches = 0;
    for (const row of rows) {
      const content = words.length ? row.textContent.toLowerCase() : "";
      row.hidden = !words.every((word) => content.includes(word)) || ++matches > limit;
    }
    const left = matches - limit;
    more.hidden = left <= 0 && matches > 0;
    more.disabled = matches === 0;
    more.textContent =
      matches === 0 ? "No row matches"
      : left > MORE_ROWS ? `Show ${MORE_ROWS} more of ${matches.toLocaleString("en")}`
      : `Show all ${matches}`;
  }

  function sortBy(column) {
    const heading = headings[column];
    const keyed = rows.map((row) => [sortKey(row.cells[column]), row]);
    const previous = heading.getAttribute("aria-sort");
    const descending = previous
      ? previous === "ascending"
      : keyed.some(([key]) => typeof key === "number");
    headings.forEach((other) => other.removeAttribute("aria-sort"));
    heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
    rows = keyed.sort((a, b) => compareKeys(a[0], b[0], descending ? -1 : 1)).map(([, row]) => row);
    rows.forEach((row) => body.append(row));
    show();
  }

  if (rows.length < 2) return;
  headings.forEach((heading, column) => {
    const button = element("button", { type: "button", onclick: () => sortBy(column) });
    button.append(...heading.childNodes);
    heading.append(button);
  });
  if (rows.length > FIRST_ROWS) {
    filter.setAttribute("aria-label", "Filter the rows");
    filter.oninput = show;
    more.onclick = () => {
      limit += MORE_ROWS;
      show();
    };
    table.parentElement.before(filter);
    table.parentElement.after(more);
    show();
  }
}

// On a phone these tables have no heading row, so a number carries its heading along.
function labelCells(table) {
  const labels = [...table.tHead.rows[0].cells].map((heading) => heading.textContent);
  for (const cell of table.querySelectorAll("td.n")) cell.dataset.label = labels[cell.cellIndex];
}

document.querySelectorAll("table.stacked").forEach(labelCells);
document.querySelectorAll("table").forEach(enhance);
