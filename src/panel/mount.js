// Keeping a desk and the binary in step.

const POLL_MS = 400;
/** For a panel that is out of sight, and only feeds a status pill or a tab's title. */
const IDLE_POLL_MS = 2000;
const SILENCE_MS = 2000;
const NO_ANSWER = "Agent Mixer does not answer, so what you see may be out of date. The dials still hold.";
const CLEARED = "That session had just been cleared. This is the one that took over, so try again.";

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
  /** Grows with each action, so that an answer asked for before it cannot move a control back. */
  let actions = 0;
  let unanswered = 0;
  /** @type {Promise<unknown>} Commands run in the order given. */
  let queue = Promise.resolve();
  /** @type {Message | undefined} Where the latest failure was told. An outage says it better. */
  let failed;
  let mounted = true;

  const route = course(options, () => desk.isInHand());
  const desk = buildDesk(options, {
    send,
    read: (ask) => link.ask(route.shown() ?? options.target, ask),
    pick(choice) {
      desk.dropTyped();
      route.pick(choice);
      actions += 1;
      refresh();
    },
  });

  /** @type {Remote["send"]} */
  function send(order, note, afterwards = "") {
    const target = route.shown();
    if (!target) return Promise.resolve(false);
    actions += 1;
    unanswered += 1;
    // Taking back thousands of files is not instant.
    if (typeof order !== "string") note.say("Working…");
    const done = queue.then(async () => {
      try {
        /** @type {Done} */
        const { notes, successor } = await (typeof order === "string" ? link.send(target, order) : link.ask(target, order));
        if (successor && route.follows()) {
          route.pick({ target: { session: successor }, stays: false });
          throw new Error(CLEARED);
        }
        note.say([...notes, afterwards].join("\n"));
        return true;
      } catch (error) {
        note.say(messageOf(error), true);
        failed = note;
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
    // The answer may yet come, so the controls stay in use.
    const watchdog = setTimeout(() => {
      desk.loseSignal(NO_ANSWER);
      onStatus?.();
    }, SILENCE_MS);
    try {
      /** @type {View} */
      const view = await link.ask(route.next(), "view");
      if (!isCurrent() || !route.arrive(view)) return;
      desk.show(view);
      onStatus?.(statusOf(view));
    } catch (error) {
      if (!isCurrent()) return;
      failed?.say("");
      desk.goOffline(messageOf(error));
      onStatus?.();
    } finally {
      clearTimeout(watchdog);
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
