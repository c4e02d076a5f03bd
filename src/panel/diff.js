// One file's diff, fetched a stretch at a time.

/** Returns a function that turns a patch's lines, in order, into rows with line numbers. */
function patchReader() {
  /** @type {{before: number, after: number} | undefined} The next line's numbers, once a hunk has begun. */
  let at;
  /** @type {(kind: string, before: number | string, after: number | string, text: string) => HTMLElement} */
  const row = (kind, before, after, text) =>
    element("div", { class: kind }, element("i", {}, `${before}`), element("i", {}, `${after}`), element("code", {}, text));

  return (/** @type {string} */ line) => {
    const hunk = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (hunk) {
      at = { before: Number(hunk[1]), after: Number(hunk[2]) };
      return [row("hunk", "", "", line)];
    }
    if (line.startsWith("diff ")) at = undefined;
    // The row above says which file this is, and whether it is new.
    if (!at) return /^(diff|---|\+\+\+|new file|deleted file) /.test(line) ? [] : [row("hunk", "", "", line)];
    if (line.startsWith("+")) return [row("added", "", at.after++, line)];
    if (line.startsWith("-")) return [row("removed", at.before++, "", line)];
    return [line.startsWith(" ") ? row("", at.before++, at.after++, line) : row("hunk", "", "", line)];
  };
}

/**
 * @param {Remote} remote
 * @param {string} path
 */
function diffView(remote, path) {
  const node = element("div", { class: "diff", role: "region", tabindex: "0", "aria-label": `Diff of ${printable(path)}` });
  const remark = (/** @type {string} */ text) => element("p", {}, ...prose(text));
  /** Grows with each request, so that only the latest one's answer is shown. */
  let requests = 0;

  /**
   * @param {Seen} seen
   * @param {number} from
   * @param {ReturnType<typeof patchReader>} read
   */
  async function load(seen, from, read) {
    const request = ++requests;
    /** @type {Excerpt | Error} */
    const answer = await remote.read({ diff: { seen, from } }).catch((error) => error);
    if (request !== requests) return;
    if (from === 0) node.replaceChildren();
    if (answer instanceof Error) return node.append(remark(answer.message));

    const { lines, left, withheld } = answer;
    const rows = lines.flatMap(read);
    node.append(element("div", { class: "stretch" }, ...rows));
    if (withheld) node.append(remark(`This is ${withheld.replace(/^no /, "a file with no ")}.`));
    else if (from === 0 && rows.length === 0) node.append(remark("No line differs."));
    if (left === 0) return;
    const goOn = () => {
      node.focus({ preventScroll: true });
      more.remove();
      load(seen, from + lines.length, read);
    };
    const more = button({ class: "key" }, goOn, `Show more: ${counted(left, "line")} left`);
    node.append(more);
  }

  return { node, show: (/** @type {Seen} */ seen) => load(seen, 0, patchReader()) };
}
