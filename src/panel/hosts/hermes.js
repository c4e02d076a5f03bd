// What Hermes's dashboard and Desktop share: the way to `plugin_api.py`, and the panel as a React component.

/**
 * @param {(body: object) => Promise<any>} post Sends JSON to the plugin's `/panel` route.
 * @returns {Link}
 */
function hermesLink(post) {
  /** @param {object} body */
  const call = async (body) => {
    const answer = await post(body).catch(() => ({
      error: "Hermes does not answer for the plugin. Restart it, or run `agent-mixer doctor`.",
    }));
    if (answer.error) throw new Error(answer.error);
    return answer;
  };
  return {
    ask: (target, ask) => call({ ...target, ask }),
    send: (target, command) => call({ ...target, command }),
  };
}

/**
 * Hermes has themes of its own, and light text means a dark one. A canvas reads any colour notation.
 * @param {HTMLElement} holder
 */
function matchTheme(holder) {
  const canvas = element("canvas").getContext("2d");
  if (!canvas) return;
  canvas.fillStyle = getComputedStyle(holder).color;
  canvas.fillRect(0, 0, 1, 1);
  const [red, green, blue] = canvas.getImageData(0, 0, 1, 1).data;
  holder.style.colorScheme = red + green + blue > 384 ? "dark" : "light";
}

/**
 * A hook for the element that holds the panel. Another session gets a new panel.
 * @param {ReactLike} react
 * @param {PanelOptions} options
 */
function usePanel(react, options) {
  const ref = react.useRef(null);
  react.useEffect(() => {
    const holder = ref.current;
    if (!holder) return undefined;
    /** @param {string} [status] */
    const onStatus = (status) => {
      matchTheme(holder);
      options.onStatus?.(status);
    };
    matchTheme(holder);
    // Hermes's shortcuts cannot see that a field behind the shadow root has the focus.
    holder.onkeydown = (event) => event.stopPropagation();
    return mountPanel(holder, { ...options, onStatus });
  }, [options.target.session]);
  return react.createElement("div", { ref, style: { flex: "none" } });
}
