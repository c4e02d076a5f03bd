// Writing a comment, and the drafts that wait to be sent. The binary keeps them, so they outlast the page.

/** @param {Draft} draft */
function placeOf({ path, from, to }) {
  if (path === null) return "";
  if (from === null) return path;
  return from === to ? `${path}:${from}` : `${path}:${from}-${to}`;
}

/** Line breaks are the one control character that a comment keeps. @param {string} text */
function paragraph(text) {
  return element("p", { class: "words" }, document.createTextNode(text.split("\n").map(printable).join("\n")));
}

/**
 * @param {(text: string, note: Message) => Promise<boolean>} save Tells whether it was taken.
 * @param {() => void} closed
 */
function composer(save, closed) {
  const label = element("small");
  const input = element("textarea", { rows: "3", "aria-label": "Comment", placeholder: "What should the agent change?" });
  const note = message(() => "");
  let isSaving = false;
  const close = () => {
    node.closest("section")?.focus({ preventScroll: true });
    node.remove();
    input.value = "";
    note.say("");
    closed();
  };
  const add = async () => {
    if (isSaving) return;
    isSaving = true;
    if (await save(input.value, note)) close();
    isSaving = false;
  };
  const keys = [button({ class: "key go" }, add, "Add comment"), button({ class: "key" }, close, "Cancel")];
  const hint = element("small", { class: "shortcut" }, "Ctrl+Enter adds it");
  const node = element("div", { class: "composer" }, label, input, note.node, element("footer", {}, ...keys, hint));
  input.addEventListener("keydown", (event) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) add();
    // Escape is too near at hand to throw words away.
    else if (event.key === "Escape" && input.value === "") close();
  });
  return { node, input, label };
}

/**
 * @param {Draft} draft
 * @param {(words: string) => unknown} order
 * @param {() => void} [edit]
 */
function draftNote(draft, order, edit) {
  const state = element("b", {}, draft.sent ? "On its way" : "Draft");
  const place = element("code", {}, placeOf(draft) + (draft.outdated ? " (no longer there)" : ""));
  const drop = guardedButton({ "aria-label": `Drop comment ${draft.id}` }, () => order(`comment drop ${draft.id}`), "Drop");
  const keys = keyGroup(...(edit && !draft.sent ? [button({}, edit, "Edit")] : []), drop);
  return element("div", { class: "draft" }, element("div", { class: "about" }, state, place, keys), paragraph(draft.text));
}

/**
 * The drafts of all files, with the key that sends them.
 * @param {Remote} remote
 */
function draftTray(remote) {
  const note = message(({ board }) => board.comments.map(({ id }) => id));
  /** @type {Draft[]} */
  let drafts = [];
  const send = () => drafts.some(({ sent }) => !sent) && remote.send("send", note);
  const key = guardedButton({ class: "key go", title: "Hand the drafts to the agent (s)" }, send, "Send");
  const summary = element("summary");
  const list = element("div", { class: "drafts" });
  const showList = listing(list, (/** @type {Draft[]} */ all) =>
    all.map((draft) => draftNote(draft, (words) => remote.send(words, note))),
  );
  const details = element("details", {}, summary, list);
  const node = element("section", { class: "tray", "aria-label": "Comments" }, details, key, note.node);
  return {
    node,
    send,
    /** @param {View} view */
    show(view) {
      drafts = view.board.comments;
      note.show(view);
      const unsent = drafts.filter(({ sent }) => !sent).length;
      const waiting = drafts.length - unsent;
      const parts = [unsent && counted(unsent, "draft"), waiting && `${counted(waiting, "comment")} on the way`];
      const whom = view.board.title ? ` for “${view.board.title}”` : "";
      setText(summary, parts.filter(Boolean).join(" · ") + whom);
      showList(drafts);
      key.hidden = unsent === 0;
      details.hidden = drafts.length === 0;
      node.hidden = drafts.length === 0 && !note.node.hasChildNodes();
    },
  };
}
