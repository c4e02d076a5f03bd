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

/**
 * As much of a folder's path as tells it from the others.
 * @param {string} root
 * @param {string[]} roots
 */
function folderOf(root, roots) {
  /** @type {(path: string, depth: number) => string} */
  const tail = (path, depth) => path.split(/[\\/]/).slice(-depth).join("/");
  let depth = 1;
  while (depth < 30 && roots.some((other) => other !== root && tail(other, depth) === tail(root, depth))) depth += 1;
  return tail(root, depth);
}

/**
 * @param {Recent} session
 * @param {string[]} roots
 */
function sessionLabel({ id, title, harness, root, ended, idle_seconds, held, strayed }, roots) {
  // The flags come first, since a closed list cuts off the end.
  const flags = ended ? ["ended"] : [held && `${held} held`, strayed && "strayed"];
  return [...flags, title, folderOf(root, roots), harness, shortId(id), ago(idle_seconds)].filter(Boolean).join(" · ");
}

/**
 * @param {Remote} remote
 * @returns {Part}
 */
function picker(remote) {
  const node = element("select", { class: "picker", "aria-label": "Whose dials" });
  /** @type {Recent[]} */
  let known = [];
  node.addEventListener("change", () => {
    const target = JSON.parse(node.value);
    remote.pick({ target, stays: known.some(({ id, ended }) => id === target.session && ended) });
  });
  const showOptions = listing(node, (/** @type {[Target, string][]} */ options) =>
    options.map(([target, label]) => element("option", { value: nameOf(target) }, label)),
  );
  let hasProject = false;
  return {
    node,
    show({ board, sessions }) {
      hasProject ||= board.target === "project";
      // The arrow keys go through a closed list, so its order holds while it has the focus.
      const order = hasFocus(node) ? known.map(({ id }) => id) : [];
      const rank = (/** @type {Recent} */ { id, ended }) => (order.includes(id) ? order.indexOf(id) : order.length + Number(ended));
      known = sessions.toSorted((a, b) => rank(a) - rank(b));
      const roots = [...new Set(sessions.map(({ root }) => root))];
      /** @type {[Target, string][]} */
      const options = known.map((session) => [{ session: session.id }, sessionLabel(session, roots)]);
      if (board.session !== null && !sessions.some(({ id }) => id === board.session)) {
        options.unshift([{ session: board.session }, board.title || `Session ${shortId(board.session)}`]);
      }
      options.push([{ saved: true }, "Saved defaults"]);
      if (hasProject) options.push([{}, "Project file"]);
      if (isOpen(node)) return;
      showOptions(options);
      node.value = nameOf(targetOf(board));
    },
  };
}

/**
 * The other live sessions that want the person, each with the reason. After an end, the saved defaults too.
 * @param {View} view
 * @returns {[Choice, string][]}
 */
function callsFromOthers({ board, sessions }) {
  const live = sessions.filter(({ ended, root }) => root && !ended);
  const others = live.filter(({ id }) => id !== board.session);
  const latestHere = others.find(({ root }) => root === board.root && board.target !== "project");
  /** @type {[string, string][]} */
  const calls = [];
  for (const { id, title, held, strayed } of others) {
    const name = `“${title.slice(0, 28) || shortId(id)}${title.length > 28 ? "…" : ""}”`;
    if (held) calls.push([id, `${name} waits for you`]);
    else if (strayed) calls.push([id, `${name} has strayed from its dials`]);
    else if (id === latestHere?.id) calls.push([id, `${name} is live here`]);
  }
  /** @type {[Choice, string][]} */
  const offers = calls.slice(0, 3).map(([session, words]) => [{ target: { session }, stays: false }, words]);
  if (board.ended) offers.push([{ target: { saved: true }, stays: false, awaits: board.root }, "Set the saved defaults for the next session"]);
  return offers;
}

/**
 * @param {Remote} remote
 * @returns {Part}
 */
function otherSessions(remote) {
  const node = element("div", { class: "others", role: "group", "aria-label": "Other sessions" });
  const showCalls = listing(node, (/** @type {[Choice, string][]} */ calls) =>
    calls.map(([choice, words]) => button({}, () => remote.pick(choice), words)),
  );
  return { node, show: (view) => showCalls(callsFromOthers(view)) };
}
