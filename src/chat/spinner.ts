import { accent, dim } from "./theme.ts";

const FRAMES = "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏";
const FRAME_MS = 100;

/** Shows that something is running, and for how long. */
export class Spinner {
  private timer: NodeJS.Timeout | undefined;
  private startedAt = 0;

  constructor(private readonly draw: () => void) {}

  /** Work that is over in a blink would only make the screen jump, so it may ask for a `delayMs`. */
  start(delayMs = 0): void {
    this.startedAt = Date.now() + delayMs;
    this.timer ??= setInterval(this.draw, FRAME_MS);
    this.draw();
  }

  stop(): void {
    clearInterval(this.timer);
    this.timer = undefined;
    this.draw();
  }

  render(): string[] {
    const elapsed = Date.now() - this.startedAt;
    if (!this.timer || elapsed < 0) return [];
    const frame = FRAMES.charAt(Math.floor(elapsed / FRAME_MS) % FRAMES.length);
    const seconds = Math.floor(elapsed / 1000);
    const time = seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
    return ["", `${accent(frame)} Working ${dim(`(${time} · Esc interrupts)`)}`];
  }
}
