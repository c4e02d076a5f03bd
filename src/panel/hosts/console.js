// The panel as the page of `agent-mixer ui`.

/** After this a look at the dials is given up, and the next one is tried. A change is always waited for. */
const LOOK_PATIENCE_MS = 8000;

/**
 * The browser that the console opens gets a ticket, which is good for the token once.
 * @param {string | null} ticket
 * @returns {Promise<string | null>}
 */
async function redeem(ticket) {
  const answer = ticket && (await fetch("/ticket", { method: "POST", body: ticket }).catch(() => null));
  return answer && answer.ok ? (await answer.json()).token : null;
}

/** Moves the token out of the address, where a screenshot would show it. A reload still finds it. */
async function takeToken() {
  const query = new URLSearchParams(location.search);
  const given = query.get("token") ?? (await redeem(query.get("ticket")));
  try {
    if (given) {
      sessionStorage.removeItem("choice");
      sessionStorage.setItem("token", given);
    }
    history.replaceState(null, "", `/${location.hash}`);
    return sessionStorage.getItem("token");
  } catch {
    // The browser allows no storage, so the token stays in the address.
    return given;
  }
}

/** @returns {PanelOptions["memory"]} */
function tabMemory() {
  try {
    const storage = sessionStorage;
    return {
      recall: () => JSON.parse(storage.getItem("choice") ?? "null"),
      keep: (choice) => storage.setItem("choice", JSON.stringify(choice)),
    };
  } catch {
    return undefined;
  }
}

/**
 * @param {string | null} token
 * @returns {Link}
 */
function consoleLink(token) {
  /** @type {(route: string, target: Target, body: unknown) => Promise<any>} */
  const post = async (route, { session, saved }, body) => {
    const query = session === undefined ? (saved ? "?saved" : "") : `?${new URLSearchParams({ session })}`;
    const headers = { Authorization: `Bearer ${encodeURIComponent(token ?? "")}` };
    const signal = body === "view" ? AbortSignal.timeout(LOOK_PATIENCE_MS) : null;
    const stopped = "The console has stopped. The dials still hold. Run `agent-mixer ui` and open its new address.";
    const answer = await fetch(route + query, { method: "POST", body: JSON.stringify(body), headers, signal })
      .then((response) => response.json())
      .catch(() => ({ error: signal?.aborted ? NO_ANSWER : stopped }));
    if (answer.error) throw new Error(answer.error);
    return answer;
  };
  return {
    ask: (target, ask) => post("/api/panel", target, ask),
    send: (target, command) => post("/api/command", target, { command }),
  };
}

takeToken().then((token) =>
  mountPanel(document.body.appendChild(element("main")), {
    link: consoleLink(token),
    target: {},
    memory: tabMemory(),
    ownsPage: true,
    onStatus: (status) => (document.title = `${status ?? "no signal"} – Agent Mixer`),
  }),
);
