// Which target the desk is on, and when it may move by itself.

/**
 * The target that a command has to name to reach what this board shows.
 * @param {Board} board
 * @returns {Target}
 */
function targetOf(board) {
  if (board.session !== null) return { session: board.session };
  return board.target === "project" ? {} : { saved: true };
}

/** @param {Target} target */
function nameOf(target) {
  return JSON.stringify(target);
}

/**
 * @param {string} path
 * @param {string} folder
 */
function liesIn(path, folder) {
  return path === folder || (path.startsWith(folder) && /^[\\/]/.test(path.slice(folder.length)));
}

/**
 * The desk moves by itself to a live session from none or from one that has ended, and along a `/clear`.
 * It never moves under a hand.
 * @param {PanelOptions} options
 * @param {() => boolean} isInHand
 */
function course({ target, fixed, memory }, isInHand) {
  let choice = memory?.recall() ?? { target, stays: false };
  /** @type {Target | undefined} Commands go to what the person sees, whatever has been picked since. */
  let shown;
  let isPicked = false;

  const isPinned = () => !isPicked && isInHand();
  const follows = () => !fixed && !choice.stays;
  /** @param {Choice} next */
  function choose(next) {
    choice = next;
    memory?.keep(next);
  }

  return {
    shown: () => shown,
    follows,
    /** The target to look at next. */
    next: () => (shown && isPinned() ? shown : choice.target),
    /** @param {Choice} picked */
    pick(picked) {
      choose(picked);
      isPicked = true;
    },
    /**
     * Tells whether this board may go on the screen.
     * @param {View} view
     */
    arrive({ board, sessions }) {
      if (shown && isPinned() && nameOf(targetOf(board)) !== nameOf(shown)) return false;
      [shown, isPicked] = [targetOf(board), false];
      const folder = board.ended && follows() ? board.root : choice.awaits;
      const next = sessions.find(({ root, ended }) => folder && !ended && liesIn(root, folder));
      // Once there is a session the desk stays on it, even if another one becomes the latest.
      if (board.successor !== null && follows()) choose({ target: { session: board.successor }, stays: false });
      else if (next) choose({ target: { session: next.id }, stays: false });
      else if (board.session !== null) choose({ target: shown, stays: choice.stays && board.ended });
      return true;
    },
  };
}
