// What the binary sends, and what the panel's parts have in common. Only the type checker reads this.

declare const PANEL_STYLE: string;

type Dial<Value> = { value: Value; source: string };
/** The panel names these itself. It shows any other switch that the binary lists just the same. */
type SwitchName = "edits" | "deps" | "syntax";
type Switch = { name: SwitchName; about: string; role: string; positions: { name: string; meaning: string }[] };
/** The same goes for lists. */
type ListName = "runs";
type Held = { id: number; call: string; grants: string[]; stage: string; diff: string; refused_before: boolean };

interface Board extends Record<SwitchName, Dial<string>>, Record<ListName, string[]> {
  session: string | null;
  target: "session" | "saved" | "project" | "defaults";
  title: string;
  ended: boolean;
  successor: string | null;
  root: string;
  scope: Dial<string[]>;
  lines: Dial<number> & { used: number; extra?: number };
  syntax: Dial<string> & { checked: number; passed: number; blocked: number };
  held: Held[];
  comments: Draft[];
  warnings: string[];
}

type Preset = { name: string; edits: string; scope: string[]; lines: number; deps: string };
type Decision = Record<"time" | "session" | "decision" | "tool" | "target" | "stage" | "reason", string>;
type Glance = { workspace: string; stamp: string; running: number | null };

interface Recent extends Record<"id" | "harness" | "root" | "title", string> {
  ended: boolean;
  idle_seconds: number;
  held: number;
  strayed: boolean;
}

interface View {
  board: Board;
  status: string;
  switches: Switch[];
  presets: Preset[];
  lists: ListName[];
  overruled: Record<string, string | undefined>;
  journal: Glance;
  sessions: Recent[];
  log: Decision[];
}

type EntryId = { turn: number; offset: number };
type Heading = { number: number; by: string; harness: string; prompt: string; time: number; size: number };
type TurnList = { turns: Heading[]; reviewed: number | null };
type Bookmark = { turn: number; entries: number };

interface Summary extends Record<"number" | "files" | "added" | "removed", number> {
  undone: boolean;
  alerts: { kind: string; text: string }[];
}

interface ChangedFile extends Record<"stray" | "doubtful" | "skipped" | "undone", boolean> {
  id: EntryId;
  stamp: string;
  path: string;
  action: string;
  from: string | null;
  added: number;
  removed: number;
}

interface Review {
  span: string;
  stamp: string;
  turns: number[];
  end: Bookmark | null;
  figures: string[];
  remarks: string[];
  files: ChangedFile[];
  calls: { tool: string; about: string }[];
  can_redo: boolean;
}

/** Where a colour ends, and its kind. */
type Stretch = [number, string];
/** For each side, its first line and the one after its last, from 0. */
type Run = { same: boolean; lines: [number, number][] };
type Side = { version: string | null; lines: string[]; marks: Record<number, [number, number][] | undefined> };
type FileDiff = { sides: Side[]; hunks: Run[][]; remark: string; has_parts: boolean };
/** A text's digest, and a first and a last line of it, from 1. */
type Lines = [string, number, number];

interface Draft extends Record<"sent" | "outdated", boolean>, Record<"from" | "to", number | null> {
  id: number;
  path: string | null;
  text: string;
  origin: Lines | null;
}

/** Turns, one of their files or one of its hunks, as it is on the screen. */
type Seen = { span: string; stamp?: string; file?: EntryId; undone?: boolean; hunk?: number };
type Undo = { seen: Seen; force: boolean };
type Foresight = { title: string; number: number; stamp: string; moves: { path: string; action: string }[]; remarks: string[] };
type Remark = { seen: Seen; lines: Lines | null; text: string };
type Press = { undo: Undo } | { keep: Seen } | { redo: number } | { comment: Remark } | { reviewed: Bookmark };
type Look = { summaries: number[] } | { files: string } | { diff: Seen } | { colours: Seen } | { foresee: Undo };
type Ask = "view" | "turns" | "foresee_redo" | Look | Press;

/** What the Timeline gives each file's card. */
interface Bench {
  remote: Remote;
  note: Message;
  /** It goes ahead at once if only the `own` paths move. */
  undo(seen: Seen, options: { own?: string[]; force?: boolean }): Promise<void>;
  /** Resolves to the answer or an error, or to nothing if that was no longer wanted when its turn came. */
  fetch(ask: Look, isWanted: () => boolean): Promise<any>;
  whenInSight(node: Element, listener: (isNear: boolean) => void): void;
}

type Done = { notes: string[]; successor?: string | null };

/** With neither field, the target that the console was started for. */
type Target = { session?: string; saved?: true };
/** It `stays` on a session that was picked for its past, and does not follow that one's `/clear`. */
type Choice = {
  target: Target;
  stays: boolean;
  /** It moves on to the next session in this folder or below it. */
  awaits?: string;
};

/** The way to the binary. Both reject with a message for the person. */
interface Link {
  ask(target: Target, ask: Ask): Promise<any>;
  send(target: Target, command: string): Promise<Done>;
}

/** The same for the desk's parts, always to the target that is on the screen. */
interface Remote {
  /** Carries out a line of the grammar or a press, says in `note` what came of it, and tells if it was done. */
  send(order: string | Press, note: Message, afterwards?: string): Promise<boolean>;
  read(ask: Ask): Promise<any>;
  pick(choice: Choice): void;
}

/** A piece of the panel. It is built once and then kept up to date, so it never loses the focus. */
type Part = { node: HTMLElement; show(view: View): void };
type Row<Item> = { node: HTMLElement; show?(item: Item): void };
type Message = Part & { say(text: string, refused?: boolean): void };

interface PanelOptions {
  link: Link;
  target: Target;
  /** The host decides the target, so there is no picker. */
  fixed?: boolean;
  /** One low row, to go under a chat. */
  bar?: boolean;
  /** Where a change goes, if the host knows better than the board. */
  hint?: string;
  /** Carries the choice over a reload. */
  memory?: { recall(): Choice | null; keep(choice: Choice): void };
  /** The panel is the whole page, so the address names its view and every key is its own. */
  ownsPage?: boolean;
  /** Hears the status line, or nothing while the binary does not answer. */
  onStatus?(status?: string): void;
}
