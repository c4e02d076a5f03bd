// The faders and knobs. Under the paint they are native inputs, for keyboards and screen readers.

/** The marks of the lines fader, from the top. 0 is off. */
const BUDGETS = [0, 1000, 500, 200, 100, 50, 30, 20, 10];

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
 * @param {Send} send
 */
function positions({ name: dial, positions: all }, send) {
  const names = all.map(({ name }) => name);
  const radios = names.map((value) => element("input", { type: "radio", name: dial, value }));
  const labels = radios.map((radio) => element("label", {}, radio, element("span", {}, radio.value)));
  for (const radio of radios) radio.addEventListener("change", () => send(`${dial} ${radio.value}`));
  return {
    names,
    node: element("div", { class: "positions", role: "radiogroup", "aria-label": dial }, ...labels),
    /** @param {string} value */
    select(value) {
      for (const radio of radios) radio.checked = radio.value === value;
      return names.indexOf(value);
    },
  };
}

/**
 * @param {Switch} row
 * @param {Send} send
 */
function faderStrip(row, send) {
  const dial = row.name;
  const { names, node, select } = positions(row, send);
  // The radio buttons say the same, so the cap is for pointers only.
  const slot = fader(names.length, { tabindex: "-1", "aria-hidden": "true" }, (stop) => send(`${dial} ${names[stop]}`));
  return strip(dial, [element("div", { class: "travel" }, slot.node, node)], (board) => {
    const stop = select(board[dial].value);
    slot.moveTo(stop);
    return row.positions[stop].meaning;
  });
}

/**
 * @param {Switch} row
 * @param {Send} send
 */
function knobStrip(row, send) {
  const guard = row.name;
  const { names, node, select } = positions(row, send);
  let stop = 0;
  const turn = () => send(`${guard} ${names[(stop + 1) % names.length]}`);
  const knob = button({ class: "knob", tabindex: "-1", "aria-hidden": "true" }, turn);
  return strip(guard, [element("div", { class: "rotary" }, node, knob)], (board) => {
    stop = select(board[guard].value);
    knob.style.setProperty("--at", String(stop));
    const { checked, passed, blocked } = board.syntax;
    const counts = guard === "syntax" && checked > 0;
    return counts ? dotted([`${passed} passed`, `${blocked} blocked`]) : row.positions[stop].meaning;
  });
}

/**
 * Where a budget lies among the marks.
 * @param {number} budget
 */
function stopOf(budget) {
  if (budget === 0) return 0;
  const below = BUDGETS.findIndex((mark) => mark > 0 && mark <= budget);
  if (below === -1) return BUDGETS.length - 1;
  if (below === 1) return budget === BUDGETS[1] ? 1 : 0.6;
  return below - (budget - BUDGETS[below]) / (BUDGETS[below - 1] - BUDGETS[below]);
}

/** @param {Send} send */
function linesStrip(send) {
  const slot = fader(BUDGETS.length, { "aria-label": "Line budget" }, (stop) => send(`lines ${BUDGETS[stop]}`));
  const marks = BUDGETS.map((budget) => button({ tabindex: "-1" }, () => send(`lines ${budget}`), `${budget || "off"}`));
  const scale = element("div", { class: "marks", "aria-hidden": "true" }, ...marks);
  const exact = element("input", { class: "exact", inputmode: "numeric", "aria-label": "Exact line budget" });
  let typing = false;
  exact.addEventListener("focus", () => exact.select());
  exact.addEventListener("input", () => (typing = true));
  exact.addEventListener("blur", () => (typing = false));
  exact.addEventListener("change", () => {
    typing = false;
    if (exact.value.trim()) send(`lines ${quoted(exact.value.trim())}`);
  });
  return strip("lines", [element("div", { class: "travel" }, slot.node, scale), exact], ({ lines }) => {
    const meaning = lines.value ? `At most ${lines.value} a turn` : "No limit on a turn";
    const shown = String(lines.value || "off");
    slot.moveTo(stopOf(lines.value));
    slot.range.setAttribute("aria-valuetext", meaning);
    marks.forEach((mark, stop) => mark.classList.toggle("lit", BUDGETS[stop] === lines.value));
    if (!typing && exact.value !== shown) exact.value = shown;
    return meaning;
  });
}
