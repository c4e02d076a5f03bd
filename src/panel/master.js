// The master section: presets, and keeping or dropping what is set.

const PRESET_DIALS = /** @type {const} */ (["edits", "scope", "lines", "deps"]);

/**
 * @param {Preset} preset
 * @param {Board} board
 */
function isInForce(preset, board) {
  return PRESET_DIALS.every((dial) => JSON.stringify(preset[dial]) === JSON.stringify(board[dial].value));
}

/**
 * Reset drops values, approvals and strays for good, so it takes a second, separate press.
 * @param {() => unknown} reset
 * @param {() => unknown} onArmed
 */
function resetKey(reset, onArmed) {
  const disarm = () => setText(node, "Reset");
  const node = guardedButton({ class: "key", title: "Drop the values set here" }, () => {
    if (node.textContent === "Reset") {
      setText(node, "Really reset?");
      onArmed();
    } else {
      disarm();
      reset();
    }
  });
  node.addEventListener("blur", disarm);
  disarm();
  return { node, disarm };
}

/**
 * @param {Remote} remote
 * @returns {Part}
 */
function masterStrip(remote) {
  const note = message(({ board, journal }) => [PRESET_DIALS.map((dial) => board[dial].value), journal.stamp]);
  /** @param {Preset} preset */
  const pad = ({ name, edits, scope, lines, deps }) => {
    const summary = [edits, lines ? `${lines} lines` : `deps ${deps}`].join(" · ");
    const title = `edits ${edits}, scope ${scope.join(" ") || "none"}, lines ${lines || "off"}, deps ${deps}`;
    const face = [element("b", {}, name), element("small", {}, summary)];
    const apply = () => remote.send(`preset ${quoted(name)}`, note);
    return button({ class: "pad", title: printable(title), "aria-label": printable(name) }, apply, ...face);
  };
  const pads = element("div", { class: "pads" });
  const showPads = listing(pads, (/** @type {Preset[]} */ presets) => presets.map(pad));
  const about = "Make this session's dials your defaults";
  const save = guardedButton({ class: "key", title: about }, () => remote.send("save", note), "Save");
  const reset = resetKey(
    () => remote.send("reset", note),
    () => settle(node),
  );
  const node = element(
    "div",
    { class: "strip master", role: "group", "aria-label": "presets" },
    element("h2", {}, "presets"),
    pads,
    keyGroup(save, reset.node),
    note.node,
  );
  let whose = "";
  return {
    node,
    show(view) {
      const { board, presets } = view;
      showPads(presets);
      for (const [index, preset] of presets.entries()) pads.children[index].ariaPressed = String(isInForce(preset, board));
      if (whose !== nameOf(targetOf(board))) reset.disarm();
      whose = nameOf(targetOf(board));
      save.hidden = board.target !== "session";
      note.show(view);
    },
  };
}
