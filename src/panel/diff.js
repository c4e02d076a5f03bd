// One file's diff: its hunks, the context between them, and the comments on its lines.

const ROWS_AT_ONCE = 600;
const CONTEXT_AT_ONCE = 20;

/** @typedef {{kind: "same" | "removed" | "added", at: [number, number], run?: Run, node: HTMLElement}} CodeRow */

/** The side whose text a row shows. @param {CodeRow} row */
function sideOf(row) {
  return row.kind === "removed" ? 0 : 1;
}

/**
 * The nearest line above a hunk that starts a definition, as git shows it.
 * @param {string[]} lines
 * @param {number} start
 */
function headingAbove(lines, start) {
  const opensBlock = /^(\s*(async |pub |export |public |private )*(def|class|fn|func|function|impl) |[\p{L}_$].*[{:(]\s*$)/u;
  return lines.slice(Math.max(0, start - 400), start).findLast((line) => opensBlock.test(line))?.trim() ?? "";
}

/**
 * @param {FileDiff} diff
 * @param {{undoHunk?: (index: number) => unknown, pick(rows: CodeRow[], isDrag: boolean): void, drawn(): void}} actions
 */
function diffTable({ sides, hunks, has_parts }, actions) {
  const node = element("div", { class: "table" });
  node.style.setProperty("--digits", String(String(Math.max(...sides.map(({ lines }) => lines.length))).length));
  /** @type {CodeRow[]} */
  let rows = [];
  /** @type {Stretch[][][]} */
  let colours = [[], []];
  let room = ROWS_AT_ONCE;
  /** For each gap, from the one above the first hunk on: how many lines are opened at its top and at its foot. */
  const opened = [...hunks, []].map(() => [0, 0]);

  /** @param {CodeRow} row */
  function paint(row) {
    const side = sideOf(row);
    const index = row.at[side];
    const line = sides[side].lines[index];
    const parts = paintedLine(line, colours[side][index] ?? [], sides[side].marks[index] ?? [], row.kind !== "same");
    if (row.run) {
      const [from, to] = row.run.lines[1 - side];
      const others = sides[1 - side].lines;
      parts.push(...lineEndLabel(line, from < to ? others.slice(from, Math.min(to, from + 20)) : others.slice(0, 1)));
    }
    row.node.lastElementChild?.replaceChildren(...parts);
  }

  /**
   * @param {CodeRow["kind"]} kind
   * @param {[number, number]} at
   * @param {Run} [run]
   */
  function addRow(kind, at, run) {
    if (rows.length >= room) return;
    const numbers = at.map((index, side) => (kind === ["added", "removed"][side] ? "" : String(index + 1)));
    const cells = numbers.map((number) => element("i", { "data-line": number }));
    const row = { kind, at, run, node: element("div", { class: `row ${kind}` }, ...cells, element("code")) };
    paint(row);
    rows.push(row);
    node.append(row.node);
  }

  /** @type {(before: number, after: number, count: number) => void} */
  function addSame(before, after, count) {
    for (let step = 0; step < count; step++) addRow("same", [before + step, after + step]);
  }

  /** @param {number} gap */
  function addGap(gap) {
    const [before, after] = [0, 1].map((side) => hunks[gap - 1]?.at(-1)?.lines[side][1] ?? 0);
    const size = (hunks[gap]?.[0].lines[1][0] ?? sides[1].lines.length) - after;
    const [top, foot] = opened[gap];
    const hidden = size - top - foot;
    /** @type {(end: number, count: number, face: string, label: string) => HTMLElement} */
    const opener = (end, count, face, label) => {
      const open = () => {
        opened[gap][end] += count;
        room += count;
        draw();
        node.closest("section")?.focus({ preventScroll: true });
      };
      return button({ class: "expand", "aria-label": label, title: label }, open, face);
    };
    const bar = element("div", { class: "hunk" });
    if (hidden > CONTEXT_AT_ONCE && gap > 0) bar.append(opener(0, CONTEXT_AT_ONCE, "↓", "Show 20 lines below"));
    if (hidden > CONTEXT_AT_ONCE && gap < hunks.length) bar.append(opener(1, CONTEXT_AT_ONCE, "↑", "Show 20 lines above"));
    if (hidden > 0) bar.append(opener(0, hidden, `${hidden > CONTEXT_AT_ONCE ? "All" : "Show"} ${counted(hidden, "line")}`, `Show ${counted(hidden, "hidden line")}`));
    bar.append(element("code", {}, hidden > 0 && gap < hunks.length ? headingAbove(sides[1].lines, after + size - foot) : ""));
    const { undoHunk } = actions;
    if (undoHunk && has_parts && gap < hunks.length) {
      bar.append(keyGroup(guardedButton({ "aria-label": `Undo hunk ${gap + 1}` }, () => undoHunk(gap), "Undo hunk")));
    }
    addSame(before, after, top);
    if (bar.children.length > 1 && rows.length < room) node.append(bar);
    addSame(before + size - foot, after + size - foot, foot);
  }

  function draw() {
    rows = [];
    node.replaceChildren();
    for (const [gap, runs] of hunks.entries()) {
      addGap(gap);
      for (const run of runs) {
        const [[before, beforeEnd], [after, afterEnd]] = run.lines;
        if (run.same) {
          addSame(before, after, afterEnd - after);
          continue;
        }
        for (let line = before; line < beforeEnd; line++) addRow("removed", [line, after], run);
        for (let line = after; line < afterEnd; line++) addRow("added", [before, line], run);
      }
    }
    if (hunks.length > 0) addGap(hunks.length);
    const showMore = () => {
      room += 2 * ROWS_AT_ONCE;
      draw();
    };
    if (rows.length >= room) node.append(button({ class: "key rest" }, showMore, "Show more lines"));
    actions.drawn();
  }

  followPicks(node, () => rows, actions.pick);
  return {
    node,
    draw,
    rows: () => rows,
    /** @param {Stretch[][][]} found */
    colour(found) {
      colours = found;
      rows.forEach(paint);
    },
  };
}

/**
 * A click picks a line, and a drag several. With Shift, or by touch, a second line extends the pick.
 * @param {HTMLElement} table
 * @param {() => CodeRow[]} rows
 * @param {(rows: CodeRow[], isDrag: boolean) => void} pick
 */
function followPicks(table, rows, pick) {
  let anchor = -1;
  let pressedAt = { row: -1, x: 0, isTouch: false, isOnCode: false };
  /** @param {MouseEvent} event */
  const rowOf = ({ target }) => rows().findIndex(({ node }) => node.contains(/** @type {Node} */ (target)));
  /** @type {(a: number, b: number) => CodeRow[]} */
  const between = (a, b) => rows().slice(Math.min(a, b), Math.max(a, b) + 1);
  /** @param {CodeRow[]} swept */
  const sweep = (swept) => rows().forEach((row) => row.node.classList.toggle("swept", swept.includes(row)));

  table.addEventListener("pointerdown", (event) => {
    const isOnCode = /** @type {Element} */ (event.target).closest("code") !== null;
    const row = event.button === 0 ? rowOf(event) : -1;
    pressedAt = { row, x: event.clientX, isTouch: event.pointerType === "touch", isOnCode };
  });
  table.addEventListener("pointerover", (event) => {
    if (event.buttons === 1 && pressedAt.row >= 0 && rowOf(event) >= 0) sweep(between(pressedAt.row, rowOf(event)));
  });
  table.addEventListener("pointerleave", () => sweep([]));
  table.addEventListener("pointerup", (event) => {
    const { row: first, x, isTouch, isOnCode } = pressedAt;
    const last = rowOf(event);
    pressedAt.row = -1;
    sweep([]);
    // A drag along one line selects text, to be copied.
    if (first < 0 || last < 0 || (first === last && isOnCode && Math.abs(event.clientX - x) > 4)) return;
    const isExtension = (event.shiftKey || isTouch) && anchor >= 0 && table.querySelector(".composer") !== null;
    if (!isExtension) anchor = first;
    pick(between(anchor, last), isOnCode && first !== last);
  });
}
