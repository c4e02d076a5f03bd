// Whose dials the desk shows.

/** @param {number} seconds */
function ago(seconds) {
  if (seconds < 60) return "now";
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min ago`;
  return seconds < 86400 ? `${Math.floor(seconds / 3600)} h ago` : `${Math.floor(seconds / 86400)} d ago`;
}

/**
 * Ids that start with a time differ only at the end.
 * @param {string} id
 */
function shortId(id) {
  return id.length > 12 ? `…${id.slice(-6)}` : id;
}

/** @param {Recent} session */
function sessionLabel({ id, harness, root, idle_seconds, held }) {
  const folder = root.split(/[\\/]/).at(-1);
  return [folder, harness, shortId(id), ago(idle_seconds), held && `${held} held`].filter(Boolean).join(" · ");
}

/**
 * The target that a command has to name to reach what this board shows.
 * @param {Board} board
 * @returns {Target}
 */
function targetOf(board) {
  if (board.session !== null) return { session: board.session };
  return board.target === "project" ? {} : { saved: true };
}

/**
 * @param {(target: Target) => void} pick
 * @returns {Part}
 */
function picker(pick) {
  const select = element("select", { "aria-label": "Whose dials" });
  select.addEventListener("change", () => pick(JSON.parse(select.value)));
  const showOptions = listing(select, (/** @type {[Target, string][]} */ options) =>
    options.map(([target, label]) => element("option", { value: JSON.stringify(target) }, label)),
  );
  let newer = "";
  const follow = button({ class: "key" }, () => pick({ session: newer }), "Switch to the latest session");
  let hasProject = false;
  return {
    node: element("div", { class: "picker" }, select, follow),
    show({ board, sessions }) {
      hasProject ||= board.target === "project";
      /** @type {[Target, string][]} */
      const options = sessions.map((session) => [{ session: session.id }, sessionLabel(session)]);
      if (board.session !== null && !sessions.some(({ id }) => id === board.session)) {
        options.unshift([{ session: board.session }, `Session ${shortId(board.session)}`]);
      }
      options.push([{ saved: true }, "Saved defaults"]);
      if (hasProject) options.push([{}, "Project file"]);
      // Rebuilding an open list would move the entries under the pointer.
      if (!select.matches(CSS.supports("selector(:open)") ? ":open" : ":focus")) {
        showOptions(options);
        select.value = JSON.stringify(targetOf(board));
      }
      newer = sessions.find(({ root }) => root === board.root)?.id ?? "";
      const isSeen = sessions.some(({ id, root }) => id === board.session && root);
      follow.hidden = !isSeen || !newer || newer === board.session;
    },
  };
}
