// The two places where the playground lives.

// On a web page the state is kept in the address.
function mountOnPage(root) {
  let saved = null;
  const save = (state) => {
    saved = state;
    history.replaceState(null, "", toAddress(state));
  };
  const holdsState = (query) => [...URL_KEYS, "example"].some((key) => new URLSearchParams(query).get(key) !== null);
  // What a part of the address asks for.
  const read = (query) => {
    const example = new URLSearchParams(query).get("example");
    try {
      saved = fromQuery(query);
      return saved || example === null ? { state: saved } : { state: prepared(example)?.state, example };
    } catch {
      return { isDamaged: true };
    }
  };
  const holdsStateIn = (hash) => hash.includes("=") && holdsState(hash.slice(1));

  const first = read(holdsStateIn(location.hash) ? location.hash.slice(1) : location.search);
  const playground = mount(root, first.state ?? DEFAULT_STATE, save);
  if (first.isDamaged) playground.say("This link is damaged, so here is the starting state.");
  if (first.example !== undefined) playground.open(first.example);

  // A link that differs only after the # does not load the page again.
  addEventListener("hashchange", (event) => {
    const { hash } = new URL(event.newURL); // a late save may have replaced it already
    if (!holdsStateIn(hash)) {
      if (saved && new URL(toAddress(saved)).hash) save(saved); // a jump to a heading replaced it
      return;
    }
    const { state, example, isDamaged } = read(hash.slice(1));
    if (isDamaged) playground.say("This link is damaged, so nothing has changed.");
    else if (example === undefined) playground.show(state);
    else playground.open(example);
  });
}

// In a notebook it is kept in the widget's model.
function render({ model, el }) {
  const playground = mount(el, model.get("state"), (state) => {
    model.set("state", state);
    model.save_changes();
  });
  el.dataset.lmSuppressShortcuts = "true"; // or JupyterLab takes the arrow keys
  el.querySelector("[data-action=link]").remove();
  // JupyterLab cancels a line break that is typed anywhere in a cell but its editor.
  el.querySelector(".gp-paste textarea").addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.isComposing) return;
    event.preventDefault();
    event.target.setRangeText("\n", event.target.selectionStart, event.target.selectionEnd, "end");
  });
  model.on("change:state", () => playground.show(model.get("state")));
}
