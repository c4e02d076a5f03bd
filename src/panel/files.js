// A review's files: an index with a filter, and a card for each. Only so many are on the page at a time.

const FILES_AT_ONCE = 100;

/**
 * Every word has to fit the path or the name that it had. `*` and `?` make a word a glob, and `!` excludes.
 * @param {string} words
 * @returns {(file: ChangedFile) => boolean}
 */
function fileFilter(words) {
  /** @param {string} word */
  const matcher = (word) => {
    if (!/[*?{]/.test(word)) return (/** @type {string} */ path) => path.includes(word);
    /** @type {Record<string, string>} */
    const meanings = { "**/": "(.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]" };
    const source = word
      .replace(/\*{3,}/g, "**")
      .replace(/\*\*\/|\*\*|[*?.+^$()|[\]\\]/g, (part) => meanings[part] ?? `\\${part}`)
      .replace(/\{([^{}]*)\}|[{}]/g, (brace, choices) => (choices === undefined ? `\\${brace}` : `(${choices.replaceAll(",", "|")})`));
    const glob = new RegExp(`(^|/)${source}(/|$)`);
    return (/** @type {string} */ path) => glob.test(path);
  };
  const tests = words.toLowerCase().split(/\s+/).filter((word) => word && word !== "!");
  const rules = tests.map((word) => ({ excludes: word.startsWith("!"), fits: matcher(word.replace(/^!/, "")) }));
  return ({ path, from }) => {
    const names = [path, from ?? path].map((name) => name.toLowerCase());
    return rules.every(({ excludes, fits }) => names.some(fits) !== excludes);
  };
}

/**
 * @param {ChangedFile} file
 * @param {number} comments
 */
function indexFace(file, comments) {
  const cut = file.path.lastIndexOf("/") + 1;
  return [
    element("b", { "data-action": file.action, title: file.action }, { create: "A", remove: "D", move: "R" }[file.action] ?? "M"),
    element("span", { class: "name" }, file.path.slice(cut), " ", element("small", {}, file.path.slice(0, cut))),
    ...(comments ? [element("mark", { class: "noted", title: counted(comments, "comment") }, String(comments))] : []),
    ...fileMarks(file),
    lineCounts(file),
  ];
}

/**
 * @param {Bench} bench
 * @param {HTMLElement} home
 */
function fileList(bench, home) {
  /** @type {Review | undefined} */
  let review;
  /** @type {Draft[]} */
  let drafts = [];
  let room = FILES_AT_ONCE;
  const entries = element("ul", { "aria-label": "Changed files" });
  const cards = element("div", { class: "cards" });
  const filter = element("input", { class: "filter", placeholder: "Filter: name, *.py, !tests", "aria-label": "Filter by path" });
  const more = button({ class: "key" }, () => render(room + FILES_AT_ONCE), "Show more files");
  const tally = element("p");
  const foot = element("footer", {}, tally, more);
  const count = element("small");

  /** @param {Element | undefined} card */
  function goTo(card) {
    card?.scrollIntoView({ block: "start" });
    /** @type {HTMLElement | undefined} */ (card)?.focus({ preventScroll: true });
  }

  /** @param {Listed} listed */
  const keyOf = ({ file }) => `${file.doubtful} ${file.path}`;
  const showCards = keyedRows(cards, home, keyOf, (listed) => fileCard(listed, bench));
  const showEntries = keyedRows(entries, home, keyOf, (listed) => {
    const jump = button({ title: printable(listed.file.path) }, () => goTo(cards.children[[...entries.children].indexOf(node)]));
    const showFace = listing(jump, (/** @type {Listed} */ { file, drafts }) => indexFace(file, drafts.length));
    const node = element("li", {}, jump);
    return { node, show: showFace };
  });
  filter.addEventListener("input", () => render(FILES_AT_ONCE));
  filter.addEventListener("keydown", ({ key }) => key === "Enter" && goTo(cards.children[0]));
  cards.addEventListener("focusin", () => {
    for (const [index, card] of [...cards.children].entries()) entries.children[index].ariaCurrent = String(hasFocus(card));
  });

  /** @param {number} rows */
  function render(rows) {
    room = rows;
    const all = review?.files ?? [];
    const found = all.filter(fileFilter(filter.value));
    const span = review?.span ?? "";
    const shown = found.slice(0, room).map((file) => ({ file, span, drafts: drafts.filter(({ path }) => path === file.path) }));
    showEntries(shown);
    showCards(shown);
    foot.hidden = shown.length === all.length;
    setText(count, found.length === all.length ? String(all.length) : `${found.length} of ${all.length}`);
    setText(tally, `${shown.length.toLocaleString("en")} of ${counted(all.length, "file")}`);
    if (found.length <= room && hasFocus(more)) home.focus({ preventScroll: true });
    more.hidden = found.length <= room;
  }

  /** The card that has the focus if that is in sight, else the one at the top of the window. */
  function current() {
    const all = [...cards.children];
    const isInSight = (/** @type {Element} */ card) => {
      const { top, bottom } = card.getBoundingClientRect();
      return bottom > 60 && top < innerHeight;
    };
    const focused = all.findIndex((card) => hasFocus(card) && isInSight(card));
    return { index: focused >= 0 ? focused : all.findIndex(isInSight), isFocused: focused >= 0 };
  }

  return {
    index: element("section", { class: "index" }, element("h2", {}, "files ", count), filter, entries),
    node: element("div", { class: "files" }, cards, foot),
    filter,
    /** @param {1 | -1} step */
    step(step) {
      const { index, isFocused } = current();
      const next = isFocused ? index + step : Math.max(index, 0);
      if (next === cards.children.length && !more.hidden) render(room + FILES_AT_ONCE);
      goTo(cards.children[next]);
    },
    comment: () => /** @type {HTMLElement | undefined} */ (cards.children[current().index]?.querySelector(".remark"))?.click(),
    /**
     * @param {Review | undefined} latest
     * @param {Draft[]} comments
     */
    show(latest, comments) {
      if (latest === review && JSON.stringify(comments) === JSON.stringify(drafts)) return;
      review = latest;
      drafts = comments;
      render(latest ? room : FILES_AT_ONCE);
    },
  };
}
