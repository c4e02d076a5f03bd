// The panel as the page of `agent-mixer ui`.

/** Longer than the binary waits for its lock. */
const ANSWER_PATIENCE_MS = 8000;

/** Moves the token out of the address, where a screenshot would show it. A reload still finds it. */
function takeToken() {
  const given = new URLSearchParams(location.search).get("token");
  try {
    if (given) sessionStorage.setItem("token", given);
    history.replaceState(null, "", "/");
    return sessionStorage.getItem("token");
  } catch {
    // The browser allows no storage, so the token stays in the address.
    return given;
  }
}

/**
 * @param {string | null} token
 * @returns {Link}
 */
function consoleLink(token) {
  /** @type {(route: string, target: Target, request?: RequestInit) => Promise<any>} */
  const call = async (route, { session, saved }, request) => {
    const query = session === undefined ? (saved ? "?saved" : "") : `?${new URLSearchParams({ session })}`;
    const headers = { Authorization: `Bearer ${encodeURIComponent(token ?? "")}` };
    const answer = await fetch(route + query, { ...request, headers, signal: AbortSignal.timeout(ANSWER_PATIENCE_MS) })
      .then((response) => response.json())
      .catch(() => ({
        error: "The console has stopped. The dials still hold. Run `agent-mixer ui` and open its new address.",
      }));
    if (answer.error) throw new Error(answer.error);
    return answer;
  };
  return {
    look: (target) => call("/api/panel", target),
    send: (target, command) => call("/api/command", target, { method: "POST", body: JSON.stringify({ command }) }),
  };
}

mountPanel(document.body.appendChild(element("main")), {
  link: consoleLink(takeToken()),
  target: {},
  onStatus: (status) => (document.title = `${status ?? "no signal"} – Agent Mixer`),
});
