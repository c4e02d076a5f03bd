// What came of a press, said beside the control.

/**
 * @param {(view: View) => unknown} subject What it speaks of. Once that changes, the message goes.
 * @returns {Message}
 */
function message(subject) {
  const node = element("div", { class: "message", role: "status" });
  /** @type {string | undefined} The subject in the first view after the message. */
  let said;
  /** @type {Message["say"]} */
  const say = (text, refused = false) => {
    const lines = text.split("\n").map((line) => line.trim().replace(/^Agent Mixer: /, ""));
    const sentences = lines.filter(Boolean).map((line) => line[0].toUpperCase() + line.slice(1));
    node.replaceChildren(...sentences.map((sentence) => element("p", {}, ...prose(sentence))));
    node.classList.toggle("refused", refused);
    said = undefined;
  };
  return {
    node,
    say,
    show(view) {
      if (!node.hasChildNodes()) return;
      const now = JSON.stringify([targetOf(view.board), subject(view)]);
      said ??= now;
      if (said !== now) say("");
    },
  };
}
