// One line of code: its colours, its changed words, and the white space that would not show by itself.

/** @param {string} line */
function endOf(line) {
  return /\r?\n$/.exec(line)?.[0] ?? "";
}

/**
 * Tabs stay tabs. A space or a tab that has changed gets a sign from the style sheet, so copying is exact.
 * @param {string} text
 * @param {boolean} showsSpace
 */
function inked(text, showsSpace) {
  return text.split(showsSpace ? /(\t| )/ : /(\t)/).map((part) => {
    const node = document.createTextNode(part === "\t" ? part : printable(part));
    const isBlank = showsSpace && (part === "\t" || part === " ");
    return isBlank ? element("span", { class: part === " " ? "space" : "tab" }, node) : node;
  });
}

/**
 * @param {string} line With its line end.
 * @param {Stretch[]} colours
 * @param {[number, number][]} marks
 * @param {boolean} isChanged
 */
function paintedLine(line, colours, marks, isChanged) {
  const text = line.slice(0, line.length - endOf(line).length);
  const trailing = isChanged ? text.trimEnd().length : text.length;
  const cuts = [0, trailing, text.length, ...colours.map(([end]) => end), ...marks.flat()];
  const places = [...new Set(cuts)].filter((place) => place <= text.length).sort((a, b) => a - b);
  return places.slice(1).flatMap((end, index) => {
    const start = places[index];
    const mark = marks.find(([from, to]) => from <= start && start < to);
    const kind = colours.find(([until]) => start < until)?.[1] ?? "";
    const isBlankMark = mark !== undefined && text.slice(...mark).trim() === "";
    const nodes = inked(text.slice(start, end), isBlankMark || start >= trailing);
    return mark || kind ? [element(mark ? "em" : "span", { class: kind && `ink-${kind}` }, ...nodes)] : nodes;
  });
}

/**
 * Names the end of a changed line, if that is not the end which the other side's lines have.
 * @param {string} line
 * @param {string[]} others The lines that it replaces or gives way to, or else the other side's first.
 */
function lineEndLabel(line, others) {
  const own = endOf(line);
  const isUsual = others.every((other) => endOf(other) === "") || others.some((other) => endOf(other) === own);
  if (own !== "" && isUsual) return [];
  const label = own === "" ? "no line end" : own === "\n" ? "LF" : "CRLF";
  return [element("small", { class: "ending" }, label)];
}
