// Keeping a desk and the binary in step.

const POLL_MS = 400;
/** For a panel that is out of sight, and only feeds a status pill or a tab's title. */
const IDLE_POLL_MS = 2000;

/** @param {unknown} error */
function messageOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/**
 * Puts the panel into `holder`, behind a shadow root so that no host's styles reach it.
 * @param {HTMLElement} holder
 * @param {PanelOptions} options
 * @returns {() => void} Takes it out again.
 */
function mountPanel(holder, options) {
  const { link, onStatus } = options;
  let watched = options.target;
  /** @type {Target | undefined} Commands go to what the person sees, whatever has been picked since. */
  let shown;
  /** Grows with each action, so that an answer asked for before it cannot move a control back. */
  let actions = 0;
  let unanswered = 0;
  /** @type {Promise<unknown>} Commands run in the order given. */
  let queue = Promise.resolve();
  let mounted = true;

  const desk = buildDesk(options, send, (target) => {
    watched = target;
    actions += 1;
    desk.tell("");
    refresh();
  });

  /** @type {Send} */
  function send(command) {
    const target = shown;
    if (!target || options.locked) return Promise.resolve(false);
    actions += 1;
    unanswered += 1;
    const done = queue.then(async () => {
      try {
        const { notes } = await link.send(target, command);
        desk.tell(notes.join(" ").replace(/^Agent Mixer: /, ""));
        return true;
      } catch (error) {
        desk.tell(messageOf(error), true);
        return false;
      } finally {
        actions += 1;
        unanswered -= 1;
        refresh();
      }
    });
    queue = done;
    return done;
  }

  async function refresh() {
    const askedAt = actions;
    const isCurrent = () => mounted && askedAt === actions && unanswered === 0;
    try {
      const view = await link.look(watched);
      if (!isCurrent()) return;
      shown = targetOf(view.board);
      // Once there is a session the desk stays on it, even if another one becomes the latest.
      if (view.board.session !== null) watched = shown;
      desk.show(view);
      onStatus?.(view.status);
    } catch (error) {
      if (!isCurrent()) return;
      desk.goOffline(messageOf(error));
      onStatus?.();
    }
  }

  async function poll() {
    let lookedAt = -Infinity;
    while (mounted) {
      const isInSight = holder.offsetWidth > 0 && !document.hidden;
      if (isInSight || performance.now() - lookedAt > IDLE_POLL_MS) {
        await refresh();
        lookedAt = performance.now();
      }
      await new Promise((resolve) => setTimeout(resolve, POLL_MS));
    }
  }

  const style = new CSSStyleSheet();
  style.replaceSync(PANEL_STYLE);
  const root = holder.shadowRoot ?? holder.attachShadow({ mode: "open" });
  root.adoptedStyleSheets = [style];
  root.replaceChildren(desk.node);
  poll();
  return () => {
    mounted = false;
    desk.node.remove();
  };
}
