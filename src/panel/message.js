// What came of a press, said beside the control.

/** @type {[RegExp, string][]} Advice for a shell, and the same for the page where that has a key for it. */
const KEYS_FOR_WORDS = [
  [/`agent-mixer redo`/g, "Redo"],
  [/`agent-mixer send`/g, "Send"],
  [/`agent-mixer undo turn \S+ PATH --force`/g, "Force undo, on the file's row,"],
  [/`agent-mixer undo turn \S+ PATH`/g, "Undo, on the file's row,"],
  [/`agent-mixer scope (off|clear)`/g, "Removing every glob"],
  [/`agent-mixer sessions`/g, "The picker"],
  [/Name one with --session ID/g, "Choose one in the picker"],
];

/**
 * A command that has no key names its session, since a shell would take the latest one in its folder.
 * @param {string} text
 * @param {string | null} session
 */
function advised(text, session) {
  const withKeys = KEYS_FOR_WORDS.reduce((text, [words, key]) => text.replace(words, key), text);
  const needsSession = /`agent-mixer (?!--|doctor|init|install|uninstall|ui|verify|run)/g;
  return session === null ? withKeys : withKeys.replace(needsSession, () => `\`agent-mixer --session ${quoted(session)} `);
}

/** @param {string} words */
function sentence(words) {
  return words.charAt(0).toUpperCase() + words.slice(1);
}

/**
 * @param {(view: View) => unknown} subject What it speaks of. Once that changes, the message goes.
 * @returns {Message}
 */
function message(subject) {
  const node = element("div", { class: "message", role: "status" });
  /** @type {string | undefined} The subject in the first view after the message. */
  let said;
  /** @type {string | null} */
  let session = null;
  /** @type {Message["say"]} */
  const say = (text, refused = false) => {
    const lines = advised(text, session).split("\n").map((line) => line.trim().replace(/^Agent Mixer: /, ""));
    node.replaceChildren(...lines.filter(Boolean).map((line) => element("p", {}, ...prose(sentence(line)))));
    node.classList.toggle("refused", refused);
    said = undefined;
  };
  return {
    node,
    say,
    show(view) {
      session = view.board.session;
      if (!node.hasChildNodes()) return;
      const now = JSON.stringify([targetOf(view.board), subject(view)]);
      said ??= now;
      if (said !== now) say("");
    },
  };
}
