// The requests that wait for the person. A number stands for one request for good, and a press names it.

/** @param {string} diff */
function heldPatch(diff) {
  /** @param {string} line */
  const kindOf = (line) => (/^(--- (a\/|\/dev)|\+\+\+ (b\/|\/dev)|[^-+ ])/.test(line) ? "heading" : { "+": "added", "-": "removed" }[line[0]]);
  const rows = diff.split("\n").map((line) => element("div", { class: kindOf(line) ?? "" }, line));
  return element("div", { class: "patch", role: "group", tabindex: "0", "aria-label": "The edit" }, ...rows);
}

/**
 * @param {Held} request
 * @param {(words: string, afterwards?: string) => unknown} answer
 */
function heldRow({ id, call, grants, stage, diff, refused_before }, answer) {
  const retry = "Ask the agent to try again.";
  const always = { class: "key", title: "Approve, and do not ask about this again in this session" };
  const again = refused_before ? [element("mark", {}, "refused before")] : [];
  const node = element(
    "li",
    { "aria-label": `Request ${id}` },
    element("p", { class: "call" }, element("small", {}, `#${id} ${stage}`), element("code", {}, call), ...again),
    keyGroup(
      guardedButton({ class: "key go" }, () => answer(`approve ${id}`, retry), "Approve"),
      guardedButton(always, () => answer(`approve ${id} always`, retry), "For the session"),
      guardedButton({ class: "key" }, () => answer(`refuse ${id}`), "Refuse"),
    ),
    element("p", { class: "grants" }, "A yes lets it", ...grants.map((grant) => element("b", {}, ...prose(grant)))),
    ...(diff ? [heldPatch(diff)] : []),
  );
  return { node };
}

/**
 * @param {Remote} remote
 * @returns {Part}
 */
function heldRequests(remote) {
  const note = message(({ board, journal }) => [board.held.map(({ id }) => id), journal]);
  const list = element("ul", { "aria-live": "polite" });
  const node = element("section", { class: "held", "aria-label": "Held" }, element("h2", {}, "held"), note.node, list);
  const showRows = keyedRows(
    list,
    node,
    (/** @type {Held & {session: string | null}} */ request) => `${request.id} ${request.session}`,
    (request) => heldRow(request, (words, afterwards) => remote.send(words, note, afterwards)),
  );
  // It lies on the foot of the window, so any change in its height moves rows.
  new ResizeObserver(() => settle(list)).observe(node);
  return {
    node,
    show(view) {
      const { held, session } = view.board;
      note.show(view);
      node.hidden = held.length === 0 && !note.node.hasChildNodes();
      node.classList.toggle("waiting", held.length > 0);
      showRows(held.map((request) => ({ ...request, session })));
    },
  };
}
