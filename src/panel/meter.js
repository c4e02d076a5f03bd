// The needle that shows how much of the turn's budget is spent.

const PIVOT = { x: 140, y: 196 };
/** Degrees to either side of upright. */
const SWING = 39;

/**
 * @param {number} share Of the budget, from 0 to 1.
 * @param {number} radius
 */
function onScale(share, radius) {
  const angle = ((share * 2 - 1) * SWING * Math.PI) / 180;
  return [PIVOT.x + radius * Math.sin(angle), PIVOT.y - radius * Math.cos(angle)].map((part) => part.toFixed(1));
}

function meterFace() {
  /** @type {(start: number, end: number, radius: number) => string} */
  const arc = (start, end, radius) => `M${onScale(start, radius)} A${radius},${radius} 0 0 1 ${onScale(end, radius)}`;
  const face = [
    shape("path", { class: "rule", d: arc(0, 1, 152) }),
    shape("path", { class: "hot", d: arc(0.8, 1, 155) }),
    shape("text", { x: String(PIVOT.x), y: "76" }, "% SPENT"),
  ];
  for (let percent = 0; percent <= 100; percent += 5) {
    const [share, numbered] = [percent / 100, percent % 20 === 0];
    const [x, y] = onScale(share, 169);
    face.push(shape("path", { class: "rule", d: `M${onScale(share, 152)} L${onScale(share, numbered ? 164 : 158)}` }));
    if (numbered) face.push(shape("text", { x, y }, String(percent)));
  }
  return face;
}

/** @returns {Part} */
function meter() {
  const needle = shape("path", { class: "needle", d: `M${PIVOT.x},${PIVOT.y} v-162` });
  needle.style.transformOrigin = `${PIVOT.x}px ${PIVOT.y}px`;
  const [reading, caption] = [element("b"), element("small")];
  const node = element(
    "div",
    { class: "meter", role: "meter", "aria-label": "Lines spent this turn", "aria-valuemin": "0" },
    shape("svg", { viewBox: "0 6 280 90", "aria-hidden": "true" }, ...meterFace(), needle),
    element("p", {}, reading, caption),
  );
  return {
    node,
    show({ board }) {
      const { value, used, extra = 0 } = board.lines;
      const budget = value + extra;
      const [figure, words] = meterWords(board, budget);
      const share = budget ? Math.min(used / budget, 1.05) : 0;
      needle.style.rotate = `${(share * 2 - 1) * SWING}deg`;
      setText(reading, figure);
      setText(caption, words);
      node.classList.toggle("idle", !budget);
      node.classList.toggle("spent", share >= 1);
      node.setAttribute("aria-valuemax", String(budget || 1));
      node.setAttribute("aria-valuenow", String(Math.min(used, budget)));
      node.setAttribute("aria-valuetext", `${figure} ${words}`);
    },
  };
}

/**
 * @param {Board} board
 * @param {number} budget With what this turn was given on top.
 */
function meterWords({ session, lines: { used } }, budget) {
  if (!budget) return ["off", "no line budget"];
  if (!session) return [String(budget), "lines a turn"];
  return [`${used} / ${budget}`, used > budget ? `${used - budget} over budget` : "lines this turn"];
}
