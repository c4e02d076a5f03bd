// Building the page. Text only ever goes in as text nodes, so a path cannot become markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string>} [attributes]
 * @param {(Node | string)[]} children
 */
function element(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

/**
 * @param {keyof SVGElementTagNameMap} tag
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function shape(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/**
 * @template {Element} Made
 * @param {Made} node
 * @param {Record<string, string>} attributes
 * @param {(Node | string)[]} children
 */
function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children.map((child) => (typeof child === "string" ? printable(child) : child)));
  return node;
}

/**
 * @param {Record<string, string>} attributes
 * @param {(event: MouseEvent) => unknown} action
 * @param {(Node | string)[]} children
 */
function button(attributes, action, ...children) {
  const node = element("button", { type: "button", ...attributes }, ...children);
  node.addEventListener("click", action);
  return node;
}

/**
 * Spells out control and direction characters, which could make one path look like another.
 * @param {string} text
 */
function printable(text) {
  return text.replace(/[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu, (found) => `\\u{${found.charCodeAt(0).toString(16)}}`);
}

/**
 * Leaves equal text alone, or a screen reader would announce it at every poll.
 * @param {Element} node
 * @param {string} text
 */
function setText(node, text) {
  if (node.textContent !== printable(text)) node.textContent = printable(text);
}

/**
 * Messages put paths and commands in backticks.
 * @param {string} message
 */
function prose(message) {
  return message.split(/`([^`]+)`/).map((part, index) => element(index % 2 ? "code" : "span", {}, part));
}

/**
 * Keeps a line from breaking inside one of its parts.
 * @param {string[]} parts
 */
function dotted(parts) {
  return parts.map((part) => part.replaceAll(" ", "\u00a0")).join("\u00a0· ");
}

/**
 * Returns a function that rebuilds the children of `node`, but only when its data has changed.
 * @template Data
 * @param {Element} node
 * @param {(data: Data) => Node[]} build
 * @returns {(data: Data) => void}
 */
function listing(node, build) {
  let shown = "";
  return (data) => {
    const latest = JSON.stringify(data);
    if (latest !== shown) node.replaceChildren(...build(data));
    shown = latest;
  };
}

/**
 * "1 file", "1,200 files".
 * @param {number} count
 * @param {string} noun
 */
function counted(count, noun) {
  return `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
}

/**
 * Rebuilding an open list would move the entries under the pointer.
 * @param {HTMLSelectElement} select
 */
function isOpen(select) {
  return select.matches(CSS.supports("selector(:open)") ? ":open" : ":focus");
}
