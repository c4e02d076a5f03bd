// The scope: a chip for each glob.

/** @param {Remote} remote */
function scopeStrip(remote) {
  // A glob that matched no file may match one once the agent has written something.
  const note = message(({ board, journal }) => [board.scope, board.ended, entry.isTyped() || journal.stamp]);
  const entry = field({ placeholder: "glob or !glob", "aria-label": "Glob to add" }, "Add", note, (glob) =>
    glob ? remote.send(`scope add ${quoted(glob)}`, note) : note.say("Type a glob first, such as `src/**`.", true),
  );

  /** @param {string} glob */
  const chip = (glob) => {
    const remove = () => remote.send(`scope remove ${quoted(glob)}`, note);
    const cross = guardedButton({ "aria-label": `Remove ${printable(glob)}` }, remove, "×");
    const look = { class: glob.startsWith("!") ? "excluded" : "" };
    return { node: element("li", look, element("span", {}, glob), keyGroup(cross)) };
  };
  const chips = element("ul", { class: "chips", "aria-label": "Globs" });
  const showChips = keyedRows(chips, chips, String, chip);

  return strip("scope", [chips, entry.node], note, ({ scope }) => {
    showChips(scope.value);
    if (scope.value.length === 0) return "Writes may go anywhere";
    return scope.value.every((glob) => glob.startsWith("!")) ? "Writes go anywhere else" : "Writes go only here";
  });
}
