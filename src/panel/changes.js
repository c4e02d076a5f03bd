// The Changes pane. It asks for a turn's files only when the journal's stamp says that they may differ.

/**
 * @param {Glance["turns"][number]} turn
 * @param {Glance} journal
 */
function turnLabel({ number, time }, { running }) {
  const when = new Date(time * 1000).toLocaleString([], { weekday: "short", hour: "2-digit", minute: "2-digit" });
  return `Turn ${number} · ${number === running ? "running" : when}`;
}

/**
 * What the list does not say by itself.
 * @param {View} view
 * @param {Review} [review]
 */
function changesHint({ board, journal }, review) {
  if (board.session === null) return "Pick a session to see what its turns changed.";
  if (journal.turns.length === 0) return "No change is on record yet. Files show here as the agent changes them.";
  if (!review) return "Reading the journal…";
  if (review.files.length === 0) return `Nothing is left of turn ${review.turn}: it was undone, kept or changed back.`;
  return "";
}

/**
 * Undo turn and Redo.
 * @param {Remote} remote
 * @param {Message} note
 */
function turnKeys(remote, note) {
  /** @type {Review | undefined} */
  let review;
  const undoTurn = () => review && remote.send({ undo: { turn: review.turn, newest: review.newest } }, note);
  const redoUndo = () => review?.redo && remote.send({ redo: { undo: review.redo.undo } }, note);
  const undo = guardedButton({ class: "key" }, undoTurn, "Undo turn");
  const redo = guardedButton({ class: "key", title: "Take back the latest undo" }, redoUndo, "Redo");
  const node = element("div", { class: "turn-keys" }, keyGroup(undo, redo));
  /** @param {Review} [shown] */
  const covered = (shown) => `${shown?.turn} ${shown?.newest} ${shown?.redo?.undo}`;
  return {
    node,
    /** @param {Review} [latest] */
    show(latest) {
      if (covered(latest) !== covered(review)) settle(node);
      review = latest;
      undo.ariaDisabled = review?.files.some((file) => !file.doubtful) ? null : "true";
      redo.ariaDisabled = review?.redo ? null : "true";
      setText(redo, review?.redo && review.redo.turn !== review.turn ? `Redo in turn ${review.redo.turn}` : "Redo");
    },
  };
}

/**
 * @param {Remote} remote
 * @returns {Part}
 */
function changesPane(remote) {
  /** @type {View} */
  let view;
  /** @type {Review | undefined} */
  let review;
  /** @type {number | undefined} An earlier turn that the person chose. */
  let picked;
  /** The session, turn and stamp that `review` is of. */
  let loaded = "";
  let isLoading = false;
  let trouble = "";

  const note = message(({ journal }) => [journal.stamp, picked]);
  const node = element("section", { class: "changes", "aria-label": "Changes" });
  const [files, keys] = [fileList(remote, note, node), turnKeys(remote, note)];
  const [figures, hint] = [element("p", { class: "figures" }), element("p", { class: "about" })];
  const turns = element("select", { "aria-label": "Turn" });
  const showTurns = listing(turns, (/** @type {[number, string][]} */ all) =>
    all.map(([number, label]) => element("option", { value: String(number) }, label)),
  );
  turns.addEventListener("change", () => {
    picked = turns.selectedIndex === 0 ? undefined : Number(turns.value);
    review = undefined;
    render();
    load();
  });
  const head = element("div", { class: "head" }, element("h2", {}, "changes"), turns, figures, keys.node, note.node, hint);
  node.append(head, files.node);
  new ResizeObserver(() => settle(files.node)).observe(head);

  /** The latest turn, unless another was picked or one of its diffs is open. */
  function wantedTurn() {
    const held = picked ?? (files.isBeingRead() ? review?.turn : undefined);
    const kept = view.journal.turns.map(({ number }) => number);
    return kept.find((number) => number === held) ?? kept.at(0);
  }

  async function load() {
    const [session, turn] = [view.board.session, wantedTurn()];
    const wanted = JSON.stringify([session, turn, view.journal.stamp]);
    if (isLoading || turn === undefined || (review && wanted === loaded) || node.offsetWidth === 0) return;
    isLoading = true;
    /** @type {Review | Error} */
    const answer = await remote.read({ files: { turn } }).catch((error) => error);
    isLoading = false;
    if (session !== view.board.session || turn !== wantedTurn()) return;
    trouble = answer instanceof Error ? answer.message : "";
    if (!(answer instanceof Error)) [review, loaded] = [answer, wanted];
    render();
  }

  function render() {
    files.show(review);
    keys.show(review);
    setText(figures, review?.figures.join(" · ") ?? "");
    renderHead();
  }

  function renderHead() {
    const { journal } = view;
    setText(hint, trouble || changesHint(view, review));
    turns.hidden = keys.node.hidden = journal.turns.length === 0;
    if (isOpen(turns)) return;
    showTurns(journal.turns.map((turn) => [turn.number, turnLabel(turn, journal)]));
    turns.value = String(review?.turn ?? wantedTurn());
  }

  return {
    node,
    show(latest) {
      const isKept = review === undefined || latest.journal.turns.some(({ number }) => number === review?.turn);
      const startsAnew = latest.board.session !== view?.board.session || !isKept;
      view = latest;
      note.show(view);
      if (startsAnew) {
        [review, picked, trouble] = [undefined, undefined, ""];
        render();
      }
      renderHead();
      load();
    },
  };
}
