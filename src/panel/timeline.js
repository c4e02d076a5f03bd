// The Timeline view. It asks for turns and files only when the journal's stamp says that they may differ.

/** The Desk shows the alerts of this many turns that are not reviewed yet. */
const TURNS_ALERTED = 5;
const SHORTCUTS = { "j k": "file", "n p": "turn", "/": "filter", c: "comment", s: "send", r: "reviewed" };

/**
 * Diffs come two at a time and colours one at a time, so that a poll or a press never waits for a connection.
 * @param {Remote} remote
 * @returns {Bench["fetch"]}
 */
function patientReader(remote) {
  /** @type {Promise<unknown>[]} */
  const lanes = [Promise.resolve(), Promise.resolve(), Promise.resolve()];
  let diffs = 0;
  return (ask, isWanted) => {
    const lane = "colours" in ask ? 2 : diffs++ % 2;
    return (lanes[lane] = lanes[lane].then(() => (isWanted() ? remote.read(ask).catch((error) => error) : undefined)));
  };
}

/** @returns {Bench["whenInSight"]} */
function sightWatcher() {
  /** @type {WeakMap<Element, (isNear: boolean) => void>} */
  const listeners = new WeakMap();
  const watcher = new IntersectionObserver(
    (entries) => entries.forEach(({ target, isIntersecting }) => listeners.get(target)?.(isIntersecting)),
    { rootMargin: "800px" },
  );
  return (node, listener) => {
    listeners.set(node, listener);
    watcher.observe(node);
  };
}

/**
 * The words that end an alert are for a shell. Here a key leads to the turn, which has the keys that mend it.
 * @param {Summary[]} summaries
 * @param {((span: string) => void) | undefined} open
 */
function alertRows(summaries, open) {
  return summaries.flatMap(({ number, alerts }) =>
    alerts.map(({ kind, text }) => {
      const [, words = text, span = String(number)] = /^(.*) · agent-mixer (?:undo turn|diff) ([\d.]+)/.exec(text) ?? [];
      const keys = open ? [button({}, () => open(span), `Show ${span.includes(".") ? "call" : "turn"} ${span}`)] : [];
      return element("li", {}, element("mark", { class: "stray" }, kind), element("span", {}, ...prose(words)), ...keys);
    }),
  );
}

/**
 * @param {Remote} remote
 * @param {() => void} reveal Puts this view on the screen.
 */
