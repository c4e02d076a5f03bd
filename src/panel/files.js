// A turn's files: a row for each, and only so many rows at a time.

const FILES_AT_ONCE = 100;

/** @typedef {{file: ChangedFile, review: Review}} Listed */

/** @param {ChangedFile} file */
function fileFace({ action, from, path, stray, doubtful, added, removed }) {
  const marks = [];
  if (stray) marks.push(element("mark", { class: "stray", title: "The dials would have stopped this" }, "stray"));
  if (doubtful) marks.push(element("mark", { title: "It may be someone else's, so Undo turn leaves it" }, "doubtful"));
  return [
    element("small", { "data-action": action }, action),
    element("span", { class: "path" }, element("code", {}, from ? `${from} → ${path}` : path), ...marks),
    element("span", { class: "count" }, element("ins", {}, `+${added}`), " ", element("del", {}, `−${removed}`)),
  ];
}

/**
 * @param {Listed} listed
 * @param {Remote} remote
 * @param {Message} note
 * @returns {Row<Listed>}
 */
function fileRow(listed, remote, note) {
  const name = printable(listed.file.path);
  const seen = () => ({ turn: listed.review.turn, newest: listed.review.newest, file: listed.file.id });
  /** @type {ReturnType<typeof diffView> | undefined} */
  let diff;
  const opener = button({ class: "opener", "aria-expanded": "false" }, () => {
    diff?.node.remove();
    diff = diff ? undefined : diffView(remote, listed.file.path);
    opener.ariaExpanded = String(Boolean(diff));
    if (diff) node.append(diff.node);
    diff?.show(seen());
  });
  const showFace = listing(opener, fileFace);
  const keep = { class: "key", "aria-label": `Keep ${name}`, title: "Accept it as your own. It leaves this list." };
  const keys = keyGroup(
    guardedButton({ class: "key", "aria-label": `Undo ${name}` }, () => remote.send({ undo: seen() }, note), "Undo"),
    guardedButton(keep, () => remote.send({ keep: seen() }, note), "Keep"),
  );
  const node = element("li", { class: "file" }, opener, keys);
  return {
    node,
    show(latest) {
      const hasChanged = latest.file.id !== listed.file.id;
      listed = latest;
      showFace(listed.file);
      if (!hasChanged) return;
      settle(node);
      diff?.show(seen());
    },
  };
}

/**
 * @param {Remote} remote
 * @param {Message} note
 * @param {HTMLElement} home
 */
function fileList(remote, note, home) {
  /** @type {Review | undefined} */
  let review;
  let room = FILES_AT_ONCE;
  const list = element("ul", { "aria-label": "Changed files" });
  const filter = element("input", { class: "filter", placeholder: "Filter by path", "aria-label": "Filter by path" });
  const more = button({ class: "key" }, () => render(room + FILES_AT_ONCE), "Show more");
  const tally = element("p");
  const foot = element("footer", {}, tally, more);
  const showRows = keyedRows(
    list,
    home,
    (/** @type {Listed} */ { file, review }) => `${review.turn} ${file.doubtful} ${file.path}`,
    (listed) => fileRow(listed, remote, note),
  );
  filter.addEventListener("input", () => render(FILES_AT_ONCE));

  /** @param {number} rows */
  function render(rows) {
    room = rows;
    const [all, sought] = [review?.files ?? [], filter.value.toLowerCase()];
    const found = all.filter(({ path }) => path.toLowerCase().includes(sought));
    const shown = found.slice(0, room);
    showRows(shown.flatMap((file) => (review ? { file, review } : [])));
    filter.hidden = all.length <= 12 && !sought;
    foot.hidden = shown.length === all.length;
    setText(tally, `${shown.length.toLocaleString("en")} of ${counted(all.length, "file")}`);
    if (found.length <= room && hasFocus(more)) home.focus({ preventScroll: true });
    more.hidden = found.length <= room;
  }

  return {
    node: element("div", { class: "files" }, filter, list, foot),
    isBeingRead: () => list.querySelector(".diff") !== null,
    /** @param {Review} [latest] */
    show(latest) {
      const isSameTurn = latest?.turn === review?.turn;
      if (!isSameTurn) filter.value = "";
      review = latest;
      render(isSameTurn ? room : FILES_AT_ONCE);
    },
  };
}
