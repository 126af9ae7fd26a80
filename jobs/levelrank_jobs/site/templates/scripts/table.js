// A table to search, sort and page through, with its state in the address.
//
// A column has a `name` and a `label`, and may have: `about` (its meaning), `value(row)` to sort
// by, `cell(row)` to show (or `cellsFor(rows)` to make that for a page), `isText`, `lowFirst`,
// `unsorted`, and `style` (classes; "wide" hides it on a phone).
// `sectionOf(row)` gives a number: sections keep their order however the rows are sorted.
const SHOW_ALL_UP_TO = 5000;
const collator = new Intl.Collator("en", { numeric: true });
const valueOf = (column, row) => column.value ? column.value(row) : row[column.name];
const styleOf = (column) => `${column.isText ? "text" : "number"} ${column.style ?? ""}`;

class Table {
  // `key` tells this table's part of the address from that of others in the view.
  // `explained` names the columns whose meaning a table above has given.
  constructor({ key = "", rows, columns, pageSize = 50, textsOf, sectionOf, sectionTitle, tools, explained = [] }) {
    Object.assign(this, { key, rows, pageSize, sectionOf, sectionTitle });
    this.columns = columns.filter((column) =>
      column && (!rows.length || rows.some((row) => valueOf(column, row) != null)));
    this.search = textsOf && searcher(textsOf);
    this.body = html("tbody", {});
    this.status = html("span", { class: "quiet", role: "status" });
    this.headings = this.columns.map((column) => this.heading(column));
    this.buttons = {
      more: this.button("more", "", () => this.change({ loose: 1, page: null })),
      all: this.button("all", "Show all", () => this.change({ page: this.get("page") === "all" ? null : "all" })),
      back: this.button("back", "Previous", () => this.turnTo(this.page - 1)),
      next: this.button("next", "Next", () => this.turnTo(this.page + 1)),
    };
    this.node = html("div", { class: "table" },
      (textsOf || tools) && html("div", { class: "tools" }, textsOf && this.searchBox(), tools),
      html("div", { class: "scroll" },
        html("table", { class: "data" }, html("thead", {}, html("tr", {}, this.headings)), this.body)),
      this.pager = html("div", { class: "pager" }, this.status, Object.values(this.buttons)),
      this.columnKey(explained));
    this.draw();
  }

  get(name) {
    return address.get(this.key + name);
  }

  change(changes, isStep = true) {
    const own = Object.entries(changes).map(([name, value]) => [this.key + name, value]);
    address.record(Object.fromEntries(own), { isStep });
    this.draw();
  }

  turnTo(page) {
    this.change({ page: page > 1 ? page : null });
    if (this.node.getBoundingClientRect().top < 0) this.node.scrollIntoView();
  }

  // A disabled button would lose the keyboard's focus, so it is only marked as disabled.
  button(style, text, action) {
    const onclick = () => button.ariaDisabled === "true" || action();
    const button = html("button", { id: `${this.key}${style}`, class: `button ${style}`, onclick }, text);
    return button;
  }

  searchBox() {
    return html("input", {
      id: `${this.key}search`, type: "search", placeholder: "Search this table", autocomplete: "off",
      "aria-label": "Search this table", value: this.get("q"),
      oninput: ({ target }) => this.change({ q: target.value, page: null, loose: null }, false),
    });
  }

  heading(column) {
    const first = `${column.isText || column.lowFirst ? "" : "-"}${column.name}`;
    const second = first === column.name ? `-${column.name}` : column.name;
    const onclick = () => this.change({ sort: this.get("sort") === first ? second : first, page: null });
    return html("th", { scope: "col", class: styleOf(column), "data-column": column.name },
      column.unsorted ? column.label : html("button", { title: column.about, onclick }, column.label));
  }

  columnKey(explained) {
    const entries = this.columns.filter((column) => column.about && !explained.includes(column.name));
    return entries.length > 0 && html("dl", { class: "key", "aria-label": "What the columns mean" },
      entries.map(({ label, about, style }) => html("div", { class: style?.includes("wide") && "wide" },
        html("dt", {}, label), " ", html("dd", {}, about))));
  }

  sorted() {
    const sort = this.get("sort");
    if (this.order && this.order.sort === sort) return this.order.rows;
    const column = this.columns.find(({ name }) => sort === name || sort === `-${name}`);
    const sign = sort === column?.name ? 1 : -1, sectionOf = this.sectionOf ?? (() => 0);
    const byColumn = (one, other) => {
      const a = valueOf(column, one), b = valueOf(column, other);
      if (a == null || b == null) return (a == null) - (b == null);
      return sign * (typeof a === "string" ? collator.compare(a, b) : a - b);
    };
    const rows = this.rows.slice().sort((a, b) => sectionOf(a) - sectionOf(b) || (column ? byColumn(a, b) : 0));
    this.headings.forEach((cell, index) => {
      cell.ariaSort = this.columns[index] !== column ? null : sign > 0 ? "ascending" : "descending";
    });
    this.order = { sort, rows };
    return rows;
  }

