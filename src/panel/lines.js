// The line budget: a fader with marks, and a field for any other number.

/** The marks of the lines fader, from the top. 0 is off. */
const BUDGETS = [0, 1000, 500, 200, 100, 50, 30, 20, 10];
const ZERO_IS_OFF = "0 turns the budget off, so a turn has no limit. To allow no change, set edits to plan.";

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

/** @param {Remote} remote */
function linesStrip(remote) {
  const note = message(({ board: { lines, ended }, journal }) => [
    [lines.value, lines.source, lines.extra, ended],
    exact.isTyped() || journal.running,
  ]);
  /** @type {(value: number | string, afterwards?: string) => Promise<boolean>} */
  const set = (value, afterwards) => remote.send(`lines ${value}`, note, afterwards);
  const slot = fader(BUDGETS.length, { "aria-label": "Line budget" }, (stop) => set(BUDGETS[stop]));
  const marks = BUDGETS.map((budget) => button({ tabindex: "-1" }, () => set(budget), `${budget || "off"}`));
  const scale = element("div", { class: "marks", "aria-hidden": "true" }, ...marks);
  const exact = field({ class: "exact", inputmode: "numeric", "aria-label": "Exact line budget" }, "Set", note, (text) =>
    text ? set(quoted(text), /^0+$/.test(text) ? ZERO_IS_OFF : "") : note.say("Type a number of lines, or `off`.", true),
  );
  exact.input.addEventListener("focus", () => exact.input.select());
  let budget = 0;
  // Between two marks the native input stands on the nearer one, and its own step would pass that by.
  slot.range.addEventListener("keydown", (event) => {
    const step = { ArrowUp: -1, ArrowRight: -1, PageUp: -1, ArrowDown: 1, ArrowLeft: 1, PageDown: 1 }[event.key];
    if (!step) return;
    event.preventDefault();
    const size = (/** @type {number} */ lines) => lines || Infinity;
    const next = step > 0 ? BUDGETS.find((mark) => size(mark) < size(budget)) : BUDGETS.findLast((mark) => size(mark) > size(budget));
    if (next === undefined) return;
    budget = next;
    slot.moveTo(stopOf(budget));
    set(budget);
  });
  const more = guardedButton({ class: "key more", title: "One more budget, for one turn only" }, () => set(`+${budget}`));
  const travel = element("div", { class: "travel" }, slot.node, scale);

  return strip("lines", [travel, exact.node, more], note, ({ lines, session }) => {
    budget = lines.value;
    const meaning = budget ? `At most ${budget} a turn` : "No limit on a turn";
    slot.moveTo(stopOf(budget));
    slot.range.setAttribute("aria-valuetext", meaning);
    for (const [stop, mark] of marks.entries()) mark.classList.toggle("lit", BUDGETS[stop] === budget);
    exact.rest(String(budget || "off"));
    setText(more, `+${budget} once`);
    more.hidden = !budget || session === null;
    return meaning;
  });
}
