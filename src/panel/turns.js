// The turns down the side. A turn's size and alerts take reading, so they are fetched once its row is in sight.

const SUMMARIES_AT_ONCE = 12;

/** The first and the last turn of `7`, `7.2` or `4..7`. @param {string} span */
function endsOf(span) {
  const [first, last = first] = span.split("..").map((part) => parseInt(part));
  return [first, last];
}

/** @type {(first: number, last: number) => string} */
const spanOf = (first, last) => (first === last ? String(first) : `${Math.min(first, last)}..${Math.max(first, last)}`);

/** @param {number} seconds */
function clockOf(seconds) {
  const time = new Date(seconds * 1000);
  const day = time.toDateString() === new Date().toDateString() ? {} : /** @type {const} */ ({ month: "short", day: "numeric" });
  return time.toLocaleString([], { ...day, hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
}

/**
 * What is known of each turn beyond its heading. An undo may change that for any turn before it.
 * @param {Remote} remote
 * @param {() => void} arrived
 */
function summaryCache(remote, arrived) {
  /** @type {Map<number, {key: string, summary?: Summary}>} */
  const known = new Map();
  let isFetching = false;
  return {
    clear: () => known.clear(),
    get: (/** @type {number} */ number) => known.get(number)?.summary,
    /**
     * @param {Heading[]} turns
     * @param {(number: number) => boolean} isWanted
     */
    async renew(turns, isWanted) {
      const lastUndo = turns.find(({ by }) => by !== "agent")?.number;
      const keyOf = (/** @type {Heading} */ { size }) => `${size} ${lastUndo}`;
      const isStale = (/** @type {Heading} */ turn) => isWanted(turn.number) && known.get(turn.number)?.key !== keyOf(turn);
      const stale = turns.filter(isStale).slice(0, SUMMARIES_AT_ONCE);
      if (isFetching || stale.length === 0) return;
      isFetching = true;
      /** @type {Summary[] | undefined} */
      const found = await remote.read({ summaries: stale.map(({ number }) => number) }).catch(() => undefined);
      isFetching = false;
      if (!found) return;
      for (const turn of stale) known.set(turn.number, { key: keyOf(turn), summary: found.find(({ number }) => number === turn.number) });
      arrived();
    },
  };
}

/** @typedef {{turn: Heading, summary?: Summary, isRunning: boolean, isNew: boolean}} TurnFace */

/** @param {TurnFace} face */
function turnFace({ turn, summary, isRunning, isNew }) {
  const kinds = [...new Set(summary?.alerts.map(({ kind }) => kind))];
  const who = turn.by === "agent" ? turn.harness : "you";
  const size = summary ? [counted(summary.files, "file"), " ", lineCounts(summary)] : [];
  const marks = kinds.map((kind) => element("mark", { class: "stray" }, kind));
  if (summary?.undone) marks.push(element("mark", { class: "undone" }, "undone"));
  return [
    element("b", isNew ? { class: "new", title: "Not reviewed yet" } : {}, String(turn.number)),
    element("span", { class: `prompt ${turn.by}` }, turn.prompt || "(no prompt on record)"),
    element("small", { class: "when" }, `${isRunning ? "running" : clockOf(turn.time)} · ${who}`),
    element("small", {}, ...size),
    ...(marks.length ? [element("span", { class: "flags" }, ...marks)] : []),
  ];
}

/**
 * @param {(span: string) => void} pick
 * @param {() => void} scrolled Other rows have come into sight.
 */
function turnRail(pick, scrolled) {
  const list = element("ol", { "aria-label": "Turns" });
  /** @type {Set<number>} */
  const inSight = new Set();
  const watcher = new IntersectionObserver(
    (entries) => {
      for (const { target, isIntersecting } of entries) inSight[isIntersecting ? "add" : "delete"](Number(target.getAttribute("data-turn")));
      scrolled();
    },
    { root: list, rootMargin: "200px" },
  );
  /** Where a range starts that is picked with Shift. */
  let anchor = 0;
  let shownSpan = "";

  /** @typedef {{face: TurnFace, span: string, calls: Review["calls"]}} TurnItem */
  /** @param {TurnItem} item */
  function turnRow({ face }) {
    const { number } = face.turn;
    const choose = (/** @type {MouseEvent} */ { shiftKey }) => pick(spanOf(shiftKey && anchor ? anchor : number, number));
    const key = button({ class: "turn", title: printable(face.turn.prompt) }, choose);
    const showFace = listing(key, turnFace);
    const calls = element("div", { class: "calls" });
    const showCalls = listing(calls, (/** @type {Review["calls"]} */ all) =>
      all.map(({ tool, about }, index) => {
        const span = `${number}.${index + 1}`;
        const parts = [element("b", {}, span), element("small", {}, tool), element("code", {}, about)];
        return button({ "data-span": span, title: printable(about) }, () => pick(span), ...parts);
      }),
    );
    const node = element("li", { "data-turn": String(number) }, key, calls);
    watcher.observe(node);
    return {
      node,
      /** @param {TurnItem} item */
      show({ face, span, calls: own }) {
        const [first, last] = endsOf(span);
        const isPicked = first <= number && number <= last;
        showFace(face);
        showCalls(isPicked && own.length > 1 ? own : []);
        key.ariaCurrent = String(isPicked);
        for (const call of calls.children) call.ariaCurrent = String(call.getAttribute("data-span") === span);
      },
    };
  }

  const showRows = keyedRows(list, list, (/** @type {TurnItem} */ { face }) => String(face.turn.number), turnRow);
  return {
    node: list,
    isInSight: (/** @type {number} */ number) => inSight.has(number),
    /**
     * @param {TurnFace[]} faces
     * @param {string} span
     * @param {Review["calls"]} calls
     */
    show(faces, span, calls) {
      showRows(faces.map((face) => ({ face, span, calls })));
      const [first, last] = endsOf(span);
      if (anchor !== first && anchor !== last) anchor = last;
      const row = /** @type {HTMLElement | null} */ (list.querySelector(`[data-turn="${last}"]`));
      // Only the list moves, and not the page around it.
      if (row && span !== shownSpan) {
        list.scrollTop = Math.min(row.offsetTop, Math.max(list.scrollTop, row.offsetTop + row.offsetHeight - list.clientHeight));
      }
      shownSpan = span;
    },
  };
}
