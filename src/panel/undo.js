// Undo and redo. A press that moves more than its own row first shows what will move.

const MOST_MOVES_LISTED = 200;

/**
 * @param {Remote} remote
 * @param {Message} note
 * @param {() => string} filterWords
 */
function undoDialog(remote, note, filterWords) {
  const node = element("dialog", { "aria-label": "What will move" });
  let isAsking = false;

  /**
   * @param {Ask} ask
   * @returns {Promise<Foresight | undefined>}
   */
  async function foresee(ask) {
    if (isAsking) return undefined;
    isAsking = true;
    note.say("Working…");
    const answer = await remote.read(ask).catch((error) => note.say(messageOf(error), true));
    isAsking = false;
    if (answer) note.say("");
    return answer;
  }

  /**
   * @param {Foresight} foresight
   * @param {string} verb
   * @param {Press} press
   */
  function confirm({ title, moves, remarks }, verb, press) {
    const rows = moves.slice(0, MOST_MOVES_LISTED).map(({ action, path }) =>
      element("li", {}, element("small", { "data-action": action }, action), element("code", {}, path)),
    );
    if (moves.length > rows.length) rows.push(element("li", {}, `and ${counted(moves.length - rows.length, "more file")}`));
    const warning = filterWords() ? ["The filter does not narrow this: every file listed here goes back."] : [];
    const go = () => {
      node.close();
      remote.send(press, note);
    };
    const cancel = button({ class: "key" }, () => node.close(), "Cancel");
    node.replaceChildren(
      element("h3", {}, `Take back ${title}?`),
      element("ul", { "aria-label": "Files that will move" }, ...rows),
      ...[...warning, ...remarks].map((remark) => element("p", {}, ...prose(sentence(advised(remark, null))))),
      keyGroup(cancel, guardedButton({ class: "key go" }, go, moves.length ? `${verb} ${counted(moves.length, "file")}` : verb)),
    );
    node.showModal();
    cancel.focus();
  }

  return {
    node,
    /** @type {Bench["undo"]} */
    async undo(seen, { own, force = false }) {
      const foresight = await foresee({ foresee: { seen, force } });
      if (!foresight) return;
      const press = { undo: { seen: { ...seen, stamp: foresight.stamp }, force } };
      if (own && foresight.moves.every(({ path }) => own.includes(path))) await remote.send(press, note);
      else confirm(foresight, force ? "Force undo of" : "Undo", press);
    },
    async redo() {
      const foresight = await foresee("foresee_redo");
      if (foresight) confirm(foresight, "Redo", { redo: foresight.number });
    },
  };
}
