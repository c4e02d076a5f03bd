// One file of a review: its name, its keys, and its diff, which is fetched once it comes into sight.

/** A file with more changed lines than this starts folded. */
const MOST_LINES_UNFOLDED = 800;

/** @typedef {{file: ChangedFile, span: string, drafts: Draft[]}} Listed */

/** @param {{added: number, removed: number}} size */
function lineCounts({ added, removed }) {
  return element("span", { class: "count" }, element("ins", {}, `+${added}`), " ", element("del", {}, `−${removed}`));
}

/** @param {ChangedFile} file */
function fileMarks({ stray, doubtful, skipped, undone }) {
  /** @type {[boolean, string, string][]} */
  const marks = [
    [stray, "stray", "The dials would have stopped this"],
    [doubtful, "doubtful", "It may be someone else's, so only its own key undoes it"],
    [skipped, "skipped", "An undo passed it over"],
    [undone, "undone", "It has been taken back"],
  ];
  return marks.filter(([applies]) => applies).map(([, name, title]) => element("mark", { class: name, title }, name));
}

/** @param {ChangedFile} file */
function fileFace(file) {
  const { action, from, path } = file;
  const word = { create: "new", remove: "removed" }[action];
  return [
    element("span", { class: "path" }, element("code", {}, from ? `${from} → ${path}` : path)),
    ...(word ? [element("small", { "data-action": action }, word)] : []),
    ...fileMarks(file),
    lineCounts(file),
  ];
}

/**
 * @param {Listed} listed
 * @param {Bench} bench
 * @returns {Row<Listed>}
 */