  // A whole name finds that name alone, so that Michigan can be had without Michigan St.
  matching() {
    const query = this.search && this.get("q")?.trim();
    if (!query) return { rows: this.sorted(), others: 0 };
    const { exact, all } = this.search(this.sorted(), query);
    const rows = exact.length && !this.get("loose") ? exact : all;
    return { rows, others: all.length - rows.length };
  }

  draw() {
    const { rows, others } = this.matching(), canShowAll = rows.length <= SHOW_ALL_UP_TO;
    const showsAll = this.get("page") === "all" && canShowAll;
    const size = showsAll ? SHOW_ALL_UP_TO : this.pageSize, pages = Math.max(Math.ceil(rows.length / size), 1);
    this.page = Math.min(Math.max(parseInt(this.get("page")) || 1, 1), pages);
    const first = (this.page - 1) * size, shown = rows.slice(first, first + size);
    for (const column of this.columns) if (column.cellsFor) column.cell = column.cellsFor(shown);
    replaceContent(this.body, shown.map((row, index) => [this.sectionRow(row, shown[index - 1]), this.row(row)]));

    const { more, all, back, next } = this.buttons, isShort = rows.length <= this.pageSize;
    this.status.textContent = rows.length
      ? `${count(first + 1)}–${count(first + shown.length)} of ${count(rows.length)}` : "Nothing matches.";
    this.pager.hidden = isShort && rows.length === this.rows.length;
    more.textContent = `Show ${count(others)} more like it`;
    if (!others && document.activeElement === more) $("input", this.node).focus();
    more.hidden = !others;
    all.textContent = showsAll ? "Show pages" : "Show all";
    all.hidden = isShort || !canShowAll;
    back.hidden = next.hidden = pages === 1;
    back.ariaDisabled = this.page === 1;
    next.ariaDisabled = this.page === pages;
  }

  sectionRow(row, above) {
    const title = this.sectionTitle?.(row);
    if (!title || (above && this.sectionTitle(above) === title)) return null;
    return html("tr", { class: "section" }, html("th", { colspan: this.columns.length, scope: "rowgroup" }, title));
  }

  row(row) {
    const content = (column) => valueOf(column, row) == null ? null : (column.cell?.(row) ?? valueOf(column, row));
    return html("tr", {},
      this.columns.map((column) => html("td", { class: styleOf(column), "data-column": column.name }, content(column))));
  }
}

const table = (settings) => new Table(settings).node;

// In a table of ratings the ranked teams come first, group by group, and then the unranked.
const sectionOf = (team) => (team.rank == null ? 1e9 : 0) + (team.group ?? 1);

// The settings for standings and projections, whose column "table" heads each conference's rows.
function byTable(rows, columns) {
  const order = new Map([...new Set(rows.map((row) => row.table))].map((name, index) => [name, index]));
  return {
    columns: columns.filter(({ name }) => name !== "table"), pageSize: 100,
    sectionOf: (row) => order.get(row.table), sectionTitle: (row) => row.table,
  };
}

// A column of a packed table, which site/glossary.py has described.
function describedColumn({ name, label, about, kind, digits, lowFirst, canBeCertain }) {
  const cell = {
    number: (row) => fixed(row[name], digits),
    chance: (row) => chanceCell(row[name], canBeCertain),
    share: (row) => `${fixed(100 * row[name], 1)}%`,
    date: (row) => fullDate(row[name]),
    mark: (row) => row[name] ? "yes" : "",
  }[kind];
  const style = { team: "team", detail: "detail", rating: "strong", home: "wraps", away: "wraps", model: "wraps" }[name];
  const isText = kind === "date" || (kind === "text" && !/(^|_)record$|_range$/.test(name));
  return { name, label, about, cell, lowFirst, style, isText };
}

// What a search of a packed table looks through.
function describedTexts(packed) {
  const searched = packed.filter(({ name, kind }) => ["text", "mark", "date"].includes(kind) || name === "season");
  const text = ({ name, label, kind }, row) => {
    if (row[name] == null) return null;
    if (kind === "mark") return row[name] ? label : null;
    return kind === "date" ? new Date(row[name] * DAY).toISOString().slice(0, 10) : row[name];
  };
  return (row) => searched.map((column) => text(column, row));
}