function timelineView(remote, reveal) {
  /** @type {View} */
  let view;
  /** @type {TurnList} */
  let list = { turns: [], reviewed: null };
  /** @type {Review | undefined} */
  let review;
  /** @type {string | undefined} What the person chose, or has begun to read. */
  let picked;
  /** The stamps that `list` and `review` are of. */
  const loaded = { list: "", review: "" };
  let isLoading = false;
  let trouble = "";

  const note = message(() => picked);
  const node = element("div", { class: "timeline", role: "region", "aria-label": "Timeline" });
  const dialog = undoDialog(remote, note, () => files.filter.value.trim());
  const bench = { remote, note, undo: dialog.undo, fetch: patientReader(remote), whenInSight: sightWatcher() };
  const files = fileList(bench, node);
  const summaries = summaryCache(remote, render);
  const rail = turnRail(pick, renewSummaries);
  const tray = draftTray(remote);

  const lastNumber = () => list.turns[0]?.number ?? 0;
  const unreviewed = () => list.turns.filter(({ number, by }) => by === "agent" && number > (list.reviewed ?? 0));
  /** What came since the last review. Before the first, and with nothing new, the latest turn. */
  function news() {
    const oldest = list.reviewed === null ? undefined : unreviewed().at(-1);
    return oldest ? spanOf(oldest.number, lastNumber()) : String(list.turns.find(({ by }) => by === "agent")?.number ?? "");
  }
  /** A range takes in the undos that follow it, or a hunk that went back would still show in it. */
  function wanted() {
    if (!picked?.includes("..")) return picked ?? news();
    const [first, last] = endsOf(picked);
    const next = list.turns.findLast(({ number, by }) => number > last && by === "agent");
    return spanOf(first, Math.max(last, (next?.number ?? lastNumber() + 1) - 1));
  }
  const isWriting = () => [...node.querySelectorAll("textarea")].some(({ value }) => value !== "");

  /** @param {string | undefined} span */
  function pick(span) {
    if (isWriting()) return note.say("Add or cancel the comment that you are writing first.", true);
    picked = span;
    if (review?.span !== wanted()) review = undefined;
    render();
    if (main.getBoundingClientRect().top < 0) main.scrollIntoView();
    load();
  }

  /** @param {1 | -1} step */
  function stepTurn(step) {
    const [first, last] = endsOf(wanted());
    const next = step > 0 ? list.turns.findLast(({ number }) => number > last) : list.turns.find(({ number }) => number < first);
    if (next) pick(String(next.number));
  }

  const markReviewed = () => review?.end && remote.send({ reviewed: review.end }, note);
  const undoShown = () => review && dialog.undo({ span: review.span, stamp: review.stamp }, {});
  const goBack = () => dialog.undo({ span: spanOf(endsOf(wanted())[1] + 1, lastNumber()) }, {});
  const keys = {
    undo: guardedButton({ class: "key" }, undoShown),
    back: guardedButton({ class: "key", title: "Undo every turn after this one" }, goBack, "Back to here"),
    redo: guardedButton({ class: "key", title: "Take back the latest undo" }, dialog.redo, "Redo"),
    onward: button({ class: "key", title: "Show this turn and all after it as one change" }, () => pick(spanOf(endsOf(wanted())[0], lastNumber())), "From here on"),
    reviewed: guardedButton({ class: "key done", title: "Next time, open on what comes after this (r)" }, markReviewed),
  };
  const since = button({ class: "since" }, () => pick(undefined));
  const title = element("h3");
  const figures = element("p", { class: "figures" });
  const hint = element("p", { class: "about" });
  const ownAlerts = element("ul", { class: "alerts", "aria-label": "Alerts" });
  const deskAlerts = element("ul", { class: "alerts", "aria-label": "Alerts of turns to review" });
  const showOwnAlerts = listing(ownAlerts, (/** @type {[Summary[], boolean]} */ [all, isRange]) => alertRows(all, isRange ? pick : undefined));
  const showDeskAlerts = listing(deskAlerts, (/** @type {Summary[]} */ all) =>
    alertRows(all, (span) => {
      reveal();
      pick(span);
    }),
  );
  const turnKeys = keyGroup(...Object.values(keys));
  const head = element("div", { class: "head" }, title, figures, turnKeys);
  const main = element("div", { class: "main" }, head, ownAlerts, hint, files.node, element("div", { class: "said" }, note.node));
  const turns = element("section", { class: "turns" }, element("h2", {}, "turns", since), rail.node);
  const legend = Object.entries(SHORTCUTS).map(([keys, deed]) => element("span", {}, element("kbd", {}, keys), deed));
  node.append(element("nav", {}, turns, files.index, element("p", { class: "shortcut" }, ...legend)), main, dialog.node);
  // A new turn must not take the place of what is being read.
  for (const type of ["pointerdown", "keydown", "wheel"]) main.addEventListener(type, () => (picked ??= review?.span), { passive: true });

  function renewSummaries() {
    const [first, last] = endsOf(wanted());
    const alerted = unreviewed().slice(0, TURNS_ALERTED).map(({ number }) => number);
    const isRead = (/** @type {number} */ number) => node.offsetWidth > 0 && first <= number && number <= last;
    summaries.renew(list.turns, (number) => rail.isInSight(number) || alerted.includes(number) || isRead(number));
  }

  async function load() {
    const { stamp, workspace } = view.journal;
    const isNeeded = () => node.offsetWidth > 0 && wanted() !== "" && (review?.span !== wanted() || loaded.review !== stamp);
    if (isLoading || (loaded.list === stamp && !isNeeded())) return;
    isLoading = true;
    try {
      const latest = loaded.list === stamp ? list : await remote.read("turns");
      if (workspace !== view.journal.workspace) return;
      list = latest;
      loaded.list = stamp;
      if (isNeeded()) {
        const span = wanted();
        const answer = await remote.read({ files: span });
        if (span === wanted() && workspace === view.journal.workspace) {
          if (answer.stamp !== review?.stamp) settle(head);
          review = answer;
          loaded.review = stamp;
        }
      }
      trouble = "";
    } catch (error) {
      trouble = sentence(messageOf(error));
    } finally {
      isLoading = false;
    }
    render();
    if (!trouble) load();
  }

  function remark() {
    if (trouble) return trouble;
    if (list.turns.length === 0) return "No change is on record yet. Turns show here as the agent changes files.";
    if (!review) return "Reading the timeline…";
    if (review.files.length === 0) return "Nothing is left of this: it was undone, kept or changed back.";
    return review.remarks.join(" ");
  }

  function render() {
    const span = wanted();
    const [first, last] = endsOf(span);
    const fresh = unreviewed();
    const faceOf = (/** @type {Heading} */ turn) => ({
      turn,
      summary: summaries.get(turn.number),
      isRunning: turn.number === view.journal.running,
      isNew: turn.by === "agent" && turn.number > (list.reviewed ?? 0),
    });
    rail.show(list.turns.map(faceOf), span, review?.calls ?? []);
    files.show(review, view.board.comments);
    const turn = list.turns.find(({ number }) => number === last);
    const noun = first !== last ? "turns" : span.includes(".") ? "call" : "turn";
    const name = first === last ? `${sentence(noun)} ${span}` : `Turns ${first} to ${last}`;
    const about = first === last ? turn?.prompt : span === news() ? "Since your last review" : "";
    title.replaceChildren(element("b", {}, name), " ", about ?? "");
    setText(figures, review?.figures.join(" · ") ?? "");
    hint.replaceChildren(...(remark() ? prose(remark()) : []));
    head.hidden = span === "";
    setText(keys.undo, `Undo ${noun}`);
    keys.undo.ariaDisabled = review?.files.some((file) => !file.doubtful && !file.undone) ? null : "true";
    keys.redo.hidden = !review?.can_redo;
    keys.back.hidden = keys.onward.hidden = last >= lastNumber() || noun === "call";
    const isReviewed = (review?.end?.turn ?? 0) <= (list.reviewed ?? 0);
    setText(keys.reviewed, isReviewed && review ? "Reviewed" : "Mark reviewed");
    keys.reviewed.ariaDisabled = isReviewed ? "true" : null;
    keys.reviewed.hidden = noun === "call";
    since.hidden = fresh.length === 0 || (list.reviewed === null && span === news());
    setText(since, list.reviewed === null ? "Latest" : `${fresh.length} since your review`);
    const summariesOf = (/** @type {number[]} */ numbers) => numbers.flatMap((number) => summaries.get(number) ?? []);
    showOwnAlerts([summariesOf(review?.turns ?? []), first !== last]);
    showDeskAlerts(summariesOf(fresh.slice(0, TURNS_ALERTED).map(({ number }) => number)));
    renewSummaries();
  }

  /** @type {Record<string, () => unknown>} */
  const shortcuts = {
    j: () => files.step(1),
    k: () => files.step(-1),
    n: () => stepTurn(1),
    p: () => stepTurn(-1),
    "/": () => files.filter.focus(),
    c: files.comment,
    s: tray.send,
    r: () => keys.reviewed.hidden || markReviewed(),
  };

  return {
    node,
    tray: tray.node,
    deskAlerts,
    unreviewed: () => unreviewed().length,
    /** @param {KeyboardEvent} event */
    hear(event) {
      const isTyping = /** @type {Element} */ (event.composedPath()[0]).matches("input, textarea, select");
      const isPlain = !event.ctrlKey && !event.metaKey && !event.altKey;
      if (isTyping || !isPlain || node.offsetWidth === 0 || dialog.node.open || !Object.hasOwn(shortcuts, event.key)) return;
      event.preventDefault();
      picked ??= review?.span;
      shortcuts[event.key]();
    },
    /** @param {View} latest */
    show(latest) {
      const earlier = view;
      view = latest;
      if (earlier?.journal.workspace !== view.journal.workspace) {
        list = { turns: [], reviewed: null };
        review = picked = undefined;
        loaded.list = "";
        summaries.clear();
      }
      // A range depends on whose turns are the session's own.
      if (earlier?.board.session !== view.board.session) loaded.review = "";
      if (earlier?.board.session !== view.board.session || loaded.list === "") dialog.node.close();
      if (earlier?.journal.running !== view.journal.running || loaded.list === "") render();
      note.show(view);
      tray.show(view);
      files.show(review, view.board.comments);
      renewSummaries();
      load();
    },
  };
}
