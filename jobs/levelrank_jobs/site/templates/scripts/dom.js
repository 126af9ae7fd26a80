// Building elements. Text from the data only ever becomes a text node, never markup.
const $ = (selector, root = document) => root.querySelector(selector);
const data = JSON.parse($("#data").textContent);

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.replace(/^on/, ""), value);
    else if (value != null && value !== false) node.setAttribute(name, value);
  }
  for (const child of children.flat(Infinity)) if (child != null && child !== false) node.append(child);
  return node;
}
const html = (tag, attributes, ...children) => fill(document.createElement(tag), attributes, children);
const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

function replaceContent(node, ...children) {
  node.replaceChildren();
  fill(node, {}, children);
}

const quiet = (...children) => html("p", { class: "quiet" }, children);
const card = (id, title, ...children) => html("section", { id }, title && html("h2", {}, title), children);
const pair = (...cards) => html("div", { class: "pair" }, cards);

// Large figures side by side, each as [label, value, remark]. One with no value is left out.
const figures = (...entries) => html("dl", { class: "figures" },
  entries.filter((entry) => entry && entry[1] != null).map(([label, value, remark]) =>
    html("div", {}, html("dt", {}, label), html("dd", {}, value, remark && html("small", {}, remark)))));

// A list of [value, text] to choose from.
function choice(id, label, options, chosen, onChoose) {
  const select = html("select", { id, autocomplete: "off", onchange: () => onChoose(select.value) },
    options.map(([value, text]) => html("option", { value, selected: String(value) === String(chosen) }, text)));
  return html("label", { class: "choice" }, html("span", {}, label), select);
}
