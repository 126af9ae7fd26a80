// Text from the data only ever becomes a text node, never markup.
const $ = (selector, root = document) => root.querySelector(selector);
const data = JSON.parse($("#data").textContent);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (value != null) node.setAttribute(name, value);
  }
  for (const child of children.flat()) if (child != null) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => filled(document.createElement(tag), attributes, children);
const count = (number) => number.toLocaleString("en");
const fixed = (number, digits) => number.toFixed(digits).replace(/^-(?=[0.]*$)/, "").replace("-", "−");
const folded = (text) => text.normalize("NFKD").replace(/\p{M}/gu, "").toLowerCase();
const indices = (length) => Array.from({ length }, (_, index) => index);

const HEADINGS = new Map([
  ["se", "SE"], ["sigma0", "S₀"], ["rank_change", "Δ rank"], ["rating_change", "Δ rating"],
  ["rank_best", "Best rank"], ["rank_worst", "Worst rank"], ["schedule_strength", "Schedule"],
]);
const heading = (name) =>
  HEADINGS.get(name) ?? name.replaceAll("_", " ").replace(/^./, (first) => first.toUpperCase());

// Only one page of rows is ever in the document, so size costs next to nothing.
class DataTable {
  constructor(root, pageSize) {
    Object.assign(this, { root, pageSize, search: $("input", root), sort: null });
    this.search?.addEventListener("input", () => this.select());
    $(".back", root).onclick = () => this.draw(this.first - pageSize);
    $(".next", root).onclick = () => this.draw(this.first + pageSize);
  }

  show(columns) {
    this.columns = columns;
    this.texts = null;
    const cells = columns.map((column) => {
      const button = html("button", { title: column.name }, heading(column.name));
      button.onclick = () => this.sortBy(column);
      return html("th", { scope: "col", class: this.style(column) }, button);
    });
    $("thead", this.root).replaceChildren(html("tr", {}, cells));
    this.order();
  }

  sortBy({ name, digits }) {
    const upFirst = digits == null || /rank(?!_change)|seed|group|line|slot/.test(name);
    const sign = this.sort?.name === name ? -this.sort.sign : upFirst ? 1 : -1;
    this.sort = { name, sign };
    this.order();
  }

  order() {
    const sorted = this.columns.find((column) => column.name === this.sort?.name);
    this.ordered = indices(this.columns[0]?.values.length ?? 0);
    if (sorted) {
      const { values } = sorted, { sign } = this.sort;
      const isText = values.some((value) => typeof value === "string");
      const compare = isText ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
      this.ordered.sort((a, b) =>
        values[a] == null || values[b] == null
          ? (values[a] == null) - (values[b] == null)
          : sign * compare(values[a], values[b]));
    }
    this.root.querySelectorAll("thead th").forEach((cell, index) => {
      cell.ariaSort = this.columns[index] !== sorted ? null : this.sort.sign > 0 ? "ascending" : "descending";
    });
    this.select();
  }

  select() {
    const words = folded(this.search?.value ?? "").split(/\s+/).filter(Boolean);
    this.rows = this.ordered;
    if (words.length) {
      const searched = this.columns.filter(({ name, digits }) => digits == null || name === "season");
      const text = (row) => searched.map(({ name, values }) => values[row] === true ? name : values[row] || "");
      this.texts ??= indices(this.ordered.length).map((row) => folded(text(row).join("\n")));
      this.rows = this.ordered.filter((row) => words.every((word) => this.texts[row].includes(word)));
    }
    this.draw(0);
  }

  draw(first) {
    this.first = first;
    const page = this.rows.slice(first, first + this.pageSize), total = this.rows.length;
    $("tbody", this.root).replaceChildren(
      ...page.map((row) => html("tr", {}, this.columns.map((column) => this.cell(column, row)))));
    $("[role=status]", this.root).textContent =
      total ? `${count(first + 1)}–${count(first + page.length)} of ${count(total)}` : "No rows match.";
    const back = $(".back", this.root), next = $(".next", this.root);
    back.disabled = first === 0;
    next.disabled = first + page.length >= total;
    back.hidden = next.hidden = total <= this.pageSize;
  }

  cell(column, row) {
    const value = column.values[row], style = this.style(column);
    if (value == null || value === false) return html("td", { class: style });
    if (value === true) return html("td", { class: style }, "yes");
    if (column.digits == null) return html("td", { class: style, title: value }, value);
    if (!/^(rank|rating)_change$/.test(column.name)) {
      return html("td", { class: style }, fixed(value, column.digits));
    }
    if (!value) return html("td", { class: `${style} quiet` }, "–");
    const [direction, mark] = value > 0 ? ["up", "▲"] : ["down", "▼"];
    return html("td", { class: `${style} ${direction}` }, `${mark} ${fixed(Math.abs(value), column.digits)}`);
  }

  style({ name, digits }) {
    return `${digits == null ? "text" : "number"} ${["team", "rating", "detail"].includes(name) ? name : ""}`;
  }
}
