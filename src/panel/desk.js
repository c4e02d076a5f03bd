// The desk: its parts in their places, and the display that speaks for it.

/**
 * Says where a change goes whenever that is not simply the session shown.
 * @param {Board} board
 * @param {PanelOptions} options
 */
function reach(board, { bar, fixed, locked }) {
  if (locked) return locked;
  if (bar) return "Edits the saved defaults. A chat's own dials, set with /mixer, come first.";
  return {
    session: fixed ? "Changes apply to this chat, from its next tool call." : "Changes apply from the next tool call.",
    saved: "Changes go to the saved defaults. A session's own dials come first.",
    project: "Changes go to this project's .agent-mixer.toml.",
    defaults: "No session in this folder yet, so changes go to the saved defaults.",
  }[board.target];
}

/**
 * A strip for each dial and a knob for each other switch, as the binary lists them.
 * @param {Switch[]} switches
 * @param {Send} send
 */
function buildStrips(switches, send) {
  const [first, ...others] = switches.filter(({ role }) => role === "dial").map((row) => faderStrip(row, send));
  const dials = [first, scopeStrip(send), linesStrip(send), ...others];
  const knobs = switches.filter(({ role }) => role !== "dial").map((row) => knobStrip(row, send));
  const guards = element("div", { class: "guards" }, ...knobs.map((knob) => knob.node));
  return { parts: [...dials, ...knobs], nodes: [...dials.map((dial) => dial.node), guards] };
}

/**
 * @param {PanelOptions} options
 * @param {Send} send
 * @param {(target: Target) => void} pick
 */
function buildDesk(options, send, pick) {
  const [master, needle, whose] = [masterStrip(send), meter(), picker(pick)];
  const [held, warned, log] = [heldRequests(send), warnings(), decisions()];
  whose.node.hidden = Boolean(options.fixed);

  const message = (/** @type {string} */ text) => (text ? prose(text) : []);
  const line = element("p", { class: "line" }, "connecting…");
  const hint = element("p", { class: "hint" });
  const notice = element("p", { class: "notice", role: "status" });
  const outage = element("p", { class: "outage", role: "alert" });
  const [showNotice, showOutage] = [listing(notice, message), listing(outage, message)];
  const bridge = element(
    "header",
    {},
    element("div", { class: "badge" }, element("h1", {}, "Agent Mixer"), whose.node),
    element("div", { class: "display" }, line, hint, notice),
    needle.node,
  );
  const strips = element("div", { class: "strips" }, master.node);
  /** @type {Part[]} */
  let settings = [];
  // What comes and goes lies below the strips, so that no control moves from under the pointer.
  const controls = element("fieldset", { disabled: "" }, strips, held.node);
  const layout = options.bar ? "desk bar" : "desk full";
  const node = element("div", { class: `${layout} blank` }, bridge, outage, controls, warned.node, log.node);

  return {
    node,
    /** @param {View} view */
    show(view) {
      if (settings.length === 0) {
        const built = buildStrips(view.switches, send);
        settings = built.parts;
        strips.prepend(...built.nodes);
      }
      for (const part of [...settings, master, needle, whose, held, warned, log]) part.show(view);
      setText(line, dotted(view.status.split(" · ")));
      setText(hint, reach(view.board, options));
      showOutage("");
      controls.disabled = Boolean(options.locked);
      node.classList.remove("blank", "offline");
    },
    /**
     * @param {string} text What the last command said.
     * @param {boolean} [refused]
     */
    tell(text, refused = false) {
      showNotice(text);
      notice.classList.toggle("refused", refused);
    },
    /** @param {string} cause */
    goOffline(cause) {
      setText(line, "no signal");
      setText(hint, "");
      showOutage(cause);
      controls.disabled = true;
      node.classList.add("offline");
    },
  };
}
