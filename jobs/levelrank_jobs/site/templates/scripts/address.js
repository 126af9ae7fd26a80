// The address after "#" is the whole state of a page: "#team?name=Drury&season=2019".
const address = {
  read() {
    const [, view, query] = location.hash.match(/^#?([^?]*)\??(.*)$/s);
    return { view, params: new URLSearchParams(query) };
  },

  get: (name) => address.read().params.get(name),

  // A value may be a list. Null and "" are left out.
  of(view, values) {
    const pairs = Object.entries(values).flatMap(([name, value]) =>
      [value].flat().filter((each) => each != null && each !== "").map((each) => [name, each]));
    return `#${view}${pairs.length ? `?${new URLSearchParams(pairs)}` : ""}`;
  },

  // The present address with some values changed.
  with(changes) {
    const { view, params } = address.read();
    const present = [...new Set(params.keys())].map((name) => [name, params.getAll(name)]);
    return address.of(view, { ...Object.fromEntries(present), ...changes });
  },

  go(hash) {
    location.hash = hash;
  },

  // Record what a part of the page has already shown. Typing adds no step for Back.
  record(changes, { isStep }) {
    history[isStep ? "pushState" : "replaceState"](null, "", address.with(changes));
  },
};

// Fill <main> from the address, now and whenever it changes. `build` may be asynchronous.
function followAddress(build) {
  const main = $("#view");
  let latest = 0, shownView = null;

  async function show() {
    const turn = ++latest, focused = document.activeElement?.id, { view } = address.read();
    main.ariaBusy = true;
    const content = await Promise.resolve().then(build).catch(missingPieceCard);
    if (turn !== latest) return;
    const top = scrollY;
    replaceContent(main, content);
    drawCharts();
    main.ariaBusy = false;
    if (shownView === null) {  // on loading, focus and scrolling are left to the browser
      shownView = view;
      return;
    }
    const control = view === shownView && focused && focused !== main.id && document.getElementById(focused);
    (control || main).focus({ preventScroll: true });
    scrollTo(0, history.state?.top ?? (control ? top : 0));
    shownView = view;
  }

  // Views are built late, so the browser cannot bring Back to the same place by itself.
  addEventListener("click", ({ target }) => {
    if (target.closest("a")) history.replaceState({ top: scrollY }, "");
  }, { capture: true });
  addEventListener("hashchange", show);
  show();
}

function missingPieceCard(error) {
  if (!(error instanceof MissingPiece)) throw error;
  return card("missing", "This view could not be loaded",
    quiet("The ratings may have been updated since you opened the page. " +
      "If this is a saved copy, it needs the folder called “pieces” beside it."),
    html("p", {}, html("button", { class: "button", onclick: () => location.reload() }, "Load the page again")));
}
