// What the binary sends, and what the panel's parts have in common. Only the type checker reads this.

declare const PANEL_STYLE: string;

type Dial<Value> = { value: Value; source: string };
/** The panel names these itself. It shows any other switch that the binary lists just the same. */
type SwitchName = "edits" | "deps" | "syntax";
type Switch = { name: SwitchName; about: string; role: string; positions: { name: string; meaning: string }[] };
/** The same goes for lists. */
type ListName = "runs";
type Held = { id: number; call: string; grants: string[]; stage: string };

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
  warnings: string[];
}

type Preset = { name: string; edits: string; scope: string[]; lines: number; deps: string };
type Decision = Record<"time" | "session" | "decision" | "tool" | "target" | "stage" | "reason", string>;
type Glance = { stamp: string; turns: { number: number; time: number }[]; running: number | null };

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

interface ChangedFile {
  id: number;
  path: string;
  action: string;
  from: string | null;
  added: number;
  removed: number;
  stray: boolean;
  doubtful: boolean;
}

interface Review {
  turn: number;
  newest: number;
  figures: string[];
  files: ChangedFile[];
  redo: { undo: number; turn: number } | null;
}

type Excerpt = { lines: string[]; left: number; withheld: string };
/** A turn, or one of its files, as it is on the screen. */
type Seen = { turn: number; newest: number; file?: number };
type Press = { undo: Seen } | { keep: Seen } | { redo: { undo: number } };
type Ask = "view" | { files: { turn: number } } | { diff: { seen: Seen; from: number } } | Press;
type Done = { notes: string[]; successor?: string | null };

/** With neither field, the target that the console was started for. */
type Target = { session?: string; saved?: true };
/** It `stays` on a session that was picked for its past, and does not follow that one's `/clear`. */
type Choice = { target: Target; stays: boolean };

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
  /** Why nothing may be changed, if so. */
  locked?: string;
  /** Carries the choice over a reload. */
  memory?: { recall(): Choice | null; keep(choice: Choice): void };
  /** Hears the status line, or nothing while the binary does not answer. */
  onStatus?(status?: string): void;
}
