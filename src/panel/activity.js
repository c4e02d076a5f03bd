// What the agent has run into: held requests, strays, warnings and recent decisions.

/**
 * @param {Send} send
 * @returns {Part}
 */
function heldRequests(send) {
  const list = element("ul", { "aria-live": "polite" });
  const showList = listing(list, (/** @type {Board["held"]} */ held) =>
    held.map(({ stage, target }) => element("li", {}, element("small", {}, stage), element("code", {}, target))),
  );
  const keys = element(
    "div",
    { class: "keys" },
    button({ class: "key go" }, () => send("approve"), "Approve"),
    button({ class: "key" }, () => send("approve always"), "Approve for the session"),
  );
  const node = element("section", { class: "held", "aria-label": "Held" }, element("h2", {}, "held"), list, keys);
  return {
    node,
    show({ board }) {
      showList(board.held);
      node.hidden = board.held.length === 0;
    },
  };
}

/** @returns {Part} */
function warnings() {
  const node = element("ul", { class: "warnings", "aria-label": "Warnings", "aria-live": "polite" });
  const showList = listing(node, (/** @type {string[]} */ all) => all.map((text) => element("li", {}, ...prose(text))));
  return {
    node,
    show({ board }) {
      const strays = board.strays.map(({ path }) => path);
      const more = strays.length > 8 ? ` and ${strays.length - 8} more` : "";
      const strayed = `Strays: ${strays.slice(0, 8).join(", ")}${more}. \`agent-mixer undo\` restores them.`;
      showList([...(strays.length ? [strayed] : []), ...board.warnings]);
    },
  };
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
