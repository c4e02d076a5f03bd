// The scope: a chip for each glob.

/**
 * One word that the grammar reads back exactly, whatever it holds.
 * @param {string} word
 */
function quoted(word) {
  return `'${word.replaceAll("'", "'\\''")}'`;
}

/** @param {Send} send */
function scopeStrip(send) {
  const entry = element("input", {
    placeholder: "glob or !glob",
    "aria-label": "Glob to add",
    autocapitalize: "off",
    spellcheck: "false",
  });
  const form = element("form", {}, entry, element("button", { class: "key" }, "Add"));
  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const typed = entry.value;
    // A refused glob stays, to be mended.
    if (typed.trim() && (await send(`scope add ${quoted(typed)}`)) && entry.value === typed) entry.value = "";
  });

  /** @param {string} glob */
  const chip = (glob) => {
    const remove = (/** @type {MouseEvent | void} */ event) => {
      // The chip is about to go, and a keyboard needs somewhere to be.
      if (!event?.detail) entry.focus();
      send(`scope remove ${quoted(glob)}`);
    };
    const cross = button({ "aria-label": `Remove ${printable(glob)}` }, remove, "×");
    return element("li", { class: glob.startsWith("!") ? "excluded" : "" }, element("span", {}, glob), cross);
  };
  const chips = element("ul", { class: "chips" });
  const showChips = listing(chips, (/** @type {string[]} */ globs) =>
    globs.length ? globs.map(chip) : [element("li", { class: "none" }, "anywhere")],
  );

  return strip("scope", [chips, form], ({ scope }) => {
    showChips(scope.value);
    if (scope.value.length === 0) return "Writes may go anywhere";
    return scope.value.every((glob) => glob.startsWith("!")) ? "Writes go anywhere else" : "Writes go only here";
  });
}
