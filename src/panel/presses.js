// Keeping a press on what the person meant: not a double click's second half, nor a row that just slid in.

/** About the time it takes to notice that something else is under the pointer. */
const SETTLE_MS = 500;
/** @type {WeakMap<Element, number>} */
const settling = new WeakMap();

/**
 * A button whose press cannot simply be taken back. It is never `disabled`, which would drop the focus.
 * @param {Record<string, string>} attributes
 * @param {(event: MouseEvent) => unknown} action
 * @param {(Node | string)[]} children
 */
function guardedButton(attributes, action, ...children) {
  /** @param {MouseEvent} event */
  const press = (event) => event.detail < 2 && !node.closest("[aria-disabled=true]") && action(event);
  const node = button(attributes, press, ...children);
  node.addEventListener("keydown", (event) => event.repeat && event.key === "Enter" && event.preventDefault());
  return node;
}

/** @param {HTMLButtonElement[]} buttons */
function keyGroup(...buttons) {
  return element("div", { class: "keys", role: "group" }, ...buttons);
}

/**
 * Makes the key groups in `node` ignore presses for a moment.
 * @param {Element} node
 */
function settle(node) {
  for (const keys of node.querySelectorAll(".keys")) {
    keys.ariaDisabled = "true";
    clearTimeout(settling.get(keys));
    settling.set(keys, setTimeout(() => (keys.ariaDisabled = null), SETTLE_MS));
  }
}

/** @param {Element} node */
function hasFocus(node) {
  return node.contains(/** @type {ShadowRoot} */ (node.getRootNode()).activeElement);
}

/**
 * Returns a function that keeps a row in `list` for each item. A row lasts as long as its key, and
 * settles whenever it moves. If it goes with the focus, that passes to the next row and not to a button.
 * @template Item
 * @param {HTMLElement} list
 * @param {HTMLElement} home Takes the focus when no row is left.
 * @param {(item: Item) => string} keyOf
 * @param {(item: Item) => Row<Item>} build
 * @returns {(items: Item[]) => void}
 */
function keyedRows(list, home, keyOf, build) {
  /** @type {Map<string, Row<Item>>} */
  const rows = new Map();
  home.tabIndex = -1;
  return (items) => {
    const wanted = new Map(items.map((item) => [keyOf(item), item]));
    const earlier = [...list.children];
    const focused = earlier.findIndex(hasFocus);
    for (const [key, row] of rows) {
      if (wanted.has(key)) continue;
      row.node.remove();
      rows.delete(key);
    }
    let hasMoved = false;
    for (const [index, [key, item]] of [...wanted].entries()) {
      const row = rows.get(key) ?? build(item);
      rows.set(key, row);
      if (list.children[index] !== row.node) list.insertBefore(row.node, list.children[index] ?? null);
      hasMoved ||= earlier[index] !== row.node;
      if (hasMoved) settle(row.node);
      row.show?.(item);
    }
    if (focused >= 0 && !hasFocus(list)) {
      const heir = /** @type {HTMLElement} */ (list.children[focused] ?? list.lastElementChild ?? home);
      heir.tabIndex = -1;
      heir.focus({ preventScroll: true });
    }
  };
}
