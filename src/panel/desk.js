// The desk: its parts in their places, and the display that speaks for it.

/**
 * Says where a change goes.
 * @param {Board} board
 * @param {PanelOptions} options
 */
function reach(board, { bar, hint }) {
  if (hint) return hint;
  if (bar) return "Edits the saved defaults. A chat's own dials, set with /mixer, come first.";
  if (board.successor !== null) return "This session was cleared, and another has taken over. These dials steer nothing.";
  if (board.ended) return "This session has ended. Its dials count only if it is resumed.";
  if (board.target === "project") return "Changes go to this project's .agent-mixer.toml.";
  if (board.session === null) return "Changes go to your saved defaults, for every project. A session's own dials come first.";
  return "Changes apply from the next tool call.";
}

/**
 * A strip for each dial, and a place in the rack for each other switch, as the binary lists them.
 * @param {Switch[]} switches
 * @param {Remote} remote
 */
function buildStrips(switches, remote) {
  const [first, ...others] = switches.filter(({ role }) => role === "dial").map((row) => faderStrip(row, remote));
  return {
    dials: [first, scopeStrip(remote), linesStrip(remote), ...others],
    racked: switches.filter(({ role }) => role !== "dial").map((row) => switchStrip(row, remote)),
  };
}

/**
 * @param {PanelOptions} options
 * @param {(isReading: boolean) => void} switched
 */
function viewTabs({ ownsPage }, switched) {
  const badge = element("mark", { class: "noted", title: "Turns that are not reviewed yet", "aria-hidden": "true" });
  const desk = button({ role: "tab" }, () => open(false), "Desk");
  const timeline = button({ role: "tab" }, () => open(true), "Timeline", badge);
  /** @param {boolean} isReading */
  function open(isReading) {
    desk.ariaSelected = String(!isReading);
    timeline.ariaSelected = String(isReading);
    if (ownsPage) history.replaceState(null, "", `/${location.search}${isReading ? "#timeline" : ""}`);
    switched(isReading);
  }
  return {
    node: element("div", { class: "tabs", role: "tablist" }, desk, timeline),
    open,
    /** @param {number} unreviewed */
    count(unreviewed) {
      setText(badge, String(unreviewed));
      badge.hidden = unreviewed === 0;
    },
  };
}

/**
 * @param {PanelOptions} options
 * @param {Remote} remote
 */
function buildDesk(options, remote) {
  const [master, needle, whose, others] = [masterStrip(remote), meter(), picker(remote), otherSessions(remote)];
  const held = heldRequests(remote);
  const timeline = timelineView(remote, () => tabs.open(true));
  const tabs = viewTabs(options, (isReading) => {
    node.classList.toggle("reading", isReading);
    if (latest && isReading) timeline.show(latest);
  });
  /** @type {View | undefined} */
  let latest;
  const [listed, warned, log] = [lists(), warnings(), decisions()];
  const parts = [master, needle, whose, others, held, listed, warned, log, ...(options.bar ? [] : [timeline])];
  whose.node.hidden = others.node.hidden = Boolean(options.fixed);

  const line = element("p", { class: "line" }, "connecting…");
  const hint = element("p", { class: "hint" });
  const outage = element("p", { role: "alert" });
  const showOutage = listing(outage, (/** @type {string} */ text) => (text ? prose(text) : []));
  const bridge = element(
    "header",
    {},
    element("div", { class: "badge" }, element("h1", {}, "Agent Mixer"), tabs.node, whose.node),
    element("div", { class: "display" }, line, hint, others.node),
    needle.node,
  );
  const [strips, rack] = [element("div", { class: "strips" }, master.node), element("div", { class: "rack" })];
  // What comes and goes lies below the strips or over them, so that no fader moves from under the pointer.
  const below = [listed.node, warned.node, timeline.deskAlerts, timeline.node, element("div", { class: "foot" }, timeline.tray, held.node)];
  const controls = element("fieldset", { disabled: "" }, strips, rack, ...below);
  const look = { class: `desk ${options.bar ? "bar" : "full"} blank` };
  const node = element("div", look, element("div", { class: "outage" }, outage), bridge, controls, log.node);
  tabs.open(Boolean(options.ownsPage) && location.hash === "#timeline");
  if (options.ownsPage) document.addEventListener("keydown", timeline.hear);
  else node.addEventListener("keydown", timeline.hear);

  /** @param {(field: Element) => boolean} isMeant */
  function dropTyped(isMeant) {
    for (const field of [...node.querySelectorAll(".typed")].filter(isMeant)) field.dispatchEvent(new Event("abandon"));
  }

  /** @param {string} cause */
  function loseSignal(cause) {
    setText(line, "no signal");
    setText(hint, "");
    showOutage(cause);
    node.classList.add("offline");
  }

  return {
    node,
    loseSignal,
    /** A value is half typed, or a pointer is down. */
    isInHand: () => node.querySelector(".strip:active") !== null || [...node.querySelectorAll(".typed")].some(isBeingTyped),
    dropTyped: () => dropTyped(() => true),
    /** @param {View} view */
    show(view) {
      // What was left in a field was meant for the session before.
      if (latest && nameOf(targetOf(latest.board)) !== nameOf(targetOf(view.board))) dropTyped((field) => !isBeingTyped(field));
      latest = view;
      if (strips.children.length === 1) {
        const { dials, racked } = buildStrips(view.switches, remote);
        parts.push(...dials, ...racked);
        strips.prepend(...dials.map((dial) => dial.node));
        rack.append(...racked.map((part) => part.node));
      }
      node.classList.remove("blank", "offline");
      node.classList.toggle("ended", view.board.ended);
      controls.disabled = false;
      for (const part of parts) part.show(view);
      tabs.count(timeline.unreviewed());
      setText(line, dotted(statusOf(view).split(" · ")));
      setText(hint, reach(view.board, options));
      showOutage("");
    },
    /** @param {string} cause */
    goOffline(cause) {
      // A click that never arrived has lit its control all the same.
      for (const part of parts) if (latest && part !== timeline) part.show(latest);
      loseSignal(cause);
      controls.disabled = true;
    },
  };
}

/** @param {View} view */
function statusOf({ board, status }) {
  return board.ended ? `ended · ${status}` : status;
}
