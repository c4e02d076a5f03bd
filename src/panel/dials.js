// The faders and switches. Under the paint they are native inputs, for keyboards and screen readers.

/**
 * A slot with a cap to drag. Stop 0 is the top.
 * @param {number} stops
 * @param {Record<string, string>} attributes
 * @param {(stop: number) => unknown} choose
 */
function fader(stops, attributes, choose) {
  const last = stops - 1;
  const range = element("input", { type: "range", min: "0", max: String(last), ...attributes });
  const node = element("div", { class: "fader" }, range, element("div", { class: "cap" }));
  const place = (/** @type {number} */ stop) => node.style.setProperty("--at", String(stop / last));
  range.addEventListener("input", () => place(last - range.valueAsNumber));
  range.addEventListener("change", () => choose(last - range.valueAsNumber));
  return {
    node,
    range,
    /** @param {number} stop May lie between two. */
    moveTo(stop) {
      if (range.matches(":active")) return;
      range.valueAsNumber = last - Math.round(stop);
      place(stop);
    },
  };
}

/**
 * They come from loose to strict, so that a fader never passes a looser value on its way down.
 * @param {Switch} row
 * @param {Remote} remote
 */
function positions({ name: dial, positions: all }, remote) {
  const names = all.map(({ name }) => name);
  const note = message(({ board }) => [board[dial].value, board[dial].source, board.ended]);
  const choose = (/** @type {number} */ stop) => remote.send(`${dial} ${names[stop]}`, note);
  const radios = names.map((value) => element("input", { type: "radio", name: dial, value }));
  const labels = radios.map((radio) => element("label", {}, radio, element("span", {}, radio.value)));
  for (const [stop, radio] of radios.entries()) {
    radio.addEventListener("change", () => choose(stop));
    // A browser wraps round, from the strictest to the loosest.
    radio.addEventListener("keydown", (event) => {
      const step = { ArrowUp: -1, ArrowLeft: -1, ArrowDown: 1, ArrowRight: 1 }[event.key];
      if (step && !radios[stop + step]) event.preventDefault();
    });
  }
  return {
    node: element("div", { class: "positions", role: "radiogroup", "aria-label": dial }, ...labels),
    note,
    choose,
    /** @param {string} value */
    select(value) {
      for (const radio of radios) radio.checked = radio.value === value;
      return names.indexOf(value);
    },
  };
}

/**
 * @param {Switch} row
 * @param {Remote} remote
 */
function faderStrip(row, remote) {
  const { node, note, choose, select } = positions(row, remote);
  // The radio buttons say the same, so the cap is for pointers only.
  const slot = fader(row.positions.length, { tabindex: "-1", "aria-hidden": "true" }, choose);
  return strip(row.name, [element("div", { class: "travel" }, slot.node, node)], note, (board) => {
    const stop = select(board[row.name].value);
    slot.moveTo(stop);
    return row.positions[stop].meaning;
  });
}

/**
 * @param {Switch} row
 * @param {Remote} remote
 */
function switchStrip(row, remote) {
  const { node, note, select } = positions(row, remote);
  node.title = row.about;
  return strip(row.name, [node], note, (board) => {
    const stop = select(board[row.name].value);
    const { checked, passed, blocked } = board.syntax;
    const counts = row.name === "syntax" && checked > 0;
    return counts ? dotted([`${passed} passed`, `${blocked} blocked`]) : row.positions[stop].meaning;
  });
}
