// What a terminal would have left on the screen.
import Anser from "anser";

/** A progress bar redraws its line after a carriage return; only the last drawing counts. */
export function lastDrawn(text: string): string {
  if (!text.includes("\r")) return text;
  return text
    .split("\n")
    .map((line) => line.split("\r").findLast(Boolean) ?? "")
    .join("\n");
}

export const plainText = (text: string) =>
  text.includes("\x1b") ? Anser.ansiToText(lastDrawn(text)) : lastDrawn(text);
