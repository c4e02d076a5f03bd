// The master section: presets, and keeping or dropping what is set.

/**
 * @param {Preset} preset
 * @param {Board} board
 */
function isInForce(preset, board) {
  const dials = /** @type {const} */ (["edits", "scope", "lines", "deps"]);
  return dials.every((dial) => JSON.stringify(preset[dial]) === JSON.stringify(board[dial].value));
}

/**
 * @param {Send} send
 * @returns {Part}
 */
function masterStrip(send) {
  /** @param {Preset} preset */
  const pad = ({ name, edits, scope, lines, deps }) => {
    const summary = [edits, lines ? `${lines} lines` : `deps ${deps}`].join(" · ");
    const title = `edits ${edits}, scope ${scope.join(" ") || "none"}, lines ${lines || "off"}, deps ${deps}`;
    const face = [element("b", {}, name), element("small", {}, summary)];
    return button({ class: "pad", title, "aria-label": name }, () => send(`preset ${name}`), ...face);
  };
  const pads = element("div", { class: "pads" });
  const showPads = listing(pads, (/** @type {Preset[]} */ presets) => presets.map(pad));
  const save = button({ class: "key", title: "Make this session's dials your defaults" }, () => send("save"), "Save");

  // A session's values are quickly set again. Those in a settings file deserve a second press.
  let inFile = false;
  const reset = button({ class: "key", title: "Drop the values set here" }, () => {
    const armed = inFile && reset.textContent === "Reset";
    setText(reset, armed ? "Really reset?" : "Reset");
    if (!armed) send("reset");
  });
  setText(reset, "Reset");
  reset.addEventListener("blur", () => setText(reset, "Reset"));

  const node = element(
    "div",
    { class: "strip master", role: "group", "aria-label": "presets" },
    element("h2", {}, "presets"),
    pads,
    element("div", { class: "keys" }, save, reset),
  );
  return {
    node,
    show({ board, presets }) {
      showPads(presets);
      presets.forEach((preset, index) => {
        pads.children[index].setAttribute("aria-pressed", String(isInForce(preset, board)));
      });
      inFile = board.target !== "session";
      save.hidden = inFile;
    },
  };
}
