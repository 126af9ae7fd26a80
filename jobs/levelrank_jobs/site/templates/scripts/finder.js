// A box that suggests teams as a name is typed. It follows ARIA's combobox pattern.
const MOST_SUGGESTIONS = 8;
const searchTeams = searcher((team) => [team.team]);

function finder({ id, label, teams, value = "", onPick }) {
  let found = [], active = 0;
  const list = html("ul", { id: `${id}-list`, role: "listbox", "aria-label": label, hidden: true });
  const input = html("input", {
    id, value, type: "text", role: "combobox", placeholder: label, autocomplete: "off", spellcheck: "false",
    "aria-label": label, "aria-controls": list.id, "aria-autocomplete": "list", "aria-expanded": "false",
    oninput: suggest, onkeydown: steer, onblur: () => setOpen(false), onfocus: () => input.select(),
  });

  function setOpen(isOpen) {
    list.hidden = !isOpen;
    input.ariaExpanded = isOpen;
    if (!isOpen) input.removeAttribute("aria-activedescendant");
  }

  function suggest() {
    if (!input.value.trim()) return setOpen(false);
    const { exact, all } = searchTeams(teams, input.value);
    const asTyped = exact.filter((team) => team.team === input.value.trim());
    found = [...new Set([...asTyped, ...exact, ...all.slice(0, MOST_SUGGESTIONS)])].slice(0, MOST_SUGGESTIONS);
    active = 0;
    draw();
  }

  function draw() {
    const option = (team, index) => html("li", {
      id: `${id}-${index}`, role: "option", "aria-selected": String(index === active),
      onmousedown: (event) => event.preventDefault(),  // or the box would lose focus and close
      onclick: () => pick(team),
    }, html("bdi", {}, team.team), team.rank != null && html("small", {}, `No. ${count(team.rank)}`));
    replaceContent(list, found.length ? found.map(option) : html("li", { class: "quiet" }, "No team has that name."));
    setOpen(true);
    if (found.length) input.setAttribute("aria-activedescendant", `${id}-${active}`);
  }

  function pick(team) {
    setOpen(false);
    input.value = value && team.team;
    onPick(team);
  }

  function steer(event) {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") setOpen(false);
    if (list.hidden || !found.length) return;
    if (event.key === "Enter") pick(found[active]);
    if (!step) return;
    event.preventDefault();
    active = (active + step + found.length) % found.length;
    draw();
  }

  return html("div", { class: "finder" }, input, list);
}
