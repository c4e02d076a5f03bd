// What needs no press: the lists from the settings files, warnings and recent decisions.

/** @returns {Part} */
function lists() {
  const node = element("ul", { class: "lists", "aria-label": "Lists in the settings files" });
  const showList = listing(node, (/** @type {[string, string[]][]} */ all) =>
    all.map(([name, items]) => element("li", {}, element("h2", {}, name), ...items.map((item) => element("code", {}, item)))),
  );
  return {
    node,
    show: ({ board, lists }) => showList(lists.filter((name) => board[name].length).map((name) => [name, board[name]])),
  };
}

/** @returns {Part} */
function warnings() {
  const node = element("ul", { class: "warnings", "aria-label": "Warnings", "aria-live": "polite" });
  const showList = listing(node, (/** @type {string[]} */ all) => all.map((text) => element("li", {}, ...prose(text))));
  return { node, show: ({ board }) => showList(board.warnings.map((text) => advised(text, board.session))) };
}

/** @param {Decision} entry */
function decisionRow({ time, decision, tool, target, stage, reason }) {
  const clock = new Date(time).toLocaleTimeString([], { hourCycle: "h23" });
  // The rest of a reason is advice to the model.
  const cause = decision === "change" ? "" : reason.replace(/^Agent Mixer: /, "").split(". ")[0];
  return element(
    "li",
    { title: printable(reason), "data-decision": decision },
    element("time", { datetime: time }, clock),
    element("b", {}, decision),
    element("small", {}, stage),
    element("code", {}, [tool, target].join(" ").trim()),
    element("p", {}, ...(cause ? prose(cause) : [])),
  );
}

/** @returns {Part} */
function decisions() {
  const list = element("ol", { tabindex: "0", "aria-label": "Recent decisions" });
  const showList = listing(list, (/** @type {Decision[]} */ log) =>
    log.length
      ? log.map(decisionRow).reverse()
      : [element("li", { class: "none" }, "Nothing yet. Denials, questions and turns of the dials show here.")],
  );
  const node = element("section", { class: "log" }, element("h2", {}, "recent decisions"), list);
  return { node, show: ({ log }) => showList(log) };
}
