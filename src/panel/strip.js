// A channel strip: a setting's name, its controls, what its value means, and the layer that it comes from.

/**
 * @param {SwitchName | "scope" | "lines"} dial
 * @param {Node[]} controls
 * @param {Message} note
 * @param {(board: Board) => string} show Updates the controls, and returns what the value means.
 * @returns {Part}
 */
function strip(dial, controls, note, show) {
  const meaning = element("p", { class: "meaning", id: `${dial}-meaning` });
  const layer = element("span");
  const source = element("p", { class: "source" }, element("span", { class: "unseen" }, "Source: "), layer);
  const node = element(
    "div",
    { class: `strip ${dial}`, role: "group", "aria-label": dial, "aria-describedby": meaning.id },
    element("h2", {}, dial),
    ...controls,
    note.node,
    meaning,
    source,
  );
  return {
    node,
    show(view) {
      const [words, overruled] = [show(view.board), view.overruled[dial]];
      setText(meaning, overruled === undefined ? words : `Here the project file sets ${overruled}`);
      meaning.classList.toggle("overruled", overruled !== undefined);
      setText(layer, view.board[dial].source);
      source.dataset.layer = view.board[dial].source;
      note.show(view);
    },
  };
}

/** After this, what stands in a field has been left there. */
const TYPING_PAUSE_MS = 10_000;
/** @type {WeakMap<Element, number>} */
const typedAt = new WeakMap();

/** @param {Element} input */
function isBeingTyped(input) {
  return hasFocus(input) && document.hasFocus() && Date.now() - (typedAt.get(input) ?? 0) < TYPING_PAUSE_MS;
}

/**
 * A field that is sent with Enter or its key, and never by leaving it. Escape drops what was typed.
 * @param {Record<string, string>} attributes
 * @param {string} key
 * @param {Message} note
 * @param {(text: string) => Promise<boolean> | void} submit Tells whether it was taken.
 */
function field(attributes, key, note, submit) {
  const input = element("input", { autocapitalize: "off", autocomplete: "off", spellcheck: "false", ...attributes });
  const node = element("form", {}, input);
  node.append(guardedButton({ class: "key" }, () => node.requestSubmit(), key));
  let resting = "";
  const isTyped = () => input.classList.contains("typed");
  const drop = () => {
    input.value = resting;
    input.classList.remove("typed");
  };
  input.addEventListener("abandon", drop);
  input.addEventListener("input", () => {
    typedAt.set(input, Date.now());
    input.classList.toggle("typed", input.value !== resting);
    note.say("");
  });
  input.addEventListener("keydown", ({ key }) => {
    if (key !== "Escape") return;
    drop();
    note.say("");
  });
  node.addEventListener("submit", async (event) => {
    event.preventDefault();
    const typed = input.value;
    // What was refused stays, to be mended.
    if ((await submit(typed.trim())) && input.value === typed) drop();
  });
  return {
    node,
    input,
    isTyped,
    /** @param {string} value What it shows while nothing is typed. */
    rest(value) {
      const isNew = value !== resting;
      resting = value;
      if (isNew && !(isTyped() && hasFocus(input))) drop();
    },
  };
}

/**
 * One word that the grammar reads back exactly, whatever it holds.
 * @param {string} word
 */
function quoted(word) {
  return `'${word.replaceAll("'", "'\\''")}'`;
}