function fileCard(listed, { remote, note, undo, fetch, whenInSight }) {
  const name = printable(listed.file.path);
  /** @type {() => Seen} */
  const seen = () => ({ span: listed.span, file: listed.file.id, undone: listed.file.undone, stamp: listed.file.stamp });
  const ownPaths = () => [listed.file.path, listed.file.from ?? listed.file.path];
  const body = element("div", { class: "diff", role: "region", "aria-label": `Diff of ${name}` });
  /** @type {{seen: Seen, diff: FileDiff, table: ReturnType<typeof diffTable>} | undefined} What is on the screen. */
  let shown;
  let asked = "";
  let isInSight = false;
  /** @type {{lines: Lines | null, replaces?: number, last?: [number, number]} | undefined} */
  let writing;

  const editor = composer(
    async (text, ownNote) => {
      const replaces = writing?.replaces;
      const comment = { seen: shown?.seen ?? seen(), lines: writing?.lines ?? null, text };
      const isAdded = await remote.send({ comment }, ownNote);
      if (isAdded && replaces) await remote.send(`comment drop ${replaces}`, ownNote);
      return isAdded;
    },
    () => {
      writing = undefined;
      markRows([]);
      placeDrafts();
      load();
    },
  );

  /** @param {CodeRow[]} picked */
  function markRows(picked) {
    for (const row of shown?.table.rows() ?? []) row.node.classList.toggle("picked", picked.includes(row));
  }

  /** @type {(side: number, line: number) => CodeRow | undefined} */
  const rowAt = (side, line) =>
    shown?.table.rows().find((row) => row.at[side] === line - 1 && row.kind !== ["added", "removed"][side]);

  /**
   * Lines that are still there count first, since the agent can find those.
   * @param {CodeRow[]} picked
   * @param {boolean} isDrag Text was selected too, and may yet be copied.
   */
  function pick(picked, isDrag) {
    const side = picked.every(({ kind }) => kind === "removed") ? 0 : 1;
    const own = picked.filter((row) => sideOf(row) === side);
    const [first, last] = [own[0], own[own.length - 1]].map(({ at }) => at[side] + 1);
    const version = shown?.diff.sides[side].version;
    writing = { ...writing, lines: version ? [version, first, last] : null, last: [side, last] };
    const noun = `${side === 0 ? "removed " : ""}line`;
    setText(editor.label, first === last ? `On ${noun} ${first}` : `On ${noun}s ${first} to ${last}`);
    markRows(picked);
    picked.at(-1)?.node.after(editor.node);
    if (!isDrag) editor.input.focus();
  }

  function commentOnFile() {
    unfold(true);
    writing = { lines: null };
    setText(editor.label, "On the whole file");
    markRows([]);
    body.before(editor.node);
    editor.input.focus();
  }

  function placeDrafts() {
    for (const old of node.querySelectorAll(".draft")) old.remove();
    for (const draft of listed.drafts.toReversed().filter(({ id }) => id !== writing?.replaces)) {
      const [version, first, last] = draft.origin ?? ["", 0, 0];
      const side = shown?.diff.sides.findLastIndex((side) => side.version === version) ?? -1;
      const rows = side < 0 ? [] : [rowAt(side, first), rowAt(side, last)].flatMap((row) => row ?? []);
      const edit = () => {
        if (draft.origin) pick(rows, false);
        else commentOnFile();
        writing = { lines: null, ...writing, replaces: draft.id };
        editor.input.value = draft.text;
        placeDrafts();
      };
      const canEdit = !writing && (rows.length === 2 || !draft.origin);
      const card = draftNote(draft, (words) => remote.send(words, note), canEdit ? edit : undefined);
      (rows.at(-1)?.node ?? head).after(card);
    }
    if (writing?.last && !editor.node.isConnected) (rowAt(...writing.last)?.node ?? head).after(editor.node);
  }

  async function load() {
    const wanted = seen();
    const request = JSON.stringify(wanted);
    // The lines stay as they are under a comment that is being written.
    if (!isInSight || body.hidden || request === asked || (writing && shown)) return;
    asked = request;
    const isWanted = () => request === asked && node.isConnected;
    /** @type {FileDiff | Error | undefined} */
    const diff = await fetch({ diff: wanted }, isWanted);
    if (!diff || !isWanted()) return;
    body.style.minHeight = "";
    if (diff instanceof Error) {
      asked = "";
      return body.replaceChildren(element("p", {}, ...prose(diff.message)));
    }
    /** @param {number} hunk */
    const undoHunk = (hunk) => undo({ ...wanted, hunk }, { own: ownPaths() });
    const table = diffTable(diff, { undoHunk: wanted.undone ? undefined : undoHunk, pick, drawn: placeDrafts });
    const isRenewed = shown !== undefined;
    shown = { seen: wanted, diff, table };
    body.replaceChildren(...(diff.remark ? [element("p", {}, ...prose(diff.remark))] : []), table.node);
    table.draw();
    if (isRenewed) settle(body);
    if (diff.hunks.length === 0) return;
    const colours = await fetch({ colours: wanted }, isWanted);
    if (Array.isArray(colours)) table.colour(colours);
  }

  /** @param {boolean} isOpen */
  function unfold(isOpen) {
    body.hidden = !isOpen;
    opener.ariaExpanded = String(isOpen);
    load();
  }

  const opener = button({ class: "opener" }, () => unfold(body.hidden !== false));
  const showFace = listing(opener, fileFace);
  /** @type {(face: string, title: string, action: () => unknown) => HTMLButtonElement} */
  const key = (face, title, action) => guardedButton({ "aria-label": `${face} ${name}`, title }, action, face);
  const comment = button({ class: "remark", "aria-label": `Comment on ${name}` }, commentOnFile, "Comment");
  const force = key("Force undo", "Also replace the later edit", () => undo(seen(), { force: true }));
  const keys = keyGroup(
    key("Keep", "Accept it as your own. It leaves this list.", () => remote.send({ keep: seen() }, note)),
    key("Undo", "Take this file's change back", () => undo(seen(), { own: ownPaths() })),
    force,
  );
  const head = element("div", { class: "name-bar" }, opener, element("div", { class: "deeds" }, comment, keys));
  const node = element("section", { class: "file", tabindex: "-1", "aria-label": name }, head, body);

  const { added, removed, action, undone } = listed.file;
  unfold(added + removed <= MOST_LINES_UNFOLDED && action !== "remove" && !undone);
  body.style.minHeight = `${Math.min(added + removed + 2, 40) * 20}px`;
  whenInSight(node, (isNear) => {
    isInSight = isNear;
    load();
  });
  let placed = "";
  return {
    node,
    show(latest) {
      if (latest.file.stamp !== listed.file.stamp) settle(head);
      if (latest.file.undone !== listed.file.undone) body.hidden = latest.file.undone;
      listed = latest;
      showFace(listed.file);
      keys.hidden = listed.file.undone;
      force.hidden = !listed.file.skipped;
      if (placed !== JSON.stringify(listed.drafts)) placeDrafts();
      placed = JSON.stringify(listed.drafts);
      unfold(!body.hidden);
    },
  };
}
